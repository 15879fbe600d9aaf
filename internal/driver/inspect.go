package driver

import (
	"net/netip"
	"slices"

	"slipway.dev/slipway/internal/cluster"
)

// Inspector is the part of a Driver that reads the clusters on a hub, whoever made them: for adoption, quotas, drift and access.
type Inspector interface {
	// Recognise says whether an object is the main one of a cluster. Slipway skips one that has another cluster among its Parents.
	Recognise(object *Object) MatchConfidence
	// Usage counts a cluster's nodes and address ranges. It gets the objects as their WatchedKind.Trim leaves them.
	Usage(main *Object, others []*Object) Usage
	// Endpoints returns a cluster's API and console addresses, and the Secret that holds its kubeconfig.
	Endpoints(main *Object, others []*Object) []cluster.Endpoint
	// Parts names the objects that Import needs along with this one to adopt a cluster. seen are all the cluster's watched objects.
	Parts(object *Object, seen []cluster.Ref) []cluster.Ref
	// ControllerFields returns patterns for the rendered fields of a live object that controllers change. Such a change is not drift.
	ControllerFields(live *Object) []cluster.Path
	// ConfigFields returns patterns for the fields that count as drift if someone adds them to a live object.
	// No controller may write them. An item of a list is addressed by its name, as a key.
	ConfigFields(live *Object) []cluster.Path
}

// MatchConfidence is how sure a driver is that an object on a hub is one of its clusters. The surest driver gets the cluster.
type MatchConfidence int

// The degrees of MatchConfidence.
const (
	NoCluster MatchConfidence = iota
	// GenericCluster is a cluster of a kind that other back ends also make, such as Cluster API's Cluster.
	GenericCluster
	OwnCluster
)

// OwnClusterIf returns OwnCluster if the driver recognised the object, and NoCluster otherwise.
func OwnClusterIf(recognised bool) MatchConfidence {
	if recognised {
		return OwnCluster
	}
	return NoCluster
}

// SiblingRef returns a reference to the object of a kind and name in the same namespace as the given object.
func SiblingRef(object *Object, kind GroupKind, name string) cluster.Ref {
	return cluster.Ref{Group: kind.Group, Kind: kind.Kind, Namespace: object.GetNamespace(), Name: name}
}

// ChildPaths returns parent.key for each of the keys.
func ChildPaths(parent cluster.Path, keys ...string) []cluster.Path {
	paths := make([]cluster.Path, len(keys))
	for i, key := range keys {
		paths[i] = parent.Key(key)
	}
	return paths
}

// Usage is how much of an org's quotas and address pools a live cluster takes. Its nodes are the most that it can scale to.
type Usage struct {
	cluster.QuotaAmount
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
	return Input{Merged: fields}.Count(ValueField(path), unset)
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
