// Package static holds the style sheets, scripts and icon that pages load.
package static

import (
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"io/fs"
	"net/http"
	"strings"
	"sync"
)

// Prefix is the path under which the files are served.
const Prefix = "/static/"

//go:embed *.css *.js *.svg
var files embed.FS

// version is a hash of all files. It is a folder in each URL, so that a script's relative imports get the same version.
var version = sync.OnceValue(func() string {
	hash := sha256.New()
	names, _ := fs.Glob(files, "*")
	for _, name := range names {
		content, _ := files.ReadFile(name)
		hash.Write(content)
	}
	return hex.EncodeToString(hash.Sum(nil)[:6])
})

// URL returns a static file's versioned URL, which browsers may cache forever.
func URL(name string) string { return Prefix + version() + "/" + name }

// Serve serves a static file. Only a request for its current versioned URL gets the long-lived cache header.
func Serve(w http.ResponseWriter, r *http.Request) {
	name := r.URL.Path[strings.LastIndex(r.URL.Path, "/")+1:]
	if _, err := fs.Stat(files, name); err != nil {
		http.NotFound(w, r)
		return
	}
	if r.URL.Path == URL(name) {
		w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	}
	http.ServeFileFS(w, r, files, name)
}
