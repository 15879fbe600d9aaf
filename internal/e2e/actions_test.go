package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/e2e/rig"
	"slipway.dev/slipway/internal/plan"
	"slipway.dev/slipway/internal/values"
)

// awaitAction waits until a cluster offers a quick action.
func (u user) awaitAction(name, action string) (offered plan.Action) {
	u.t.Helper()
	var list apitypes.List[plan.Action]
	eventually(u.t, &list, func() bool {
		list = decode[apitypes.List[plan.Action]](u.get("/clusters/" + name + "/actions").expect(http.StatusOK))
		i := slices.IndexFunc(list.Items, func(a plan.Action) bool { return a.Name == action && a.Unavailable == "" })
		if i >= 0 {
			offered = list.Items[i]
		}
		return i >= 0
	})
	return offered
}

func (u user) tryAction(name, action string, answers fields) response {
	u.t.Helper()
	return u.post("/clusters/"+name+"/actions/"+action, fields{"answers": values.Merge(answers)})
}

// act takes a quick action as soon as it is offered.
func (u user) act(name, action string, answers fields) apitypes.Request {
	u.t.Helper()
	u.awaitAction(name, action)
	return decode[apitypes.Request](u.tryAction(name, action, answers).expect(http.StatusCreated))
}

// rewrite is an update that replaces a part of today's values.
func (u user) rewrite(name, old, text string) fields {
	u.t.Helper()
	c := u.cluster(name)
	if !strings.Contains(c.Values, old) {
		u.t.Fatalf("%q is not in:\n%s", old, c.Values)
	}
	return fields{"kind": "update", "cluster": name, "baseRevision": c.Revision, "values": strings.Replace(c.Values, old, text, 1)}
}

func (u user) deletion(name string) fields {
	return fields{"kind": "delete", "cluster": name, "baseRevision": u.cluster(name).Revision}
}

// summaryOf writes a request's changes on one line, with a "!" before each that is destructive.
func summaryOf(r apitypes.Request) string {
	var lines []string
	for _, change := range r.Changes {
		lines = append(lines, map[bool]string{true: "!"}[change.Destructive]+change.Text)
	}
	return strings.Join(lines, "; ")
}

// onHub is an object that a test watches, and writes to as its controller would.
type onHub struct {
	t      *testing.T
	hub    *rig.RealHub
	object *unstructured.Unstructured
}

func (s *site) object(apiVersion, kind, namespace, name string) onHub {
	return onHub{s.t, s.hub, rig.Objects(s.t, fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: %s, namespace: %q}}", apiVersion, kind, name, namespace))[0]}
}

// live returns nil if there is no such object.
func (o onHub) live() *unstructured.Unstructured {
	o.t.Helper()
	live, err := o.hub.Resource(o.t, o.object).Get(o.t.Context(), o.object.GetName(), metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil
	}
	must(o.t, err)
	return live
}

func (o onHub) patch(text string, subresource ...string) {
	o.t.Helper()
	patch, err := yaml.YAMLToJSON([]byte(text))
	must(o.t, err)
	_, err = o.hub.Resource(o.t, o.object).Patch(o.t.Context(), o.object.GetName(), types.MergePatchType, patch, metav1.PatchOptions{FieldManager: "controller"}, subresource...)
	must(o.t, err)
}

func (o onHub) hold()    { o.patch("metadata: {finalizers: [example.com/controller]}") }
func (o onHub) release() { o.patch("metadata: {finalizers: null}") }

// field returns a value as text, or "<nil>".
func (o onHub) field(path cluster.Path) string {
	o.t.Helper()
	live := o.live()
	if live == nil {
		o.t.Fatalf("%s %s is not on the hub", o.object.GetKind(), o.object.GetName())
	}
	value, _ := values.Get(live.Object, path)
	return fmt.Sprint(value)
}

func (o onHub) expect(path cluster.Path, want string) {
	o.t.Helper()
	equal(o.t, o.object.GetKind()+" "+string(path), o.field(path), want)
}

func (o onHub) expectUntouched() {
	o.t.Helper()
	o.expect("metadata.deletionTimestamp", "<nil>")
}

func (o onHub) awaitDeleting() {
	o.t.Helper()
	eventually(o.t, o.object, func() bool { return o.field("metadata.deletionTimestamp") != "<nil>" })
}

// finalize does the part of the namespace controller, which the hub lacks.
func (o onHub) finalize() {
	o.t.Helper()
	o.awaitDeleting()
	live := o.live()
	unstructured.RemoveNestedField(live.Object, "spec", "finalizers")
	_, err := o.hub.Resource(o.t, live).Update(o.t.Context(), live, metav1.UpdateOptions{}, "finalize")
	must(o.t, err)
}
