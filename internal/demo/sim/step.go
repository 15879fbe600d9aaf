package sim

import (
	"context"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
)

// Step is a controller's access to the hub for one tick. Reads cost nothing, return copies, and
// see the step's own writes. A write is skipped if it would change nothing or its object is OptedOut.
type Step struct {
	ctx        context.Context
	simulation *Simulation
	view       *view
	builtIn    bool

	queried []query
	written map[query]*Object
	retry   bool
	fault   string
}

// Kind looks up a kind that some back end declared.
func (s *Step) Kind(group, name string) (Kind, bool) {
	kind, declared := s.simulation.kinds[schema.GroupKind{Group: group, Kind: name}]
	return kind, declared
}

// Get returns an object, or nil.
func (s *Step) Get(kind Kind, namespace, name string) *Object {
	if name == "" {
		return nil
	}
	return s.one(query{kind: kind.GroupKind(), namespace: namespace, name: name})
}

// List returns the objects of a namespace that have a label, by name.
func (s *Step) List(kind Kind, namespace, label, value string) []*Object {
	return s.find(query{kind: kind.GroupKind(), namespace: namespace, label: label, value: value})
}

func (s *Step) one(name query) *Object {
	if found := s.find(name); len(found) > 0 {
		return found[0]
	}
	return nil
}

func (s *Step) find(t query) []*Object {
	s.queried = append(s.queried, t)
	var found []*Object
	for name, object := range s.view.results[t] {
		if s.written[name] == nil {
			found = append(found, object.DeepCopy())
		}
	}
	for object := range maps.Values(s.written) {
		if slices.Contains(queriesFor(object), t) {
			found = append(found, object.DeepCopy())
		}
	}
	slices.SortFunc(found, func(a, b *Object) int { return strings.Compare(a.GetName(), b.GetName()) })
	return found
}

// Apply creates each object or, if it exists, gives it the same fields.
func (s *Step) Apply(objects ...*Object) error {
	for _, desired := range objects {
		live := s.one(byName(desired))
		if live != nil && (!s.mayWrite(live) || Deleting(live) || hasFields(live.Object, desired.Object)) {
			continue
		}
		result, err := s.simulation.resource(desired).Apply(s.ctx, desired.GetName(), desired, forced)
		if err := s.wrote(desired.DeepCopy(), result, err); err != nil {
			return err
		}
	}
	return nil
}

// Patch merges fields into an object that someone else wrote, and brings object up to date.
func (s *Step) Patch(object *Object, fields Map) error {
	if !s.mayWrite(object) || hasFields(object.Object, fields) {
		return nil
	}
	patch := (&Object{Object: fields}).DeepCopy()
	patch.SetResourceVersion(object.GetResourceVersion())
	body, err := json.Marshal(patch.Object)
	if err != nil {
		return err
	}
	options := metav1.PatchOptions{FieldManager: FieldManager}
	result, err := s.simulation.resource(object).Patch(s.ctx, object.GetName(), types.MergePatchType, body, options)
	return s.wrote(object, result, err)
}

// SetStatus replaces an object's status, and brings object up to date.
func (s *Step) SetStatus(object *Object, status Map) error {
	if !s.mayWrite(object) || reflect.DeepEqual(object.Object["status"], status) {
		return nil
	}
	object.Object["status"] = status
	options := metav1.UpdateOptions{FieldManager: FieldManager, FieldValidation: metav1.FieldValidationStrict}
	result, err := s.simulation.resource(object).UpdateStatus(s.ctx, object, options)
	return s.wrote(object, result, err)
}

// AddFinalizer adds a finalizer to an object, unless the object is already being deleted.
func (s *Step) AddFinalizer(object *Object, finalizer string) error {
	if Deleting(object) || slices.Contains(object.GetFinalizers(), finalizer) {
		return nil
	}
	return s.setFinalizers(object, append(Field[[]any](object, "metadata", "finalizers"), finalizer))
}

// RemoveFinalizer removes a finalizer from an object, so that its deletion can finish.
func (s *Step) RemoveFinalizer(object *Object, finalizer string) error {
	if !slices.Contains(object.GetFinalizers(), finalizer) {
		return nil
	}
	held := slices.Clone(Field[[]any](object, "metadata", "finalizers"))
	return s.setFinalizers(object, slices.DeleteFunc(held, func(name any) bool { return name == finalizer }))
}

func (s *Step) setFinalizers(object *Object, finalizers []any) error {
	return s.Patch(object, Map{"metadata": Map{"finalizers": finalizers}})
}

// Delete starts to delete objects. They stay in view until a later tick.
func (s *Step) Delete(objects ...*Object) error {
	for _, object := range objects {
		if !s.mayWrite(object) || Deleting(object) {
			continue
		}
		s.queried = append(s.queried, byName(object))
		err := s.simulation.resource(object).Delete(s.ctx, object.GetName(), *metav1.NewPreconditionDeleteOptions(string(object.GetUID())))
		if err != nil && !apierrors.IsNotFound(err) {
			return withObjectName(object, err)
		}
	}
	return nil
}

func (s *Step) mayWrite(object *Object) bool { return s.builtIn || !OptedOut(object) }

func (s *Step) wrote(object, result *Object, err error) error {
	if err != nil {
		return withObjectName(object, err)
	}
	result.SetManagedFields(nil)
	s.queried = append(s.queried, byName(result))
	s.written[byName(result)] = result
	*object = *result.DeepCopy()
	return nil
}

// hasFields reports whether live has every field of wanted, with the same value.
func hasFields(live, wanted any) bool {
	wantedFields, isMap := wanted.(Map)
	if !isMap {
		return reflect.DeepEqual(live, wanted)
	}
	liveFields, isMap := live.(Map)
	for key, value := range wantedFields {
		if !hasFields(liveFields[key], value) {
			return false
		}
	}
	return isMap
}
