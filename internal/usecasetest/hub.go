package usecasetest

import (
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"slipway.dev/slipway/internal/catalog"
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/demo/sim"
	simcapi "slipway.dev/slipway/internal/demo/sim/capi"
	simgiantswarm "slipway.dev/slipway/internal/demo/sim/giantswarm"
	simhive "slipway.dev/slipway/internal/demo/sim/hive"
	simk0rdent "slipway.dev/slipway/internal/demo/sim/k0rdent"
	simrosa "slipway.dev/slipway/internal/demo/sim/rosa"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/capi"
	"slipway.dev/slipway/internal/driver/giantswarm"
	"slipway.dev/slipway/internal/driver/hive"
	"slipway.dev/slipway/internal/driver/k0rdent"
	"slipway.dev/slipway/internal/driver/rosa"
	"slipway.dev/slipway/internal/gitops"
	"slipway.dev/slipway/internal/hub/hubtest"
	"slipway.dev/slipway/internal/values"
	"slipway.dev/slipway/schemas"
)

var allDrivers = driver.NewSet(capi.Driver{}, giantswarm.Driver{}, hive.Driver{}, k0rdent.Driver{}, rosa.Driver{})

// simulations give the hub the kinds and objects that the demo's has. Their controllers do not run.
var simulations = map[string]func(sim.Site) (sim.Backend, error){
	"capi": simcapi.New, "giantswarm": simgiantswarm.New, "hive": simhive.New, "k0rdent": simk0rdent.New, "rosa": simrosa.New,
}

var builtIn = sync.OnceValues(func() (*catalog.Catalog, error) { return catalog.New(allDrivers, schemas.FS, nil) })

func (p *Portal) installBackEnds(drivers []string) {
	templates, err := builtIn()
	p.must(err)
	kinds := []sim.Kind{simcapi.Cluster, simcapi.MachinePool}
	seeds := []*sim.Object{sim.Namespace.New("", Namespace, nil), sim.Namespace.New("", "org-globex", nil)}
	for _, name := range drivers {
		site := sim.Site{Namespaces: []string{Namespace, "org-globex"}}
		for _, template := range templates.All() {
			if template.Driver == name {
				site.Templates = append(site.Templates, sim.Template{Template: template, Folder: templates.Folder(template.Name)})
			}
		}
		backEnd, err := simulations[name](site)
		p.must(err)
		kinds, seeds = append(kinds, backEnd.Kinds...), append(seeds, backEnd.Seeds...)
		if backEnd.Configure != nil {
			backEnd.Configure(&p.file)
		}
	}
	var served []schema.GroupVersionKind
	for _, kind := range kinds {
		served = append(served, kind.GroupKind().WithVersion(kind.Version))
		if kind.Name == "ClusterDeployment" && strings.HasPrefix(kind.Group, "k0rdent") {
			served = append(served, kind.GroupKind().WithVersion("v1alpha1"))
		}
	}
	for _, kind := range gitops.Kinds {
		served = append(served, kind.WithVersion("v1"))
	}
	p.Hub = hubtest.New(p.t, served...)
	for _, seed := range seeds {
		for _, condition := range append(sim.Items(seed, "status", "conditions"), &sim.Object{Object: sim.Field[sim.Map](seed, "status")}) {
			if _, has := condition.Object["observedGeneration"]; has {
				condition.Object["observedGeneration"] = int64(1)
			}
		}
		p.Hub.Apply("operator", values.Marshal(seed.Object))
	}
}

// Ref returns the object of a kind that a cluster's current revision has. With no kind, it returns the main object.
func (p *Portal) Ref(name, kind string) cluster.Ref {
	p.t.Helper()
	objects := p.Revision(name).Plan.Objects
	at := slices.IndexFunc(objects, func(o cluster.Object) bool { return o.Kind == kind || kind == "" && o.Main })
	if at < 0 {
		p.t.Fatalf("%s has no %s", name, kind)
	}
	return objects[at].Ref
}

// Live returns what the hub has at a path of an object, or nil.
func (p *Portal) Live(ref cluster.Ref, path cluster.Path) any {
	object := p.Hub.Get(ref)
	if object == nil {
		return nil
	}
	value, _ := values.Get(object.Object, path)
	return value
}

// EditOnHub sets a field as a person with kubectl would. The maps and lists on the way must be there.
func (p *Portal) EditOnHub(ref cluster.Ref, path cluster.Path, value any) {
	p.t.Helper()
	steps := path.Segments()
	last := len(steps) - 1
	p.Hub.Edit("kubectl-edit", ref, func(object *unstructured.Unstructured) {
		parent, _ := values.Get(object.Object, cluster.Path("").Join(steps[:last]...))
		parent.(map[string]any)[steps[last].Key] = value
	})
	p.Tick()
}

// MarkReady reports a Cluster API cluster as available, as its controller would.
func (p *Portal) MarkReady(ref cluster.Ref) {
	p.Hub.Edit("manager", ref, func(object *unstructured.Unstructured) {
		generation := object.GetGeneration()
		available := map[string]any{"type": "Available", "status": "True", "reason": "Available", "observedGeneration": generation}
		object.Object["status"] = map[string]any{"observedGeneration": generation, "conditions": []any{available}}
	})
	p.Tick()
}

// SetCondition gives an object one more condition, or a new state of one, as its controller would.
func (p *Portal) SetCondition(ref cluster.Ref, name, status, reason, message string) {
	p.Hub.Edit("manager", ref, func(object *unstructured.Unstructured) {
		conditions := slices.DeleteFunc(driver.Field[[]any](object.Object, "status", "conditions"), func(condition any) bool {
			return condition.(map[string]any)["type"] == name
		})
		generation := object.GetGeneration()
		added := map[string]any{"type": name, "status": status, "reason": reason, "message": message, "observedGeneration": generation}
		object.Object["status"] = map[string]any{"observedGeneration": generation, "conditions": append(conditions, added)}
	})
	p.Tick()
}
