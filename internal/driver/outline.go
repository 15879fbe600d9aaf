package driver

import (
	"fmt"
	"maps"
	"math"
	"strconv"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/values"
)

// FieldRef is a path in the values or the options.
type FieldRef struct {
	In   cluster.Input
	Path cluster.Path
}

// Value returns the Place of a path in the values.
func Value(path cluster.Path) FieldRef { return FieldRef{Path: path} }

// Option returns the Place of a path in the options.
func Option(path cluster.Path) FieldRef { return FieldRef{In: cluster.InOptions, Path: path} }

// Outline is a cluster's Shape, where in the Spec it comes from, and what of it may change.
type Outline struct {
	Version string
	// VersionAt holds the version. Once the cluster is built it never goes back, nor further than Reach at a time.
	VersionAt    cluster.Path
	UpgradeLimit UpgradeLimit

	Pools []Pool
	// NewPool is nil if pools cannot be added.
	NewPool *NewPool
	// Implied writes out pools that the back end supplies by itself, so that they outlive a change to the others.
	Implied []Edit
	// Parts names other things whose removal destroys something, such as "add-on velero".
	Parts []string
	// Copies and Hibernating are explained at cluster.Shape.
	Copies      int
	Hibernating bool
	// Summarised are further places that the fields above stand for, so that a summary does not repeat them.
	Summarised []FieldRef

	Immutable []Immutable

	// Labels are those that the cluster will have, whether the Spec, the values or the options set them. Slipway's own are left out.
	Labels    map[string]string
	Overrides []Override
	// Defaulted, if set, are the merged values with the defaults that the back end itself fills in.
	Defaulted map[string]any
	// Unseen is explained at cluster.Footprint.
	Unseen cluster.Problems
}

// Override says that, for one group of machines, the merged value at At takes the place of the one at Of.
type Override struct {
	// Group is the Name of a pool.
	Group  string
	Of, At cluster.Path
}

// Pool is a group of machines.
type Pool struct {
	cluster.Pool
	// At is the entry that makes the pool, if it has one.
	At        FieldRef
	Permanent bool
	// MinAt and MaxAt hold its size. They are the same without an autoscaler, and empty if it cannot be scaled.
	MinAt, MaxAt FieldRef
	// SizeAsText is for a size that is an annotation.
	SizeAsText bool
	MachineAt  FieldRef
}

// SizeValue returns a size as the values hold it.
func (p Pool) SizeValue(size int64) any {
	if p.SizeAsText {
		return strconv.FormatInt(size, 10)
	}
	return size
}

// NewPool says how a pool is written.
type NewPool struct {
	// At is a list of pools if there is a NameKey, and else a map of them by name.
	At      cluster.Path
	NameKey string
	// MinKey and MaxKey are the same without an autoscaler.
	MinKey, MaxKey           string
	MachineKey, MachineLabel string
	// Machines, if there are any, are the only ones allowed.
	Machines []string
}

// Immutable is a value that an update cannot change.
type Immutable struct {
	FieldRef
	// Reason is a clause, such as "a cluster cannot move to another region".
	Reason string
	// Default is what the back end takes when no value is given.
	Default any
	// OnceBuilt leaves the value open while changing it may be the way to mend a failed install.
	OnceBuilt bool
}

// ValueIn returns what the value comes to in an input, or nil.
func (f Immutable) ValueIn(in Input) any {
	if value, empty := omitEmpty(in.Get(f.FieldRef), "", nil); !empty {
		return value
	}
	return f.Default
}

// Reasons for an Immutable that several back ends share.
const (
	CannotMove      = "a cluster cannot move to another place"
	CannotReaddress = "a running cluster cannot be given other addresses"
)

// ImmutableOnceBuilt marks the values at some paths as ones that cannot change once the cluster has been built.
func ImmutableOnceBuilt(reason string, paths ...cluster.Path) (fixed []Immutable) {
	for _, path := range paths {
		fixed = append(fixed, Immutable{FieldRef: Value(path), Reason: reason, OnceBuilt: true})
	}
	return fixed
}

// Shape returns the outline in the terms that all back ends share.
func (o Outline) Shape() cluster.Shape {
	shape := cluster.Shape{Version: o.Version, Copies: o.Copies, Hibernating: o.Hibernating}
	for _, pool := range o.Pools {
		shape.Pools = append(shape.Pools, pool.Pool)
	}
	return shape
}

// FixedPool returns a pool whose size is the number at a place, or unset if there is none.
func (in Input) FixedPool(name string, count FieldRef, unset int) Pool {
	size := in.Count(count, unset)
	return Pool{Pool: cluster.Pool{Name: name, Min: size, Max: size}, MinAt: count, MaxAt: count}
}

// ElasticPool returns a pool that an autoscaler keeps between the numbers at two places.
func (in Input) ElasticPool(name string, least, most FieldRef) Pool {
	floor := in.Count(least, 0)
	return Pool{Pool: cluster.Pool{Name: name, Min: floor, Max: max(floor, in.Count(most, floor))}, MinAt: least, MaxAt: most}
}

// WithMachine returns the pool with the machine type that the first of the places to hold one names.
func (p Pool) WithMachine(in Input, places ...FieldRef) Pool {
	for _, place := range places {
		if machine := in.Text(place); machine != "" {
			p.Machine, p.MachineAt = machine, place
			break
		}
	}
	return p
}

// Data returns the merged values or the options.
func (in Input) Data(part cluster.Input) map[string]any {
	if part == cluster.InOptions {
		return in.Options
	}
	return in.Merged
}

// Get returns what is at a place, or nil.
func (in Input) Get(place FieldRef) any {
	value, _ := values.Get(in.Data(place.In), place.Path)
	return value
}

// Text returns the string at a place, or "".
func (in Input) Text(place FieldRef) string {
	text, _ := in.Get(place).(string)
	return text
}

// Count returns the number at a place, which may be written as text, as in an annotation.
// It is bounded, so that sums of counts neither overflow nor cancel out.
func (in Input) Count(place FieldRef, unset int) int {
	number, err := strconv.ParseFloat(fmt.Sprint(in.Get(place)), 64)
	if err != nil || math.IsNaN(number) {
		return unset
	}
	return int(min(max(number, 0), math.MaxInt32))
}

// LabelsAt returns the labels in the map at a place. Charts quote them, so a number or a boolean becomes text.
func (in Input) LabelsAt(place FieldRef) map[string]string {
	entries, _ := in.Get(place).(map[string]any)
	labels := map[string]string{}
	for key, value := range entries {
		if value != nil {
			labels[key] = fmt.Sprint(value)
		}
	}
	return labels
}

// MergeLabels returns the Labels of an Outline. Later layers win.
func MergeLabels(layers ...map[string]string) map[string]string {
	labels := map[string]string{}
	for _, layer := range layers {
		maps.Copy(labels, layer)
	}
	maps.DeleteFunc(labels, func(key, _ string) bool { return strings.HasPrefix(key, cluster.MarkPrefix) })
	return labels
}
