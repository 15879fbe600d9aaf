package app

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/config"
)

// folderDepth reaches the files in a subfolder of a template in a folder of templates. It also ends a loop of links.
const folderDepth = 4

// fingerprint changes when a config file, one that it includes, or one of its template folders does.
// What cannot be read is left out, since loading reports it.
func fingerprint(configFile string) string {
	sum := sha256.New()
	files, folders := config.Sources(configFile)
	for _, file := range files {
		text, _ := os.ReadFile(file)
		_, _ = fmt.Fprintf(sum, "%s %d %s", file, len(text), text)
	}
	for _, folder := range folders {
		describeFolder(sum, folder, folderDepth)
	}
	return string(sum.Sum(nil))
}

// describeFolder goes by sizes and times, because a packaged chart is too large to read every second.
func describeFolder(to io.Writer, folder string, depth int) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		switch info, err := os.Stat(path); {
		case err != nil:
		case strings.HasPrefix(entry.Name(), "."):
		case info.IsDir() && depth > 1:
			describeFolder(to, path, depth-1)
		// Other files, such as a database that shares the folder, must not cause reloads.
		case slices.Contains([]string{".yaml", ".yml", ".json", ".tgz"}, filepath.Ext(path)):
			_, _ = fmt.Fprintln(to, path, info.Size(), info.ModTime().UnixNano())
		}
	}
}
