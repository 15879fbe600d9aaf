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

// version changes with any file. It is a folder of the URL, so that modules import each other's same version.
var version = sync.OnceValue(func() string {
	hash := sha256.New()
	names, _ := fs.Glob(files, "*")
	for _, name := range names {
		content, _ := files.ReadFile(name)
		hash.Write(content)
	}
	return hex.EncodeToString(hash.Sum(nil)[:6])
})

// URL returns an address of a file that browsers may cache for good.
func URL(name string) string { return Prefix + version() + "/" + name }

// Serve answers with a file, by its URL or by its plain name under Prefix.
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
