package layout

import (
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery"
	"slipway.dev/slipway/internal/delivery/git/folder"
	"slipway.dev/slipway/internal/delivery/git/kustomize"
	"slipway.dev/slipway/internal/delivery/git/repo"
)

// findBuilt runs Kustomize on a cluster that is to be adopted, and sorts the files that it reads into the cluster's own and its bases.
func findBuilt(
	tree *repo.Tree, query delivery.GitAdoptionQuery, home orgPath,
	origin cluster.AdoptedFiles, variables kustomize.Variables, own ...cluster.File,
) (delivery.FoundCluster, error) {
	var err error
	origin.Namespace, err = folder.ParentNamespace(tree, path.Dir(origin.Entry))
	if err != nil {
		return delivery.FoundCluster{}, err
	}
	options := kustomize.Options{Variables: variables}
	if origin.Entry == origin.Root {
		options.Namespace = origin.Namespace
	}
	built, err := kustomize.Build(func(file string) (string, bool, error) {
		if file == "." {
			return "", false, nil
		}
		if slices.ContainsFunc(query.Others, func(org string) bool { return home.contains(org, file) }) {
			return "", false, cluster.Refuse(cluster.Conflict,
				"The cluster is built from %s, which is in another org's part of the repository.", file)
		}
		entry, err := tree.Entry(file)
		if err != nil {
			return "", false, err
		}
		if entry != nil && entry.Mode == filemode.Dir {
			return "", false, nil
		}
		return tree.Read(file)
	}, origin.Root, options)
	if err != nil {
		return delivery.FoundCluster{}, err
	}
	plan := cluster.Plan{Index: indexOf(origin), Files: own, Origin: &origin}
	for _, file := range built.Files {
		if owns(origin, file.Path) {
			plan.Files = append(plan.Files, file)
		} else {
			origin.Bases = append(origin.Bases, file)
		}
	}
	index, err := readIndex(tree, plan.Index)
	if err != nil {
		return delivery.FoundCluster{}, err
	}
	if listed, err := index.lists(origin.Entry); err != nil {
		return delivery.FoundCluster{}, err
	} else if !listed {
		return delivery.FoundCluster{}, cluster.Refuse(cluster.Conflict,
			"%s does not list %s. Give the path that it lists for the cluster.", index.path, path.Base(origin.Entry))
	}
	manifests := make([]string, len(built.Objects))
	for i, object := range built.Objects {
		if object.IsNamespace() && options.Namespace != "" {
			return delivery.FoundCluster{}, cluster.Refuse(cluster.Conflict, "%s holds a Namespace, which `namespace:` in a kustomization "+
				"above it renames to %s. Deleting the cluster would delete that namespace.", origin.Root, options.Namespace)
		}
		manifests[i] = object.Manifest()
	}
	return delivery.FoundCluster{Text: strings.Join(manifests, "---\n"), Plan: plan}, nil
}

func indexOf(origin cluster.AdoptedFiles) string {
	return path.Join(path.Dir(origin.Entry), kustomizationNames[0])
}

// owns reports whether a file is an adopted cluster's own: its entry, or in the folder of that name.
func owns(origin cluster.AdoptedFiles, file string) bool {
	dir := origin.Entry
	if origin.Root != origin.Entry {
		dir = strings.TrimSuffix(dir, ".yaml")
	}
	return file == origin.Entry || isUnder(file, dir)
}

// Locate looks for a folder of each name in the org's.
func (o orgFolders) Locate(tree *repo.Tree, query delivery.GitAdoptionQuery, names []string) (map[string]string, error) {
	paths := map[string]string{}
	for _, name := range names {
		dir := path.Join(o.home.of(query.Org), name)
		entry, err := tree.Entry(dir)
		if err != nil {
			return nil, err
		}
		if entry != nil {
			paths[name] = dir
		}
	}
	return paths, nil
}
