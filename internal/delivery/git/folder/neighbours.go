package folder

import (
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery/git/repo"
)

// neighbour is a resource that is built together with the cluster, and is not the cluster's.
type neighbour struct {
	*builtEntry
	// level is the index of the kustomization that lists it.
	level          int
	resource, path string
}

// neighbours returns the other resources of each level.
func (b *Builder) neighbours(c *checkout, levels []level, query Query) (all []neighbour, err error) {
	for i, l := range levels {
		ignores, err := c.ignoreVersion(l.folder())
		if err != nil {
			return nil, err
		}
		inFolder, err := c.list(l.folder())
		if err != nil {
			return nil, err
		}
		all = slices.Grow(all, len(l.paths))
		for at, target := range l.paths {
			if leadsToCluster(levels, i, target, query) {
				continue
			}
			resource := l.resources[at]
			var entry *builtEntry
			if listed := inFolder[resource]; listed != nil {
				entry = b.remembered(c, target, listed.Hash, ignores)
			}
			if entry == nil {
				entry, err = b.entry(c, l, resource, ignores)
				if err != nil {
					return nil, err
				}
			}
			all = append(all, neighbour{entry, i, resource, target})
		}
	}
	return all, nil
}

// leadsToCluster reports whether a resource of level i is one of the cluster's own, or the folder of the level below.
func leadsToCluster(levels []level, i int, target string, query Query) bool {
	if i == 0 {
		return slices.Contains(query.Own, target)
	}
	return target == levels[i-1].folder()
}

// isBuiltOn reports whether the entry reads a file in one of the folders, as an overlay does.
func (e *builtEntry) isBuiltOn(folders []string) bool {
	for file := range e.outside {
		if slices.ContainsFunc(folders, func(folder string) bool { return isUnder(file, folder) }) {
			return true
		}
	}
	return false
}

// checkBuildable refuses a folder with an entry that does not build. It returns those that Slipway cannot judge.
// Entries above the folder are not the org's to mend, and the engine may never read them.
func checkBuildable(levels []level, neighbours []neighbour) (skipped []string, err error) {
	for _, n := range neighbours {
		if n.refusal == nil || n.level > 0 {
			continue
		}
		place := levels[0].locateResource(n.resource)
		if !n.unsupported() {
			return nil, refuse("%s lists %s, which does not build, so nothing in the folder reaches the hub. %v Mend it in Git, then try again.",
				place, n.resource, n.refusal)
		}
		// The place stands for the resource, as a URL may hold a credential.
		skipped = append(skipped, place)
	}
	return slices.Compact(skipped), nil
}

// checkUnique refuses a folder that builds an object twice. With moved, objects count as they are after any `namespace:`.
func checkUnique(levels []level, neighbours []neighbour, own []cluster.Ref, moved bool) error {
	namespaces := make([]string, len(levels))
	for i := range levels {
		if moved {
			namespaces[i] = namespaceOf(levels[i:])
		}
	}
	builtBy := make(map[cluster.Ref]*neighbour, len(neighbours))
	for _, ref := range own {
		builtBy[movedTo(ref, namespaces[0])] = nil
	}
	for i := range neighbours {
		n := &neighbours[i]
		for _, ref := range n.refs {
			ref = movedTo(ref, namespaces[n.level])
			first, taken := builtBy[ref]
			switch {
			case !taken:
				builtBy[ref] = n
			case first == nil && n.level > 0:
				// The entry is not named, as it may be another org's.
				return refuse("The name is taken: %s builds %s too. Choose another name, or take it out in Git.", levels[n.level].file, ref)
			case first == nil:
				return refuse("The name is taken: %s lists %s, which builds %s too. Choose another name, or take it out in Git.",
					levels[n.level].locateResource(n.resource), n.resource, ref)
			case n.level == 0:
				return refuse("%s lists %s, which builds %s, and so does %s. Nothing in the folder reaches the hub until that is mended in Git.",
					levels[0].locateResource(n.resource), n.resource, ref, first.resource)
			}
		}
	}
	return nil
}

func movedTo(ref cluster.Ref, namespace string) cluster.Ref {
	switch {
	case namespace == "":
	case ref.IsNamespace():
		ref.Name = namespace
	default:
		ref.Namespace = namespace
	}
	return ref
}

// BuiltByOthers returns those of some objects that entries which are not the cluster's own build already.
func (b *Builder) BuiltByOthers(tree *repo.Tree, query Query, refs []cluster.Ref) (built []cluster.Ref, err error) {
	c := newCheckout(tree)
	levels, err := c.levels(query.Folder)
	if err != nil {
		return nil, err
	}
	neighbours, err := b.neighbours(c, levels, query)
	if err != nil {
		return nil, err
	}
	for _, ref := range refs {
		if slices.ContainsFunc(neighbours, func(n neighbour) bool { return slices.Contains(n.refs, ref) }) {
			built = append(built, ref)
		}
	}
	return built, nil
}
