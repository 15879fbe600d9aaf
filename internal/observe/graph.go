package observe

import (
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

// graph holds the objects of clusters as of the event in hand. An informer's own cache runs ahead of that.
type graph struct {
	nodes    map[cluster.Ref]node
	children map[link][]cluster.Ref
}

type node struct {
	object  *driver.Object
	parents []link
}

// link is a parent in the eyes of one driver. Several back ends read the same kinds, and link them differently.
type link struct {
	driver string
	parent cluster.Ref
}

func newGraph() *graph {
	return &graph{nodes: map[cluster.Ref]node{}, children: map[link][]cluster.Ref{}}
}

func (g *graph) put(object *driver.Object, parents []link) {
	ref := driver.RefOf(object)
	g.remove(ref)
	g.nodes[ref] = node{object, parents}
	for _, parent := range parents {
		g.children[parent] = append(g.children[parent], ref)
	}
}

func (g *graph) remove(ref cluster.Ref) {
	for _, parent := range g.nodes[ref].parents {
		g.children[parent] = slices.DeleteFunc(g.children[parent], func(child cluster.Ref) bool { return child == ref })
		if len(g.children[parent]) == 0 {
			delete(g.children, parent)
		}
	}
	delete(g.nodes, ref)
}

func (g *graph) removeKind(kind driver.GroupKind) {
	for ref := range g.nodes {
		if kindOf(ref) == kind {
			g.remove(ref)
		}
	}
}

// lineage returns ref and then its ancestors, whether or not they exist.
func (g *graph) lineage(ref cluster.Ref, driverName string) []cluster.Ref {
	refs := []cluster.Ref{ref}
	for i := 0; i < len(refs); i++ {
		for _, up := range g.nodes[refs[i]].parents {
			if up.driver == driverName && !slices.Contains(refs, up.parent) {
				refs = append(refs, up.parent)
			}
		}
	}
	return refs
}

// members returns a cluster's live objects: those that it holds, and their descendants.
// Someone else's object under a held name is left out, with all that descends from it.
func (g *graph) members(c cluster.Cluster, held []cluster.Ref) []*driver.Object {
	refs := slices.DeleteFunc(slices.Clone(held), func(ref cluster.Ref) bool { return !g.mayBelong(ref, c) })
	var objects []*driver.Object
	for i := 0; i < len(refs); i++ {
		if object := g.nodes[refs[i]].object; object != nil {
			objects = append(objects, object)
		}
		for _, child := range g.children[link{c.Driver, refs[i]}] {
			if !slices.Contains(refs, child) {
				refs = append(refs, child)
			}
		}
	}
	slices.SortFunc(objects, byName)
	return objects
}

// mayBelong judges a name that the cluster has reserved. An absent object still
// counts once the cluster has been delivered, since its children can outlive it.
func (g *graph) mayBelong(ref cluster.Ref, c cluster.Cluster) bool {
	object := g.nodes[ref].object
	if object == nil {
		return c.Revision > 0 || c.Discovered
	}
	labels := object.GetLabels()
	// The marks of an adoption can reach the cache after its receipt.
	if c.ReadOnly() || (c.Discovered || c.Unmarked) && labels[cluster.ClusterLabel] == "" {
		return true
	}
	return labels[cluster.OrgLabel] == c.Org && labels[cluster.ClusterLabel] == c.Name
}

func kindOf(ref cluster.Ref) driver.GroupKind {
	return driver.GroupKind{Group: ref.Group, Kind: ref.Kind}
}
