package driver

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/version"

	"slipway.dev/slipway/internal/cluster"
)

// Lifecycle knows the life of a cluster after its creation.
type Lifecycle interface {
	// Outline describes the cluster that the input asks for. Like Render, it also gets values that fail the schema.
	Outline(in Input) Outline
	// Actions returns the quick actions that are the back end's own. Those on pools follow from the Outline.
	Actions(c RunningCluster) []Action
	// Protection says why the cluster may not be deleted and how to lift that, or returns "".
	Protection(c RunningCluster) string
}

// RunningCluster is a cluster as it was last delivered, and as it is.
type RunningCluster struct {
	Input
	// Live are its objects on the hub. There are none if Slipway sees no hub.
	Live []*Object
	// Templates are those of this driver that the org may use.
	Templates []cluster.Template
}

// Find returns the first live object of a kind, or nil.
func (c RunningCluster) Find(kind GroupKind) *Object {
	if i := slices.IndexFunc(c.Live, func(object *Object) bool { return KindOf(object) == kind }); i >= 0 {
		return c.Live[i]
	}
	return nil
}

// Action is a ready-made change. It only edits the Spec, so it is reviewed and approved like any other.
type Action struct {
	// Name is a part of addresses.
	Name  string
	Title string
	Help  string
	// Unavailable says why the action cannot be taken now.
	Unavailable string
	Edits       []Edit
	// Choices, if there are any, are what the user picks one of. The preferred one is first.
	Choices []Choice
}

// Upgrade is the Name of the action whose choices are what a cluster may move on to next.
const Upgrade = "upgrade"

// Choice is one way to take an Action. Only through a Choice can a cluster change its template.
type Choice struct {
	Value       string
	Label       string
	Unavailable string
	Template    string
	Edits       []Edit
}

// Edit writes a value or, with none, removes what is there.
type Edit struct {
	FieldRef
	Value any
}

// UpgradeAction returns the Upgrade action. ifNone says why there are no choices.
func UpgradeAction(help, ifNone string, choices []Choice) Action {
	action := Action{Name: Upgrade, Title: "Upgrade", Help: help, Choices: choices}
	if len(choices) == 0 {
		action.Unavailable = ifNone
	}
	return action
}

// Later returns those of the versions that follow the outline's and are within its reach, the newest first.
func (o Outline) Later(versions []string) []string {
	later := slices.DeleteFunc(slices.Clone(versions), func(other string) bool {
		return CompareVersions(other, o.Version) <= 0 || !o.UpgradeLimit.Covers(other)
	})
	slices.SortStableFunc(later, func(a, b string) int { return CompareVersions(b, a) })
	return slices.Compact(later)
}

// UpgradeLimit is how far one upgrade may go. The zero Reach sets no limit.
type UpgradeLimit struct {
	// Below is the first version that is too far.
	Below  string
	Reason string
}

// Covers reports whether one upgrade can get to a version.
func (r UpgradeLimit) Covers(target string) bool {
	limit, limitErr := version.ParseGeneric(r.Below)
	parsed, err := version.ParseGeneric(target)
	return limitErr != nil || err != nil || parsed.LessThan(limit)
}

// CompareVersions orders semantic versions. Text that is none compares as equal.
func CompareVersions(a, b string) int {
	parsed, err := version.ParseSemantic(a)
	if err != nil {
		return 0
	}
	order, _ := parsed.Compare(b)
	return order
}
