package driver

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"

	"slipway.dev/slipway/internal/cluster"
)

// Lifecycle is the part of a Driver that says how a cluster can be scaled, upgraded and deleted after its creation.
type Lifecycle interface {
	// Outline describes the cluster that the input asks for. Like Render, it also gets values that fail the schema.
	Outline(in Input) Outline
	// Changeable returns the table of what may change once a cluster has been built.
	Changeable() ChangeTable
	// Actions returns the back end's own quick actions, such as an upgrade. Slipway derives those on pools from the Outline.
	Actions(c RunningCluster) []Action
	// Protection says why the cluster may not be deleted and how to lift that, or returns "".
	Protection(c RunningCluster) string
}

// RunningCluster is an existing cluster: the request that was last delivered for it, and its live objects on the hub.
type RunningCluster struct {
	Input
	// Live are its objects on the hub. There are none if Slipway sees no hub.
	Live []*Object
	// Templates are those of this driver that the org may use.
	Templates []cluster.Template
}

// Action is a quick action: a ready-made change to a cluster, such as an upgrade. It only edits the Spec, so it needs approval like
// any other change.
type Action struct {
	// Name identifies the action in URLs.
	Name  string
	Title string
	Help  string
	// Unavailable says why the action cannot be taken now.
	Unavailable string
	Edits       []Edit
	// Choices, if there are any, are what the user picks one of. The preferred one is first.
	Choices []Choice
}

// Upgrade is the Name of the action that moves a cluster to a later version.
const Upgrade = "upgrade"

// Choice is one option of an Action, such as one version to upgrade to. Only through a Choice can a cluster change its template.
type Choice struct {
	Value       string
	Label       string
	Unavailable string
	Template    string
	Edits       []Edit
}

// Edit sets one field of a cluster's values or options. A nil Value removes the field.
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
			choices = append(choices, Choice{Value: target, Edits: []Edit{{FieldRef: ValueField(at), Value: target}}})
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

// UpgradeLimit is how far ahead a cluster's version may move in one upgrade. The zero value sets no limit.
type UpgradeLimit struct {
	// Below is the first version that is too far.
	Below  string
	Reason string
}

// Covers reports whether one upgrade can reach a version. Where either version cannot be read, it sets no limit.
func (l UpgradeLimit) Covers(target string) bool {
	limit, err := version.ParseGeneric(l.Below)
	if err != nil {
		return true
	}
	parsed, err := version.ParseGeneric(target)
	if err != nil {
		return true
	}
	return parsed.LessThan(limit)
}

// CompareVersions returns -1, 0 or 1 as the semantic version a is older than, equal to or newer than b. It returns 0 if either cannot
// be read.
func CompareVersions(a, b string) int {
	parsed, err := version.ParseSemantic(a)
	if err != nil {
		return 0
	}
	order, _ := parsed.Compare(b)
	return order
}
