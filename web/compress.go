package web

import (
	"net/http"

	"github.com/klauspost/compress/gzhttp"
)

// compress takes a compressor only once it has something to compress. chi's takes one, of about
// a megabyte, before the handler runs, and every open event stream would keep it.
func compress(next http.Handler) http.Handler {
	wrap, err := gzhttp.NewWrapper(gzhttp.EnableZstd(false),
		gzhttp.ContentTypes([]string{"text/html", "text/css", "text/javascript", "application/json", "image/svg+xml"}))
	if err != nil {
		panic(err)
	}
	return wrap(next)
}
