package capi

import (
	"cmp"
	"fmt"

	"slipway.dev/slipway/internal/demo/sim"
)

// machines are those of a control plane, deployment or pool, as its spec asks for them and its status counts them.
type machines struct {
	owner                 string
	desired, exist, ready int64
	target                string
	// outdated machines are still at the version previous.
	outdated int64
	previous string
}

func machinesOf(object *sim.Object) machines {
	m := machines{
		owner:   title(object),
		desired: replicas(object, "spec", "replicas"),
		exist:   sim.Field[int64](object, "status", "replicas"),
		ready:   sim.Field[int64](object, "status", "readyReplicas"),
		target:  cmp.Or(sim.Text(object, "spec", "template", "spec", "version"), sim.Text(object, "spec", "version")),
	}
	for _, count := range sim.Items(object, "status", "versions") {
		if at := sim.Text(count, "version"); at != m.target {
			m.outdated += sim.Field[int64](count, "replicas")
			m.previous = cmp.Or(m.previous, at)
		}
	}
	return m
}

// machinesOfAll leaves out what is missing, and hosted control planes, which have no machines.
func machinesOfAll(objects ...*sim.Object) (all []machines) {
	for _, object := range objects {
		if sim.Field[any](object, "spec", "replicas") != nil || sim.Field[any](object, "status", "replicas") != nil {
			all = append(all, machinesOf(object))
		}
	}
	return all
}

// next is one stage on: machines are created, become ready, and replace outdated ones.
// An upgrade shows one extra machine and then finishes, so that a large cluster takes no longer than a small one.
func (m machines) next() machines {
	switch {
	case m.ready < m.exist:
		m.ready = m.exist
	case m.exist < m.desired:
		m.exist = m.desired
	case m.exist > m.desired:
		m.exist = m.desired
		m.ready = m.desired
		m.outdated = 0
	case m.outdated > 0:
		m.exist++
	}
	return m
}

func (m machines) counts() sim.Map {
	counts := sim.Map{"replicas": m.exist, "readyReplicas": m.ready, "availableReplicas": m.ready, "upToDateReplicas": m.exist - m.outdated}
	if m.outdated > 0 {
		appendTo(counts, "versions", sim.Map{"version": m.previous, "replicas": m.outdated})
	}
	if m.exist > m.outdated && m.target != "" {
		appendTo(counts, "versions", sim.Map{"version": m.target, "replicas": m.exist - m.outdated})
	}
	return counts
}

// totals are a Cluster's counts of its control plane, or of its workers.
func totals(all []machines) sim.Map {
	var sum machines
	for _, m := range all {
		sum.desired += m.desired
		sum.exist += m.exist
		sum.ready += m.ready
		sum.outdated += m.outdated
		sum.target = cmp.Or(sum.target, m.target)
		sum.previous = cmp.Or(sum.previous, m.previous)
	}
	counts := sum.counts()
	counts["desiredReplicas"] = sum.desired
	return counts
}

// The methods below return Cluster API's message for a state, or "" when the machines are not in it.

func (m machines) scalingUp() string {
	return when(m.exist < m.desired, "Scaling up from %d to %d replicas", m.exist, m.desired)
}

func (m machines) scalingDown() string {
	return when(m.exist > m.desired && m.outdated == 0, "Scaling down from %d to %d replicas", m.exist, m.desired)
}

func (m machines) rollingOut() string {
	return when(m.outdated > 0, "Rolling out %d not up-to-date replicas\n%s", m.outdated, m.notUpToDate())
}

func (m machines) notUpToDate() string {
	return when(m.outdated > 0, "* Version %s, %s required", m.previous, m.target)
}

func (m machines) notReady() string {
	return when(m.ready < m.exist, "* NodeHealthy: Waiting for the Node to report spec.providerID")
}

func (m machines) notAvailable() string {
	return when(m.ready < m.desired, "%d available replicas, at least %d required", m.ready, m.desired)
}

func when(holds bool, format string, args ...any) string {
	if !holds {
		return ""
	}
	return fmt.Sprintf(format, args...)
}
