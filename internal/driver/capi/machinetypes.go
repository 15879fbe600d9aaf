package capi

import (
	"fmt"
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/values"
)

// machineTypes names the variables that hold the types of machines. Each is a variable's name, or a path into one.
type machineTypes struct {
	ControlPlane cluster.Path `json:"controlPlane,omitempty"`
	Workers      cluster.Path `json:"workers,omitempty"`
}

func (m machineTypes) check(c class) error {
	for _, path := range []cluster.Path{m.ControlPlane, m.Workers} {
		if path == "" || c.ExternalVariables {
			continue
		}
		name := path.Segments()[0].Key
		if !slices.ContainsFunc(c.Variables, func(v variable) bool { return v.Name == name }) {
			return fmt.Errorf("settings.machineTypes: the class has no variable %q", name)
		}
	}
	return nil
}

// fillIn gives each pool the value of its variable, or the pool's own override of that.
func (m machineTypes) fillIn(outline *driver.Outline) {
	for i := range outline.Pools {
		pool := &outline.Pools[i]
		steps := m.Workers.Segments()
		if pool.Name == cluster.ControlPlane {
			steps = m.ControlPlane.Segments()
		}
		if len(steps) == 0 {
			continue
		}
		at := cluster.Path("variables").Key(steps[0].Key)
		for _, override := range outline.Overrides {
			if override.Group == pool.Name && override.Of == at {
				at = override.At
			}
		}
		value, _ := values.Get(outline.Defaulted, at.Join(steps[1:]...))
		pool.InstanceType, _ = value.(string)
	}
}
