package observe

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

// graph holds the clusters' objects and their parent links, as of the event being handled. An informer's own cache may be ahead of
// that.
type graph struct {
	// mu guards the maps for the members method, which any goroutine may call. The observer's loop is the only writer, so it reads
	// without locking.
	mu       sync.RWMutex
	nodes    map[cluster.Ref]*item
	children map[link][]*item
}

// link names an object's parent according to one driver. Several drivers read the same kinds, and link them differently.
type link struct {
	driver string
	parent cluster.Ref
}

func newGraph() *graph {
	return &graph{nodes: map[cluster.Ref]*item{}, children: map[link][]*item{}}
}

func (g *graph) put(it *item) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.unlink(it.ref)
	g.nodes[it.ref] = it
	for _, parent := range it.parents {
		g.children[parent] = append(g.children[parent], it)
	}
}

func (g *graph) remove(ref cluster.Ref) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.unlink(ref)
	delete(g.nodes, ref)
}

func (g *graph) unlink(ref cluster.Ref) {
	for _, parent := range g.parents(ref) {
		g.children[parent] = slices.DeleteFunc(g.children[parent], func(child *item) bool { return child.ref == ref })
		if len(g.children[parent]) == 0 {
			delete(g.children, parent)
		}
	}
}

func (g *graph) parents(ref cluster.Ref) []link {
	if it := g.nodes[ref]; it != nil {
		return it.parents
	}
	return nil
}

func (g *graph) removeKind(kind driver.GroupKind) {
	for ref := range g.nodes {
		if kindOf(ref) == kind {
			g.remove(ref)
		}
	}
}

// selfAndAncestors returns ref and then its ancestors, whether or not they exist.
func (g *graph) selfAndAncestors(ref cluster.Ref, driverName string) []cluster.Ref {
	refs := []cluster.Ref{ref}
	for i := 0; i < len(refs); i++ {
		for _, up := range g.parents(refs[i]) {
			if up.driver == driverName && !slices.Contains(refs, up.parent) {
				refs = append(refs, up.parent)
			}
		}
	}
	return refs
}

// members returns a cluster's live objects: those that it has reserved, and their descendants. Someone else's object under a reserved
// name is left out, with its descendants.
func (g *graph) members(c cluster.Cluster, reserved []cluster.Ref) []*driver.Object {
	g.mu.RLock()
	defer g.mu.RUnlock()
	refs := slices.DeleteFunc(slices.Clone(reserved), func(ref cluster.Ref) bool { return !g.mayBelong(ref, c) })
	for i := 0; i < len(refs); i++ {
		for _, child := range g.children[link{c.Driver, refs[i]}] {
			if !slices.Contains(refs, child.ref) {
				refs = append(refs, child.ref)
			}
		}
	}
	slices.SortFunc(refs, func(a, b cluster.Ref) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	var objects []*driver.Object
	for _, ref := range refs {
		if it := g.nodes[ref]; it != nil {
			objects = append(objects, it.object())
		}
	}
	return objects
}

// mayBelong reports whether the object under one of the cluster's reserved names is really the cluster's. An absent object counts once
// the cluster has been delivered, since its children can outlive it.
func (g *graph) mayBelong(ref cluster.Ref, c cluster.Cluster) bool {
	it := g.nodes[ref]
	if it == nil {
		return c.Revision > 0 || c.Discovered
	}
	// The labels that an adoption adds can reach the cache after the adoption has been stored.
	if c.ReadOnly() || (c.Discovered || c.Unmarked) && it.cluster == "" {
		return true
	}
	if it.org != "" && it.org != c.Org || it.cluster != "" && it.cluster != c.Name {
		return false
	}
	if it.uid == "" {
		return true
	}
	// Someone has removed the labels. Only a main object's UID is on record, so any other goes by its field manager.
	return c.UID != "" && (it.uid == c.UID || it.recogniser == "" && it.appliedHere)
}

func kindOf(ref cluster.Ref) driver.GroupKind {
	return driver.GroupKind{Group: ref.Group, Kind: ref.Kind}
}

// Objects returns a cluster's objects as the hub last showed them.
func (o *Observer) Objects(ctx context.Context, c cluster.Cluster) ([]*driver.Object, error) {
	reserved, err := o.store.ReservedObjects(ctx, c.ID)
	if err != nil {
		return nil, err
	}
	return o.publishedGraph.Load().members(c, reserved), nil
}
