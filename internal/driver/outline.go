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

// FieldRef names one field of a request: a path, and whether that is in the values or in the options.
type FieldRef struct {
	In   cluster.InputPart
	Path cluster.Path
}

// ValueField returns the FieldRef for a path in the values.
func ValueField(path cluster.Path) FieldRef { return FieldRef{Path: path} }

// OptionField returns the FieldRef for a path in the options.
func OptionField(path cluster.Path) FieldRef { return FieldRef{In: cluster.InOptions, Path: path} }

// Outline describes a cluster in the same terms for every back end: its version and pools, the fields that hold them, and the fields
// that cannot change.
type Outline struct {
	Version string
	// VersionAt is the path of the version in the values. Once the cluster is built, the version can only rise, within UpgradeLimit.
	VersionAt    cluster.Path
	UpgradeLimit UpgradeLimit

	Pools []Pool
	// NewPool is nil if pools cannot be added.
	NewPool *NewPool
	// Implied are edits that put the back end's default pools into the values. Without them, adding a pool would remove the defaults.
	Implied []Edit
	// Parts names other things whose removal destroys something, such as "add-on velero".
	Parts []string
	// Copies and Hibernating are explained at cluster.Shape.
	Copies      int
	Hibernating bool
	// Summarised are further fields that the outline already describes, so that the summary of a change does not list them again.
	Summarised []FieldRef

	Immutable []ImmutableField

	// Labels are those that the cluster will have, whether the Spec, the values or the options set them. Slipway's own are left out.
	Labels    map[string]string
	Overrides []Override
	// Defaulted, if set, are the merged values with the defaults that the back end itself fills in.
	Defaulted map[string]any
	// Unseen names the options that can set values which rules, quotas and locks cannot see. See cluster.PolicyFacts.
	Unseen cluster.Problems
}

// Override says that one pool has its own value, at the path At, for the cluster-wide value at the path Of.
type Override struct {
	// Group is the Name of a pool.
	Group  string
	Of, At cluster.Path
}

// Pool is a group of a cluster's machines, with the fields of the request that hold its size and machine type.
type Pool struct {
	cluster.Pool
	// At is the pool's entry in the values, if it has one.
	At        FieldRef
	Permanent bool
	// MinAt and MaxAt hold its size. They are the same without an autoscaler, and empty if it cannot be scaled.
	MinAt, MaxAt FieldRef
	// SizeAsText is true if the size must be written as a string, as in an annotation.
	SizeAsText bool
	MachineAt  FieldRef
}

// SizeValue returns a pool size in the type that the values need: a number, or a string if SizeAsText is set.
func (p Pool) SizeValue(size int64) any {
	if p.SizeAsText {
		return strconv.FormatInt(size, 10)
	}
	return size
}

// NewPool says where in the values, and with which keys, the quick action that adds a pool must write it.
type NewPool struct {
	// At is a list of pools if there is a NameKey, and else a map of them by name.
	At      cluster.Path
	NameKey string
	// MinKey and MaxKey are the same without an autoscaler.
	MinKey, MaxKey           string
	MachineKey, MachineLabel string
	// Machines lists the machine types that a new pool may have. If it is empty, any is allowed.
	Machines []string
}

// ImmutableField is a value that an update cannot change.
type ImmutableField struct {
	FieldRef
	// Reason is a clause, such as "a cluster cannot move to another region".
	Reason string
	// Default is what the back end takes when no value is given.
	Default any
	// OnceBuilt allows changes until the cluster has been built, since one may be needed to fix a failed install.
	OnceBuilt bool
}

// ValueIn returns the field's value in a request, or its Default if the request leaves it empty.
func (f ImmutableField) ValueIn(in Input) any {
	if value, empty := omitEmpty(in.Get(f.FieldRef), "", nil); !empty {
		return value
	}
	return f.Default
}

// Reasons for an ImmutableField that several back ends share.
const (
	CannotMove      = "a cluster cannot move to another place"
	CannotReaddress = "a running cluster cannot be given other addresses"
)

// ImmutableOnceBuilt marks the values at some paths as ones that cannot change once the cluster has been built.
func ImmutableOnceBuilt(reason string, paths ...cluster.Path) (fixed []ImmutableField) {
	for _, path := range paths {
		fixed = append(fixed, ImmutableField{FieldRef: ValueField(path), Reason: reason, OnceBuilt: true})
	}
	return fixed
}

// Shape returns the cluster's version and pool sizes, without the fields that they come from.
func (o Outline) Shape() cluster.Shape {
	shape := cluster.Shape{Version: o.Version, Copies: o.Copies, Hibernating: o.Hibernating}
	for _, pool := range o.Pools {
		shape.Pools = append(shape.Pools, pool.Pool)
	}
	return shape
}

// FixedPool returns a pool with no autoscaler. Its size is the number in the field count, or unset if that field is empty.
func (in Input) FixedPool(name string, count FieldRef, unset int) Pool {
	size := in.Count(count, unset)
	return Pool{Pool: cluster.Pool{Name: name, Min: size, Max: size}, MinAt: count, MaxAt: count}
}

// ElasticPool returns an autoscaled pool, whose minimum and maximum size are the numbers in two fields.
func (in Input) ElasticPool(name string, least, most FieldRef) Pool {
	floor := in.Count(least, 0)
	return Pool{Pool: cluster.Pool{Name: name, Min: floor, Max: max(floor, in.Count(most, floor))}, MinAt: least, MaxAt: most}
}

// WithMachine returns the pool with its machine type set from the first of the fields that is not empty.
func (p Pool) WithMachine(in Input, fields ...FieldRef) Pool {
	for _, field := range fields {
		if machine := in.Text(field); machine != "" {
			p.Machine = machine
			p.MachineAt = field
			break
		}
	}
	return p
}

// Data returns the request's options for cluster.InOptions, and otherwise its merged values.
func (in Input) Data(part cluster.InputPart) map[string]any {
	if part == cluster.InOptions {
		return in.Options
	}
	return in.Merged
}

// Get returns a field of the request's merged values or options, or nil.
func (in Input) Get(field FieldRef) any {
	value, _ := values.Get(in.Data(field.In), field.Path)
	return value
}

// Text returns a string field of the request's merged values or options, or "".
func (in Input) Text(field FieldRef) string {
	text, _ := in.Get(field).(string)
	return text
}

// Count returns the number in a field of the request, or unset if there is none. The number may be written as text, as in an
// annotation. It is clamped to 0..MaxInt32, so that sums of counts neither overflow nor cancel out.
func (in Input) Count(field FieldRef, unset int) int {
	number, err := strconv.ParseFloat(fmt.Sprint(in.Get(field)), 64)
	if err != nil {
		return unset
	}
	if math.IsNaN(number) {
		return unset
	}
	return int(min(max(number, 0), math.MaxInt32))
}

// LabelsAt returns the map of labels in a field of the values or options. Charts quote labels, so a number or a boolean becomes text.
func (in Input) LabelsAt(field FieldRef) map[string]string {
	entries, _ := in.Get(field).(map[string]any)
	labels := map[string]string{}
	for key, value := range entries {
		if value != nil {
			labels[key] = fmt.Sprint(value)
		}
	}
	return labels
}

// MergeLabels merges sets of labels for an Outline, and drops Slipway's own. Later sets win.
func MergeLabels(layers ...map[string]string) map[string]string {
	labels := map[string]string{}
	for _, layer := range layers {
		maps.Copy(labels, layer)
	}
	maps.DeleteFunc(labels, func(key, _ string) bool { return strings.HasPrefix(key, cluster.MarkPrefix) })
	return labels
}
