package driver

import (
	"slices"
	"time"

	"slipway.dev/slipway/internal/cluster"
)

// Polarity says what it means when a condition is True.
type Polarity uint8

// A condition that no table lists is GoodWhenTrue, as is the custom in Kubernetes.
const (
	GoodWhenTrue Polarity = iota
	BadWhenTrue
	// BusyWhenTrue is for an activity, such as scaling up, whose condition is False while nothing is under way.
	BusyWhenTrue
	// Informative conditions are neither good nor bad.
	Informative
)

// Polarities maps a condition type, such as "ScalingUp", to what its being True means.
type Polarities map[string]Polarity

// Tone says whether a condition's status is good, bad, busy or neutral. The status Unknown is always neutral.
func (p Polarity) Tone(status string) cluster.Tone {
	switch {
	case p == GoodWhenTrue && status == "True", p == BadWhenTrue && status == "False":
		return cluster.Good
	case p == GoodWhenTrue && status == "False", p == BadWhenTrue && status == "True":
		return cluster.Bad
	case p == BusyWhenTrue && status == "True":
		return cluster.Busy
	default:
		return cluster.Neutral
	}
}

// Condition is one entry of an object's status.conditions, with the fields that only drivers need.
type Condition struct {
	cluster.Condition
	// Severity is Error, Warning or Info in Cluster API's older conditions.
	Severity string
	// Stale is true when the condition was set for an earlier generation of its object.
	Stale bool
}

// True reports whether the condition's status is True.
func (c Condition) True() bool { return c.Status == "True" }

// False reports whether the condition's status is False, rather than True, Unknown or missing.
func (c Condition) False() bool { return c.Status == "False" }

// Conditions are the status conditions of one Kubernetes object.
type Conditions []Condition

// ReadConditions reads an object's conditions from the list under nested keys, usually "status", "conditions".
func ReadConditions(object *Object, polarities Polarities, keys ...string) Conditions {
	var conditions Conditions
	for _, item := range Items[map[string]any](object.Object, keys...) {
		text := func(key string) string { return Field[string](item, key) }
		if text("type") == "" {
			continue
		}
		since, _ := time.Parse(time.RFC3339, text("lastTransitionTime"))
		conditions = append(conditions, Condition{
			Condition: cluster.Condition{
				Type: text("type"), Status: text("status"), Reason: text("reason"), Message: text("message"),
				Tone: polarities[text("type")].Tone(text("status")), Since: since,
			},
			Severity: text("severity"),
			Stale:    isStale(item, object),
		})
	}
	return conditions
}

// Get returns the condition of the first of the given types that the object has, or the zero Condition.
func (cs Conditions) Get(types ...string) Condition {
	for _, name := range types {
		if i := slices.IndexFunc(cs, func(c Condition) bool { return c.Type == name }); i >= 0 {
			return cs[i]
		}
	}
	return Condition{}
}

// ForTimeline returns the conditions without the fields that only drivers need.
func (cs Conditions) ForTimeline() []cluster.Condition {
	plain := make([]cluster.Condition, len(cs))
	for i, c := range cs {
		plain[i] = c.Condition
	}
	return plain
}

// IsStatusStale reports whether an object's status says that it describes an earlier generation.
func IsStatusStale(object *Object) bool {
	return isStale(Field[map[string]any](object.Object, "status"), object)
}

func isStale(status map[string]any, object *Object) bool {
	observed := Field[int64](status, "observedGeneration")
	return observed != 0 && observed < object.GetGeneration()
}
