package driver

import "slipway.dev/slipway/internal/cluster"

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
