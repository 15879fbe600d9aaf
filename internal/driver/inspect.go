package driver

import (
	"net/netip"
	"slices"

	"slipway.dev/slipway/internal/cluster"
)

// Recogniser knows the clusters that others have made.
type Recogniser interface {
	// Recognise says whether an object is the main one of a cluster. One that has another's among its Parents is passed over.
	Recognise(object *Object) Recognition
	// Usage counts a cluster by its main object and all its other live objects, as their Trims leave them.
	Usage(main *Object, others []*Object) Usage
}

// Recognition is how well a driver knows an object. Of several drivers, the surest gets it.
type Recognition int

// The degrees of Recognition.
const (
	NoCluster Recognition = iota
	// GenericCluster is of a kind that other back ends build on.
	GenericCluster
	OwnCluster
)

// OwnClusterIf returns OwnCluster or NoCluster.
func OwnClusterIf(recognised bool) Recognition {
	if recognised {
		return OwnCluster
	}
	return NoCluster
}

// PartLister is a Finder whose clusters are made of several objects.
type PartLister interface {
	// Parts names the objects that Import needs along with this one, which is a main object or a part.
	// seen are all of the cluster's watched objects.
	Parts(object *Object, seen []cluster.Ref) []cluster.Ref
}

// SiblingRef names an object in the namespace of another.
func SiblingRef(object *Object, kind GroupKind, name string) cluster.Ref {
	return cluster.Ref{Group: kind.Group, Kind: kind.Kind, Namespace: object.GetNamespace(), Name: name}
}

// ControllerFieldLister is a Driver whose controllers change some of the fields that it renders.
type ControllerFieldLister interface {
	// ControllerFields returns those of a live object, as patterns. A change to them is not drift.
	ControllerFields(live *Object) []cluster.Path
}

// ConfigFieldLister is a Driver whose clusters can be changed by adding a field that Slipway left to its default.
type ConfigFieldLister interface {
	// ConfigFields returns the patterns in a live object under which an added field configures the cluster, and no controller writes.
	// A pattern may name the field itself. An item of a list is addressed by its name, as a key.
	ConfigFields(live *Object) []cluster.Path
}

// ChildPaths returns the paths of some keys of one map.
func ChildPaths(parent cluster.Path, keys ...string) []cluster.Path {
	paths := make([]cluster.Path, len(keys))
	for i, key := range keys {
		paths[i] = parent.Key(key)
	}
	return paths
}

// EndpointLister knows the ways into a back end's clusters.
type EndpointLister interface {
	// Endpoints reads a cluster's main object and all its other live objects.
	Endpoints(main *Object, others []*Object) []cluster.Endpoint
}

// Usage is what a cluster on a hub takes of quotas and address pools. Its nodes are the most that it can run.
type Usage struct {
	cluster.Amount
	// Ranges are those of its pods, services and machines, masked.
	Ranges []netip.Prefix
}

// AddRanges adds those of the texts that are address ranges, each once.
func (u *Usage) AddRanges(texts ...string) {
	for _, text := range texts {
		prefix, err := netip.ParsePrefix(text)
		if err == nil && !slices.Contains(u.Ranges, prefix.Masked()) {
			u.Ranges = append(u.Ranges, prefix.Masked())
		}
	}
}

// CountAt is Input.Count for a field of an object.
func CountAt(fields map[string]any, path cluster.Path, unset int) int {
	return Input{Merged: fields}.Count(Value(path), unset)
}

// OverlapCheck remembers the address ranges of one cluster, to warn of two that overlap. No back end's webhook looks for that.
type OverlapCheck struct{ earlier []netip.Prefix }

// Add warns at a path if the range overlaps an earlier one. It returns false if the text is not an address range.
func (c *OverlapCheck) Add(text string, at cluster.Path, problems *cluster.Problems) bool {
	block, err := netip.ParsePrefix(text)
	if err != nil {
		return false
	}
	if clash := slices.IndexFunc(c.earlier, block.Overlaps); clash >= 0 {
		problems.Warn(at, "overlaps %s, so some traffic will go astray", c.earlier[clash])
	}
	c.earlier = append(c.earlier, block)
	return true
}
