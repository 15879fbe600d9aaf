package sim

import (
	"cmp"
	"crypto/sha256"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/rand"

	"slipway.dev/slipway/internal/driver"
)

// Field returns a field of an object. The CRDs check nothing, so a field that is
// missing or of another type reads as the zero value, as does any field of nil.
func Field[T any](object *Object, path ...string) T {
	return driver.Field[T](cmp.Or(object, &Object{}).Object, path...)
}

// Text returns a string field of an object, or "".
func Text(object *Object, path ...string) string { return Field[string](object, path...) }

// Items returns the maps in a list field, wrapped so that Field can read them.
func Items(object *Object, path ...string) []*Object {
	var items []*Object
	for _, item := range Field[[]any](object, path...) {
		if fields, ok := item.(Map); ok {
			items = append(items, &Object{Object: fields})
		}
	}
	return items
}

// Deleting reports whether the object is waiting for its finalizers.
func Deleting(object *Object) bool { return object.GetDeletionTimestamp() != nil }

// Own sets an owner reference that makes owner the controller of object, and returns object.
func Own(owner, object *Object) *Object {
	object.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(owner, owner.GroupVersionKind())})
	return object
}

// GeneratedName looks like a name that the API server generated from prefix. It is
// always the same for one owner and role, so a step that is repeated makes nothing twice.
func GeneratedName(prefix string, owner *Object, role string) string {
	const longestPrefix, suffixLength = 58, 5
	sum := sha256.Sum256([]byte(string(owner.GetUID()) + role))
	suffix := make([]rune, suffixLength)
	for i := range suffix {
		suffix[i] = rune(sum[i] >> 1)
	}
	return prefix[:min(len(prefix), longestPrefix)] + rand.SafeEncodeString(string(suffix))
}

// Condition is a condition in Kubernetes' standard form.
type Condition struct{ Type, Status, Reason, Message string }

// True returns a condition whose status is True.
func True(conditionType, reason, message string) Condition {
	return Condition{conditionType, "True", reason, message}
}

// False returns a condition whose status is False.
func False(conditionType, reason, message string) Condition {
	return Condition{conditionType, "False", reason, message}
}

// Unknown returns a condition whose status is Unknown.
func Unknown(conditionType, reason, message string) Condition {
	return Condition{conditionType, "Unknown", reason, message}
}

// Holds reports whether the condition's status is True.
func (c Condition) Holds() bool { return c.Status == "True" }

// ConditionOf returns one of an object's conditions, or the zero value.
func ConditionOf(object *Object, conditionType string) Condition {
	for _, item := range Items(object, "status", "conditions") {
		if Text(item, "type") == conditionType {
			return Condition{conditionType, Text(item, "status"), Text(item, "reason"), Text(item, "message")}
		}
	}
	return Condition{}
}

// Conditions returns the list to write to an object's status.conditions, with transition times and the object's generation.
func Conditions(object *Object, conditions ...Condition) []any {
	list := make([]any, len(conditions))
	for i, c := range conditions {
		list[i] = Map{
			"type": c.Type, "status": c.Status, "reason": c.Reason, "message": c.Message,
			"lastTransitionTime": Since(object, c.Type, c.Status), "observedGeneration": object.GetGeneration(),
		}
	}
	return list
}

// Since returns the lastTransitionTime to write for a condition: the object's present one if the status is unchanged, or else now.
func Since(object *Object, conditionType, status string) string {
	for _, old := range Items(object, "status", "conditions") {
		if Text(old, "type") == conditionType && Text(old, "status") == status {
			return Text(old, "lastTransitionTime")
		}
	}
	return time.Now().UTC().Format(time.RFC3339)
}
