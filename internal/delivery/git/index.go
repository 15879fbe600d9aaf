package git

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/values"
)

const resourcesKey cluster.Path = "resources"

var (
	// kustomizationNames are the names that Kustomize looks for. Slipway's own files take the first.
	kustomizationNames = []string{"kustomization.yaml", "kustomization.yml", "Kustomization"}
	kindLine           = regexp.MustCompile(`(?m)^kind:`)
)

// index is the kustomization that lists an org's clusters, and whatever else people put in it.
type index struct {
	path     string
	document *values.Document
	edited   bool
}

func kustomization(resources []string) string {
	list := make([]any, len(resources))
	for i, resource := range resources {
		list[i] = resource
	}
	return values.Marshal(map[string]any{"apiVersion": "kustomize.config.k8s.io/v1beta1", "kind": "Kustomization", string(resourcesKey): list})
}

// readIndex finds the kustomization under any of its names, or starts one.
func readIndex(d *draft, file string) (*index, error) {
	folder := path.Dir(file)
	entries, err := d.list(folder)
	if err != nil {
		return nil, err
	}
	var text string
	switch found := kustomizationsAmong(entries); len(found) {
	case 0:
		var present []string
		present, err = manifestsUnder(d, folder, "")
		text = kustomization(present)
	case 1:
		file = path.Join(folder, found[0])
		text, _, err = d.read(file)
	default:
		err = cluster.Refuse(cluster.Conflict, "%s holds %s, and Kustomize accepts only one. Remove the others in Git, then retry.", folder, strings.Join(found, " and "))
	}
	if err != nil {
		return nil, err
	}
	document, problems := values.Parse(file, text)
	if document == nil {
		return nil, unreadable(file, problems[0].String())
	}
	switch document.Data(nil)[string(resourcesKey)].(type) {
	case nil, []any:
		return &index{path: file, document: document}, nil
	}
	return nil, unreadable(file, "its resources are not a list")
}

func unreadable(file, cause string) error {
	return cluster.Refuse(cluster.Conflict, "Slipway cannot edit %s (%s). Mend it in Git, then retry.", file, cause)
}

func kustomizationsAmong(entries []object.TreeEntry) (names []string) {
	for _, entry := range entries {
		if slices.Contains(kustomizationNames, entry.Name) {
			names = append(names, entry.Name)
		}
	}
	return names
}

// manifestsUnder lists what Flux applies from a folder that has no kustomization.
// A new one that left these out would have them pruned.
func manifestsUnder(d *draft, root, folder string) (found []string, err error) {
	entries, err := d.list(path.Join(root, folder))
	if err != nil {
		return nil, err
	}
	if len(kustomizationsAmong(entries)) > 0 {
		return []string{folder}, nil
	}
	for _, entry := range entries {
		name := path.Join(folder, entry.Name)
		switch extension := path.Ext(name); {
		case strings.HasPrefix(entry.Name, "."):
		case entry.Mode == filemode.Dir:
			below, err := manifestsUnder(d, root, name)
			if err != nil {
				return nil, err
			}
			found = append(found, below...)
		case extension == ".yaml" || extension == ".yml":
			content, _, err := d.read(path.Join(root, name))
			if err != nil {
				return nil, err
			}
			if kindLine.MatchString(content) {
				found = append(found, name)
			}
		}
	}
	return found, nil
}

func (x *index) length() (n int) {
	for x.document.Has(resourcesKey.Index(n)) {
		n++
	}
	return n
}

// position finds a file or folder of the repository however it is spelled (c1, ./c1, c1/), or returns -1.
func (x *index) position(target string) int {
	for i := range x.length() {
		if path.Join(path.Dir(x.path), x.document.Scalar(resourcesKey.Index(i))) == target {
			return i
		}
	}
	return -1
}

func (x *index) add(target string) error {
	if x.position(target) >= 0 {
		return nil
	}
	return x.record(x.document.Set(resourcesKey.Index(x.length()), strings.TrimPrefix(target, path.Dir(x.path)+"/")))
}

func (x *index) remove(target string) error {
	for i := x.position(target); i >= 0; i = x.position(target) {
		if err := x.record(x.document.Delete(resourcesKey.Index(i))); err != nil {
			return err
		}
	}
	return nil
}

func (x *index) record(editErr error) error {
	if editErr != nil {
		return unreadable(x.path, editErr.Error())
	}
	x.edited = true
	return nil
}

func (x *index) save(d *draft) {
	if x.edited {
		d.write(x.path, x.document.Text())
	}
}
