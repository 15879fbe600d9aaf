package driver

import (
	"slices"
	"strings"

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

// UpgradeChoices returns a Choice for each of the versions that one upgrade can reach, the newest first. Each sets the value at a path.
func (o Outline) UpgradeChoices(versions []string, at cluster.Path) (choices []Choice) {
	for _, target := range slices.Compact(NewestFirst(versions)) {
		if CompareVersions(target, o.Version) > 0 && o.UpgradeLimit.Covers(target) {
			choices = append(choices, Choice{Value: target, Edits: []Edit{{FieldRef: Value(at), Value: target}}})
		}
	}
	return choices
}

// NewestFirst returns semantic versions in descending order. Text that is not such a version is left out.
func NewestFirst(versions []string) []string {
	sorted := slices.DeleteFunc(slices.Clone(versions), func(text string) bool { return ParseVersion(text) == nil })
	slices.SortStableFunc(sorted, func(a, b string) int { return CompareVersions(b, a) })
	return sorted
}

// ParseVersion reads a semantic version, with or without a leading v. It returns nil for any other text.
func ParseVersion(text string) *version.Version {
	parsed, _ := version.ParseSemantic(text) // It returns nil with an error.
	if text != strings.TrimSpace(text) {
		return nil
	}
	return parsed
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
