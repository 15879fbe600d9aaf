package cluster

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
)

// Shape is a cluster in the terms that all back ends share.
type Shape struct {
	Version string `json:"version,omitempty"`
	// Pools includes the control plane, where the org runs its machines.
	Pools []Pool `json:"pools,omitempty"`
	// Copies is how many such clusters run: a pool's claims and spares. Zero means one.
	Copies int `json:"copies,omitempty"`
	// Hibernating machines are stopped, and still the cluster's.
	Hibernating bool `json:"hibernating,omitempty"`
}

// Pool is a group of like machines. Min and Max differ under an autoscaler.
type Pool struct {
	Name string `json:"name"`
	Min  int    `json:"min"`
	Max  int    `json:"max"`
	// Unlimited is true if nothing bounds the pool. Max then means nothing.
	Unlimited bool `json:"unlimited,omitempty"`
	// Machine is the instance type or the worker class, if the values name one.
	Machine string `json:"machine,omitempty"`
	// InstanceType is set where Machine is a worker class, and the template says which variable holds the type.
	InstanceType string `json:"instanceType,omitempty"`
}

// MachineType is the name that the pool's machines are priced by.
func (p Pool) MachineType() string { return cmp.Or(p.InstanceType, p.Machine) }

// ControlPlane is the name of the Pool that runs the control plane. Worker pools are named in lower case.
const ControlPlane = "controlPlane"

// Title names the pool in a sentence.
func (p Pool) Title() string {
	if p.Name == ControlPlane {
		return "control plane"
	}
	return "pool " + p.Name
}

// Count is the pool's size: "3", "2 to 5", "2 or more" or "any number".
func (p Pool) Count() string {
	if p.Unlimited && p.Min > 0 {
		return fmt.Sprintf("%d or more", p.Min)
	}
	if p.Unlimited {
		return "any number"
	}
	if p.Min == p.Max {
		return strconv.Itoa(p.Max)
	}
	return fmt.Sprintf("%d to %d", p.Min, p.Max)
}

// Size is Count with its unit.
func (p Pool) Size() string {
	if p.Unlimited && p.Min <= 0 {
		return "any number of nodes"
	}
	if p.Count() == "1" {
		return "1 node"
	}
	return p.Count() + " nodes"
}

// UnlimitedNodes is what a pool with no limit counts for. It also caps absurd counts, which could overflow into ones that fit a quota.
const UnlimitedNodes = 1 << 20

// Nodes is the most machines that the pool can run.
func (p Pool) Nodes() int {
	if p.Unlimited {
		return UnlimitedNodes
	}
	return min(max(p.Max, p.Min, 0), UnlimitedNodes)
}

// Clusters is how many clusters the shape stands for.
func (s Shape) Clusters() int { return min(max(s.Copies, 1), UnlimitedNodes) }

// Nodes is the most machines that the shape can run.
func (s Shape) Nodes() (nodes int) {
	for _, pool := range s.Pools {
		nodes += pool.Nodes()
	}
	return nodes * s.Clusters()
}

// Unlimited reports whether one of the pools has no limit.
func (s Shape) Unlimited() bool {
	return slices.ContainsFunc(s.Pools, func(p Pool) bool { return p.Unlimited })
}

// Change is one line of a request's summary, such as "pool md-0: 3 -> 5 nodes".
type Change struct {
	Text string `json:"text"`
	// Destructive changes destroy machines or data.
	Destructive bool `json:"destructive,omitempty"`
}

// Destructive reports whether the plan destroys machines or data.
func (p Plan) Destructive() bool {
	return p.Operation == Delete || slices.ContainsFunc(p.Changes, func(c Change) bool { return c.Destructive })
}

// Pool returns the pool of that name.
func (s Shape) Pool(name string) (Pool, bool) {
	if i := slices.IndexFunc(s.Pools, func(pool Pool) bool { return pool.Name == name }); i >= 0 {
		return s.Pools[i], true
	}
	return Pool{}, false
}
