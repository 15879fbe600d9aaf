package repo_test

import (
	"maps"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"

	"slipway.dev/slipway/internal/delivery/git/repo"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newChange(t *testing.T, files map[string]string) *repo.Change {
	t.Helper()
	dir := t.TempDir()
	must(t, repo.Init(t.Context(), dir, "main", files))
	remote, err := repo.New(repo.Options{URL: dir, Branch: "main"})
	must(t, err)
	tip, err := remote.Fetch(t.Context())
	must(t, err)
	change, err := repo.NewChange(tip)
	must(t, err)
	return change
}

func TestTheResultOfAChangeHasItsEditsAndItsBaseDoesNot(t *testing.T) {
	before := map[string]string{"kept": "1", "org/edited": "1", "org/gone/file": "1"}
	change := newChange(t, before)
	change.Write("org/edited", "2")
	change.Write("org/new/file", "3")
	change.Remove("org/gone/file")
	result, err := change.Result()
	must(t, err)
	after := map[string]string{"kept": "1", "org/edited": "2", "org/new/file": "3"}
	for tree, want := range map[*repo.Tree]map[string]string{change.Base: before, result: after} {
		got, err := tree.Files()
		must(t, err)
		if !maps.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
	emptied, err := result.Entry("org/gone")
	must(t, err)
	if emptied != nil {
		t.Error("the empty folder is still there")
	}
}

func TestAnEditedFolderIsEncodedAsGoGitWould(t *testing.T) {
	// Git sorts a folder as if its name ended in a slash.
	change := newChange(t, map[string]string{"org/a0": "", "org/a-/file": "", "org/a a": ""})
	change.Write("org/a/file", "")
	change.Write("org/a.yaml", "")
	result, err := change.Result()
	must(t, err)
	entries, err := result.List("org")
	must(t, err)
	var want plumbing.MemoryObject
	must(t, (&object.Tree{Entries: entries}).Encode(&want))
	folder, err := result.Entry("org")
	must(t, err)
	if len(entries) != 5 || folder.Hash != want.Hash() {
		t.Errorf("got %s for %v, want %s", folder.Hash, entries, want.Hash())
	}
}
