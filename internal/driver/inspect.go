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

// Recognition is how sure a driver is that an object on a hub is one of its clusters. The surest driver gets the cluster.
type Recognition int

// The degrees of Recognition.
const (
	NoCluster Recognition = iota
	// GenericCluster is a cluster of a kind that other back ends also make, such as Cluster API's Cluster.
	GenericCluster
	OwnCluster
)

// OwnClusterIf returns OwnCluster if the driver recognised the object, and NoCluster otherwise.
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

// SiblingRef returns a reference to the object of a kind and name in the same namespace as the given object.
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

// ChildPaths returns parent.key for each of the keys.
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

// Usage is how much of an org's quotas and address pools a live cluster takes. Its nodes are the most that it can scale to.
type Usage struct {
	cluster.Amount
	// Ranges are the address ranges of the cluster's pods, services and machines.
	Ranges []netip.Prefix
}

// AddRanges records address ranges such as 10.0.0.0/16. It skips repeats, and text that is not a range.
func (u *Usage) AddRanges(texts ...string) {
	for _, text := range texts {
		prefix, err := netip.ParsePrefix(text)
		if err == nil && !slices.Contains(u.Ranges, prefix.Masked()) {
			u.Ranges = append(u.Ranges, prefix.Masked())
		}
	}
}

// CountAt returns the number at a path of an object's fields, or unset if there is none. See Input.Count.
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
