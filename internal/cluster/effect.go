package cluster

import (
	"fmt"
	"slices"
	"strconv"
)

// PolicyFacts is what rules, quotas, address pools and locks see of a cluster in one state, such as before or after a request.
type PolicyFacts struct {
	// Labels are those that the cluster has, by whichever route they were set.
	Labels map[string]string
	Shape  Shape
	Ranges []AddressRange
	// Values are merged over the template's defaults.
	Values map[string]any
	// Options are the driver's.
	Options map[string]any
	// Groups are the groups of machines that override some of the Values.
	Groups []MachineGroup
	// Selectors are the values that select a credential.
	Selectors map[Path]string
	// Unseen has a problem for each source of further values that Slipway cannot read.
	Unseen Problems
}

// MachineGroup is a group of machines with values of its own.
type MachineGroup struct {
	Name string
	// Values are the cluster's, with the group's overrides in place.
	Values map[string]any
	// Overrides has, for each path that is overridden, the place in the cluster's values that does so.
	Overrides map[Path]Path
}

// Effect is what a Plan will really do. The review shows it, and the guards judge it.
type Effect struct {
	// Approved is the current revision, and Before is that with what people have changed on the hub.
	// For a new cluster, both are the zero value.
	Approved, Before PolicyFacts
	// Written is what the plan asks for, and After is that with those changes on the hub that it leaves in place.
	Written, After PolicyFacts

	Changes []Change
	Drift   []Drift
	// Extension is set for an update that only makes the lifetime longer.
	Extension bool
	// Namespaces are those of the objects, old and new, that belong in the org's namespace.
	Namespaces []string
	// Objections are the driver's reasons to refuse the plan today.
	Objections Problems

	// Build is set for a Git target. Altered says how the repository would make something else of the plan than its objects.
	Build   GitBuild
	Altered string

	// Unknown says why the hub or Git could not be read. The fields below, and Drift, are then empty.
	Unknown string
	// Protection says why the cluster may not be deleted.
	Protection string
	Ahead      TargetAhead
}

// Drift is a field or an object that is not on the hub as the current revision wrote it.
type Drift struct {
	Ref
	// Path is empty for an object that is gone.
	Path Path `json:"path,omitempty"`
	// Found is the hub's value, in a form that holds no secret.
	Found string `json:"found,omitempty"`
	// Overwritten is set if the plan writes something else there.
	Overwritten bool `json:"overwritten,omitempty"`
}

// TargetAhead is the evidence that a hub or Git has a later state of a cluster than the database, as after a restore.
// It is the zero value while there is none.
type TargetAhead struct {
	// Revision is the hub's, if that is higher.
	Revision int `json:"revision,omitempty"`
	// UID is the main object's, if that is another than Slipway knows.
	UID string `json:"uid,omitempty"`
	// RequestID is the one in the cluster's last commit, if Slipway has no record of delivering it.
	RequestID string `json:"requestID,omitempty"`
}

// IsZero reports whether the database is up to date.
func (a TargetAhead) IsZero() bool { return a == TargetAhead{} }

// Explain says in a sentence what is ahead of a cluster's record.
func (a TargetAhead) Explain(c Cluster) string {
	switch {
	case a.UID != "":
		return fmt.Sprintf("The %s on hub %s is not the one that Slipway's database knows: it has been deleted and created again.", c.Name, c.Hub)
	case a.Revision > 0:
		return fmt.Sprintf("Hub %s has revision %d of %s, and Slipway's database ends at revision %d.", c.Hub, a.Revision, c.Name, c.Revision)
	case a.RequestID != "":
		return fmt.Sprintf("Git has a later commit of Slipway's for %s than Slipway's database knows of.", c.Name)
	}
	return ""
}

// EffectSummary is the part of an Effect that is stored with its Plan, as the review showed it.
type EffectSummary struct {
	Shape   Shape             `json:"shape,omitzero"`
	Labels  map[string]string `json:"labels,omitempty"`
	Changes []Change          `json:"changes,omitempty"`
	Ranges  []AddressRange    `json:"ranges,omitempty"`
	Drift   []Drift           `json:"drift,omitempty"`
	Build   GitBuild          `json:"build,omitzero"`
}

// Summary returns what a review shows of the effect.
func (e Effect) Summary() EffectSummary {
	return EffectSummary{
		Shape: e.After.Shape, Labels: e.After.Labels, Changes: e.Changes, Ranges: e.After.Ranges, Drift: e.Drift, Build: e.Build,
	}
}

// Destructive reports whether the effect destroys machines or data.
func (e Effect) Destructive() bool {
	return slices.ContainsFunc(e.Changes, func(c Change) bool { return c.Destructive })
}

// UnreviewedChanges lists what the effect destroys or overwrites that a review did not show.
// If there is anything, the request needs another review.
func (e Effect) UnreviewedChanges(shown EffectSummary) (unseen []string) {
	for _, change := range e.Changes {
		if change.Destructive && !slices.Contains(shown.Changes, change) {
			unseen = append(unseen, change.Text)
		}
	}
	for _, drift := range e.Drift {
		if drift.Overwritten && !slices.Contains(shown.Drift, drift) {
			unseen = append(unseen, drift.Ref.String()+" was changed on the hub, and that would be undone")
		}
	}
	if !e.Build.SameAdditions(shown.Build) {
		unseen = append(unseen, "the repository now adds other labels or annotations to the cluster")
	}
	return slices.Compact(unseen)
}

// digestParts returns the parts of a review that come from the hub or the repository.
// The digest covers them, so that an approval is bound to them too.
func (s EffectSummary) digestParts() (parts []string) {
	for _, drift := range s.Drift {
		parts = append(parts, drift.Ref.String(), string(drift.Path), drift.Found, strconv.FormatBool(drift.Overwritten))
	}
	for _, change := range s.Changes {
		if change.Destructive && len(s.Drift) > 0 {
			parts = append(parts, change.Text)
		}
	}
	return slices.Concat(parts, s.Build.Labels, s.Build.Annotations)
}
