package layout

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery/git/repo"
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
	path   string
	text   string
	edited bool
}

func kustomization(resources []string) string {
	list := make([]any, len(resources))
	for i, resource := range resources {
		list[i] = resource
	}
	return values.Marshal(map[string]any{
		"apiVersion": "kustomize.config.k8s.io/v1beta1", "kind": "Kustomization", string(resourcesKey): list,
	})
}

// readIndex finds the kustomization under any of its names, or starts one.
func readIndex(tree *repo.Tree, file string) (*index, error) {
	folder := path.Dir(file)
	found, err := kustomizationsIn(tree, folder)
	if err != nil {
		return nil, err
	}
	var text string
	switch len(found) {
	case 0:
		var present []string
		present, err = manifestsUnder(tree, folder, "")
		text = kustomization(present)
	case 1:
		file = path.Join(folder, found[0])
		text, _, err = tree.Read(file)
	default:
		err = cluster.Refuse(cluster.Conflict,
			"%s holds %s, and Kustomize accepts only one. Remove the others in Git, then retry.", folder, strings.Join(found, " and "))
	}
	if err != nil {
		return nil, err
	}
	return &index{path: file, text: text}, nil
}

func unreadable(file, cause string) error {
	return cluster.Refuse(cluster.Conflict, "Slipway cannot edit %s (%s). Mend it in Git, then retry.", file, cause)
}

func kustomizationsIn(tree *repo.Tree, folder string) (names []string, err error) {
	for _, name := range slices.Sorted(slices.Values(kustomizationNames)) {
		if entry, err := tree.Entry(path.Join(folder, name)); err != nil {
			return nil, err
		} else if entry != nil {
			names = append(names, name)
		}
	}
	return names, nil
}

// manifestsUnder lists what Flux applies from a folder that has no kustomization.
// A new one that left these out would have them pruned.
func manifestsUnder(tree *repo.Tree, root, folder string) (found []string, err error) {
	entries, err := tree.List(path.Join(root, folder))
	if err != nil {
		return nil, err
	}
	own, err := kustomizationsIn(tree, path.Join(root, folder))
	if err != nil {
		return nil, err
	}
	if len(own) > 0 {
		return []string{folder}, nil
	}
	for _, entry := range entries {
		name := path.Join(folder, entry.Name)
		switch extension := path.Ext(name); {
		case strings.HasPrefix(entry.Name, "."):
		case entry.Mode == filemode.Dir:
			below, err := manifestsUnder(tree, root, name)
			if err != nil {
				return nil, err
			}
			found = append(found, below...)
		case extension == ".yaml" || extension == ".yml":
			content, _, err := tree.Read(path.Join(root, name))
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

// lists reports whether a file or folder of the repository is among the resources, however it is spelled (c1, ./c1, c1/).
func (x *index) lists(target string) (listed bool, err error) {
	err = x.edit(target, func(_ *values.Document, at []int, _ int) error {
		listed = len(at) > 0
		return nil
	})
	return listed, err
}

func (x *index) add(target string) error {
	return x.edit(target, func(document *values.Document, at []int, length int) error {
		if len(at) > 0 {
			return nil
		}
		return document.Set(resourcesKey.Index(length), strings.TrimPrefix(target, path.Dir(x.path)+"/"))
	})
}

func (x *index) remove(target string) error {
	return x.edit(target, func(document *values.Document, at []int, _ int) error {
		for _, i := range slices.Backward(at) {
			if err := document.Delete(resourcesKey.Index(i)); err != nil {
				return err
			}
		}
		return nil
	})
}

// indexEdit changes a kustomization. at has the positions of one file or folder among its resources, and length their number.
type indexEdit func(document *values.Document, at []int, length int) error

// edit first tries a shortened copy of the kustomization, for speed.
// If that fails it edits the whole text, so that errors name the right lines.
func (x *index) edit(target string, change indexEdit) error {
	short := fold(x.text, path.Base(target))
	text, err := x.editText(short.text, target, change)
	text, unfolded := short.unfold(text)
	worked := err == nil && unfolded
	if !worked {
		text, err = x.editText(x.text, target, change)
		if err != nil {
			return err
		}
	}
	x.edited = x.edited || text != x.text
	x.text = text
	return nil
}

func (x *index) editText(text, target string, change indexEdit) (string, error) {
	document, problems := values.Parse(x.path, text)
	if document == nil {
		return "", unreadable(x.path, problems[0].String())
	}
	resources := document.Data(nil)[string(resourcesKey)]
	list, isList := resources.([]any)
	if resources != nil && !isList {
		return "", unreadable(x.path, "its resources are not a list")
	}
	var at []int
	for i := range list {
		if path.Join(path.Dir(x.path), document.Scalar(resourcesKey.Index(i))) == target {
			at = append(at, i)
		}
	}
	if err := change(document, at, len(list)); err != nil {
		return "", unreadable(x.path, err.Error())
	}
	return document.Text(), nil
}

func (x *index) save(change *repo.Change) {
	if x.edited {
		change.Write(x.path, x.text)
	}
}
