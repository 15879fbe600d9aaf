package folder

import (
	"path"
	"slices"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery/git/repo"
	"slipway.dev/slipway/internal/values"
)

// KustomizationNames are the names that Kustomize looks for. Slipway's own files take the first.
var KustomizationNames = []string{"kustomization.yaml", "kustomization.yml", "Kustomization"}

// GeneratedResources lists what Flux builds from a folder that has no kustomization.
// A first kustomization has to list just these, or Flux would prune some objects and apply others for the first time.
func GeneratedResources(tree *repo.Tree, folder string) ([]string, error) {
	return newCheckout(tree).manifestsUnder(folder, "")
}

// kustomizationIn returns the path of a folder's kustomization, or "" if Flux sees none.
func (c *checkout) kustomizationIn(folder string) (string, error) {
	for _, name := range KustomizationNames {
		file := path.Join(folder, name)
		entry, err := c.entry(file)
		if err != nil {
			return "", err
		}
		if entry == nil {
			continue
		}
		hidden, err := c.isHidden(file)
		if err != nil {
			return "", err
		}
		if !hidden {
			return file, nil
		}
	}
	return "", nil
}

// manifestsUnder returns the resources in one subfolder of root, relative to root.
func (c *checkout) manifestsUnder(root, subfolder string) (found []string, err error) {
	entries, err := c.tree.List(path.Join(root, subfolder))
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		name := path.Join(subfolder, entry.Name)
		if entry.Mode != filemode.Dir {
			applied, err := c.isApplied(path.Join(root, name))
			if err != nil {
				return nil, err
			}
			if applied {
				found = append(found, name)
			}
			continue
		}
		kustomization, err := c.kustomizationIn(path.Join(root, name))
		if err != nil {
			return nil, err
		}
		below := []string{name}
		if kustomization == "" {
			below, err = c.manifestsUnder(root, name)
			if err != nil {
				return nil, err
			}
		}
		found = append(found, below...)
	}
	return found, nil
}

// isApplied reports whether Flux applies a file that no kustomization lists.
func (c *checkout) isApplied(file string) (bool, error) {
	extension := path.Ext(file)
	if !slices.Contains([]string{".yaml", ".yml", ".json"}, extension) {
		return false, nil
	}
	hidden, err := c.isHidden(file)
	if err != nil {
		return false, err
	}
	if hidden {
		return false, nil
	}
	content, _, err := c.readAny(file)
	if err != nil {
		return false, err
	}
	documents, problems := values.Read(values.Source{Name: file, Bytes: []byte(content)})
	isManifest := slices.ContainsFunc(documents, func(document *values.Document) bool {
		return document.Has(cluster.Path("kind"))
	})
	if extension != ".json" {
		// A file that cannot be read is listed, so that the build names its fault.
		return isManifest || problems.HasBlocker(), nil
	}
	if isManifest {
		return false, refuse("%s is a manifest that Argo CD applies and Flux does not, and its folder has no kustomization to tell by. "+
			"Add one in Git that lists what should be applied, then try again.", file)
	}
	return false, nil
}
