// Package folder builds an org's folder of a repository as Flux does, with and without a change, and judges the difference.
//
// A folder can hold thousands of clusters, and Kustomize's time grows with the square of that.
// So each entry is built by itself and remembered, and only those that bear on the change are built together with it.
package folder

import (
	"path"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/format/gitignore"
	"github.com/go-git/go-git/v5/plumbing/object"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery/git/kustomize"
	"slipway.dev/slipway/internal/delivery/git/repo"
)

const ignoreFile = ".sourceignore"

// defaultIgnores are the YAML files that Flux leaves out of a repository with no ignore file.
var defaultIgnores = []string{
	".github/", ".circleci/", ".travis.yml", ".gitlab-ci.yml", "appveyor.yml", ".drone.yml", "cloudbuild.yaml",
	"codeship-services.yml", "codeship-steps.yml", ".goreleaser.yml", ".sops.yaml", ".flux.yaml",
}

// checkout is a repository's files as Flux's source controller hands them on: without those that an ignore file hides.
type checkout struct {
	tree *repo.Tree
	// folders has each folder's entries by name, and ignores the patterns that hold in it.
	folders map[string]map[string]*object.TreeEntry
	ignores map[string][]gitignore.Pattern
}

func newCheckout(tree *repo.Tree) *checkout {
	return &checkout{tree: tree, folders: map[string]map[string]*object.TreeEntry{}, ignores: map[string][]gitignore.Pattern{}}
}

// entry returns the file or folder at a path, hidden or not, or nil.
func (c *checkout) entry(file string) (*object.TreeEntry, error) {
	byName, err := c.list(path.Dir(file))
	return byName[path.Base(file)], err
}

// list returns a folder's entries by name.
func (c *checkout) list(folder string) (map[string]*object.TreeEntry, error) {
	if byName, listed := c.folders[folder]; listed {
		return byName, nil
	}
	entries, err := c.tree.List(folder)
	if err != nil {
		return nil, unsupportedIfRefusal(err)
	}
	byName := make(map[string]*object.TreeEntry, len(entries))
	for i := range entries {
		byName[entries[i].Name] = &entries[i]
	}
	c.folders[folder] = byName
	return byName, nil
}

// unsupportedIfRefusal marks a symbolic link or a submodule, which an engine may follow and Slipway does not.
func unsupportedIfRefusal(err error) error {
	if cluster.CodeOf(err) == "" {
		return err
	}
	return kustomize.UnsupportedError{Refusal: err}
}

// readAny returns a file, hidden or not. A folder does not count as one.
func (c *checkout) readAny(file string) (content string, exists bool, err error) {
	entry, err := c.entry(file)
	if err != nil {
		return "", false, err
	}
	if entry == nil || entry.Mode == filemode.Dir {
		return "", false, nil
	}
	content, exists, err = c.tree.Read(file)
	return content, exists, unsupportedIfRefusal(err)
}

// read is a kustomize.Reader. It refuses a hidden file, since a build that needs one fails.
func (c *checkout) read(file string) (content string, exists bool, err error) {
	content, exists, err = c.readAny(file)
	if err != nil {
		return "", false, err
	}
	if !exists {
		return "", false, nil
	}
	hidden, err := c.isHidden(file)
	if err != nil {
		return "", false, err
	}
	if hidden {
		return "", false, refuse("%s is hidden from Flux, by a %s file or by Flux's default patterns.", file, ignoreFile)
	}
	return content, true, nil
}

func (c *checkout) isHidden(file string) (bool, error) {
	patterns, err := c.patternsIn(path.Dir(file))
	if err != nil {
		return false, err
	}
	if len(patterns) == 0 {
		for _, line := range defaultIgnores {
			patterns = append(patterns, gitignore.ParsePattern(line, nil))
		}
	}
	return gitignore.NewMatcher(patterns).Match(segments(file), false), nil
}

// patternsIn returns the patterns of the ignore files in a folder and above it, the outermost first.
func (c *checkout) patternsIn(folder string) (patterns []gitignore.Pattern, err error) {
	if known, ok := c.ignores[folder]; ok {
		return known, nil
	}
	if folder != "." {
		above, err := c.patternsIn(path.Dir(folder))
		if err != nil {
			return nil, err
		}
		patterns = append(patterns, above...)
	}
	text, _, err := c.readAny(path.Join(folder, ignoreFile))
	if err != nil {
		return nil, err
	}
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, "\r\n")
		if strings.TrimSpace(line) != "" && !strings.HasPrefix(line, "#") {
			patterns = append(patterns, gitignore.ParsePattern(line, segments(folder)))
		}
	}
	c.ignores[folder] = patterns
	return patterns, nil
}

func segments(file string) []string {
	if file == "." {
		return nil
	}
	return strings.Split(file, "/")
}

func isUnder(file, folder string) bool { return strings.HasPrefix(file+"/", folder+"/") }

func refuse(format string, args ...any) error {
	return cluster.Refuse(cluster.Conflict, format, args...)
}
