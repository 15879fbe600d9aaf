package web

import (
	"net/http"

	"github.com/klauspost/compress/gzhttp"
)

// compress gzips responses. chi's middleware allocates a compressor of about a megabyte before the handler runs,
// which every open event stream would keep; gzhttp allocates one only when it has something to compress.
func compress(next http.Handler) http.Handler {
	wrap, err := gzhttp.NewWrapper(gzhttp.EnableZstd(false),
		gzhttp.ContentTypes([]string{"text/html", "text/css", "text/javascript", "application/json", "image/svg+xml"}))
	if err != nil {
		panic(err)
	}
	return wrap(next)
}
