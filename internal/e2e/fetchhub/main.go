// Fetchhub gets kube-apiserver and etcd for `make test`, in the way that the demo does.
package main

import (
	"context"
	"log"
	"log/slog"

	"slipway.dev/slipway/internal/demo/localhub"
)

func main() {
	source, err := localhub.DefaultSource()
	if err == nil {
		_, err = source.Binaries(context.Background(), slog.Default())
	}
	if err != nil {
		log.Fatal(err)
	}
}
