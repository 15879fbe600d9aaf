package layout

import (
	"path"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery/git/folder"
	"slipway.dev/slipway/internal/delivery/git/kustomize"
	"slipway.dev/slipway/internal/delivery/git/repo"
	"slipway.dev/slipway/internal/values"
)

const resourcesKey cluster.Path = "resources"

var kustomizationNames = folder.KustomizationNames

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
	dir := path.Dir(file)
	found, err := kustomizationsIn(tree, dir)
	if err != nil {
		return nil, err
	}
	var text string
	switch len(found) {
	case 0:
		var present []string
		present, err = folder.GeneratedResources(tree, dir)
		text = kustomization(present)
	case 1:
		file = path.Join(dir, found[0])
		text, _, err = tree.Read(file)
	default:
		err = cluster.Refuse(cluster.Conflict,
			"%s holds %s, and Kustomize accepts only one. Remove the others in Git, then retry.", dir, strings.Join(found, " and "))
	}
	if err != nil {
		return nil, err
	}
	return &index{path: file, text: text}, nil
}

func unreadable(file, cause string) error {
	return cluster.Refuse(cluster.Conflict, "Slipway cannot edit %s (%s). Mend it in Git, then retry.", file, cause)
}

func kustomizationsIn(tree *repo.Tree, dir string) (names []string, err error) {
	for _, name := range slices.Sorted(slices.Values(kustomizationNames)) {
		if entry, err := tree.Entry(path.Join(dir, name)); err != nil {
			return nil, err
		} else if entry != nil {
			names = append(names, name)
		}
	}
	return names, nil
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
	short := kustomize.Fold(x.text, path.Base(target))
	text, err := x.editText(short.Text, target, change)
	text, unfolded := short.Unfold(text)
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
