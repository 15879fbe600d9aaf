package driver

import (
	"fmt"
	"math"
	"strconv"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/values"
)

// Keeper knows the life of a cluster after its creation.
type Keeper interface {
	// Outline describes the cluster that the input asks for. Like Render, it also gets values that fail the schema.
	Outline(in Input) Outline
}

// Place is a path in the values or the options.
type Place struct {
	In   cluster.Input
	Path cluster.Path
}

// Value returns the Place of a path in the values.
func Value(path cluster.Path) Place { return Place{Path: path} }

// Option returns the Place of a path in the options.
func Option(path cluster.Path) Place { return Place{In: cluster.InOptions, Path: path} }

// Outline is a cluster's Shape, and where in the Spec it comes from.
type Outline struct {
	Version string
	Pools   []Pool
	// Copies and Hibernating are explained at cluster.Shape.
	Copies      int
	Hibernating bool
	// Told are the places that Version and Hibernating stand for, so that a summary does not repeat them.
	Told []Place
}

// Pool is a group of machines.
type Pool struct {
	cluster.Pool
	// At is the entry that makes the pool. A pool that cannot be removed has none.
	At Place
	// MinAt and MaxAt hold its size. They are the same without an autoscaler, and empty if it cannot be scaled.
	MinAt, MaxAt Place
	MachineAt    Place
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
func (in Input) FixedPool(name string, count Place, unset int) Pool {
	size := in.Count(count, unset)
	return Pool{Pool: cluster.Pool{Name: name, Min: size, Max: size}, MinAt: count, MaxAt: count}
}

// ElasticPool returns a pool that an autoscaler keeps between the numbers at two places.
func (in Input) ElasticPool(name string, least, most Place) Pool {
	floor := in.Count(least, 0)
	return Pool{Pool: cluster.Pool{Name: name, Min: floor, Max: max(floor, in.Count(most, floor))}, MinAt: least, MaxAt: most}
}

// WithMachine returns the pool with the machine type that the first of the places to hold one names.
func (p Pool) WithMachine(in Input, places ...Place) Pool {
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
func (in Input) Get(place Place) any {
	value, _ := values.Get(in.Data(place.In), place.Path)
	return value
}

// Text returns the string at a place, or "".
func (in Input) Text(place Place) string {
	text, _ := in.Get(place).(string)
	return text
}

// Count returns the number at a place, which may be written as text, as in an annotation.
// It is bounded, so that sums of counts neither overflow nor cancel out.
func (in Input) Count(place Place, unset int) int {
	number, err := strconv.ParseFloat(fmt.Sprint(in.Get(place)), 64)
	if err != nil || math.IsNaN(number) {
		return unset
	}
	return int(min(max(number, 0), math.MaxInt32))
}
