package git

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"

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
	path   string
	text   string
	edited bool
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
	found, err := kustomizationsIn(d, folder)
	if err != nil {
		return nil, err
	}
	var text string
	switch len(found) {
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
	return &index{path: file, text: text}, nil
}

func unreadable(file, cause string) error {
	return cluster.Refuse(cluster.Conflict, "Slipway cannot edit %s (%s). Mend it in Git, then retry.", file, cause)
}

func kustomizationsIn(d *draft, folder string) (names []string, err error) {
	for _, name := range slices.Sorted(slices.Values(kustomizationNames)) {
		if entry, err := d.entry(path.Join(folder, name)); err != nil {
			return nil, err
		} else if entry != nil {
			names = append(names, name)
		}
	}
	return names, nil
}

// manifestsUnder lists what Flux applies from a folder that has no kustomization.
// A new one that left these out would have them pruned.
func manifestsUnder(d *draft, root, folder string) (found []string, err error) {
	entries, err := d.list(path.Join(root, folder))
	if err != nil {
		return nil, err
	}
	if own, err := kustomizationsIn(d, path.Join(root, folder)); err != nil || len(own) > 0 {
		return []string{folder}, err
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

// indexEdit is told where the resources list a target, and how many there are.
type indexEdit func(document *values.Document, at []int, length int) error

// edit works on a folded text where it can, and else on the whole, whose errors have the right lines.
func (x *index) edit(target string, change indexEdit) error {
	short := fold(x.text, path.Base(target))
	text, err := x.editText(short.text, target, change)
	text, whole := short.unfold(text)
	if err != nil || !whole {
		text, err = x.editText(x.text, target, change)
		if err != nil {
			return err
		}
	}
	x.text, x.edited = text, x.edited || text != x.text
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

func (x *index) save(d *draft) {
	if x.edited {
		d.write(x.path, x.text)
	}
}
