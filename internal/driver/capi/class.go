package capi

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/clusterapi"
	"slipway.dev/slipway/internal/driver/jsonedit"
)

// The two lists under workers.
const (
	deployments = "machineDeployments"
	pools       = "machinePools"
)

var workerLists = []string{deployments, pools}

// class is what rendering needs of a ClusterClass. A loaded template keeps it as its Settings.
type class struct {
	// Versions, if any, are the only ones that the class admits.
	Versions []string `json:"versions,omitempty"`
	// Offered versions are only suggestions.
	Offered      []string                  `json:"offered,omitempty"`
	ControlPlane controlPlaneClass         `json:"controlPlane"`
	Workers      map[string][]machineClass `json:"workers,omitempty"`
	Variables    []variable                `json:"variables,omitempty"`
	MachineTypes machineTypes              `json:"machineTypes,omitzero"`
	Unresolved   *unresolved               `json:"untailored,omitempty"`
	// ExternalVariables means that a runtime extension defines further variables, which only the hub knows.
	ExternalVariables bool `json:"externalVariables,omitempty"`
}

type machineClass struct {
	Name        string `json:"name,omitempty"`
	HealthCheck bool   `json:"healthCheck,omitempty"`
	Autoscaled  bool   `json:"autoscaled,omitempty"`
	// Min and Max are the autoscaler's bounds.
	Min int `json:"min,omitempty"`
	Max int `json:"max,omitempty"`
}

type controlPlaneClass struct {
	machineClass
	// Machines is false for a control plane that a cloud runs.
	Machines    bool `json:"machines,omitempty"`
	StackedEtcd bool `json:"stackedEtcd,omitempty"`
}

type variable struct {
	Name string `json:"name"`
	// Required means that the user must give a value: the class asks for one and has no default.
	Required bool `json:"required,omitempty"`
	// Prominent is true for a required variable that has a default, such as a region. The form shows it on its first page.
	Prominent bool `json:"-"`
	// Schema is in the dialect of CRDs, as the class has it.
	Schema json.RawMessage `json:"schema"`
}

// readClass reads a ClusterClass of either version. The templates may hold its control plane's.
func readClass(object *driver.Object, templates []*driver.Object) class {
	spec := driver.Field[map[string]any](object.Object, "spec")
	controlPlane := driver.Field[map[string]any](spec, "controlPlane")
	c := class{
		Versions: driver.Items[string](spec, "kubernetesVersions"),
		ControlPlane: controlPlaneClass{
			machineClass: readMachineClass(controlPlane),
			Machines:     controlPlane["machineInfrastructure"] != nil,
			StackedEtcd:  hasStackedEtcd(spec, templates),
		},
		Workers:           map[string][]machineClass{},
		ExternalVariables: hasUnlistedVariables(object),
	}
	for _, list := range workerLists {
		for _, worker := range driver.Items[map[string]any](spec, "workers", list) {
			c.Workers[list] = append(c.Workers[list], readMachineClass(worker))
		}
	}
	for _, definition := range definitions(object) {
		schema := driver.Field[map[string]any](definition, "schema", "openAPIV3Schema")
		c.Variables = append(c.Variables, variable{
			Name:      driver.Field[string](definition, "name"),
			Required:  definition["required"] == true && schema["default"] == nil,
			Prominent: definition["required"] == true && schema["default"] != nil && schema["default"] != "",
			Schema:    jsonedit.Encode(schema),
		})
	}
	return c
}

// definitions returns the variables in the shape of spec.variables. The webhook goes by
// the status, which also has those that runtime extensions define; a file has only the spec.
func definitions(object *driver.Object) []map[string]any {
	inline := driver.Items[map[string]any](object.Object, "spec", "variables")
	var all []map[string]any
	for _, entry := range driver.Items[map[string]any](object.Object, "status", "variables") {
		if found := driver.Items[map[string]any](entry, "definitions"); len(found) > 0 {
			all = append(all, map[string]any{"name": entry["name"], "required": found[0]["required"], "schema": found[0]["schema"]})
		}
	}
	if len(all) == 0 {
		return inline
	}
	// The status is sorted by name, while the spec has the author's order.
	rank := func(definition map[string]any) int {
		if i := slices.IndexFunc(inline, func(other map[string]any) bool { return other["name"] == definition["name"] }); i >= 0 {
			return i
		}
		return len(inline)
	}
	slices.SortStableFunc(all, func(a, b map[string]any) int { return cmp.Compare(rank(a), rank(b)) })
	return all
}

// hasUnlistedVariables reports whether a class asks a runtime extension for variables, and has no status that lists them.
func hasUnlistedVariables(object *driver.Object) bool {
	discovers := func(patch map[string]any) bool {
		return driver.Field[string](patch, "external", "discoverVariablesExtension") != ""
	}
	listed := len(driver.Field[[]any](object.Object, "status", "variables")) > 0
	return !listed && slices.ContainsFunc(driver.Items[map[string]any](object.Object, "spec", "patches"), discovers)
}

func (c class) variableNames() (names []string) {
	for _, v := range c.Variables {
		names = append(names, v.Name)
	}
	return names
}

// isExternal reports whether a variable may be one that a runtime extension defines.
func (c class) isExternal(name string) bool {
	return c.ExternalVariables && !slices.Contains(c.variableNames(), name)
}

func readMachineClass(data map[string]any) machineClass {
	template := driver.Field[map[string]any](data, "template")
	bound := func(key string) int {
		size, _ := strconv.Atoi(cmp.Or(annotation(data, key), annotation(template, key)))
		return size
	}
	return machineClass{
		Name:        driver.Field[string](data, "class"),
		HealthCheck: data["healthCheck"] != nil || data["machineHealthCheck"] != nil,
		Autoscaled:  autoscaled(data) || autoscaled(template),
		Min:         bound(clusterapi.AutoscalerMin),
		Max:         bound(clusterapi.AutoscalerMax),
	}
}

func annotation(workers map[string]any, key string) string {
	return driver.Field[string](workers, "metadata", "annotations", key)
}

func autoscaled(workers map[string]any) bool {
	annotations := driver.Field[map[string]any](workers, "metadata", "annotations")
	return annotations[clusterapi.AutoscalerMin] != nil || annotations[clusterapi.AutoscalerMax] != nil
}

var externalEtcd = []string{"spec", "template", "spec", "kubeadmConfigSpec", "clusterConfiguration", "etcd", "external"}

func hasStackedEtcd(spec map[string]any, templates []*driver.Object) bool {
	ref := driver.Field[map[string]any](spec, "controlPlane", "templateRef")
	if ref == nil {
		ref = driver.Field[map[string]any](spec, "controlPlane", "ref")
	}
	external := slices.ContainsFunc(templates, func(template *driver.Object) bool {
		return template.GetName() == ref["name"] && driver.Field[any](template.Object, externalEtcd...) != nil
	})
	patchedToExternal := strings.Contains(string(jsonedit.Encode(spec["patches"])), "/etcd/external")
	return ref["kind"] == kubeadmTemplateKind.Kind && !external && !patchedToExternal
}

// keepEtcdKind drops a control plane template's scripts and files, which can be large.
func keepEtcdKind(template *driver.Object) {
	external := driver.Field[any](template.Object, externalEtcd...) != nil
	delete(template.Object, "spec")
	if external {
		_ = unstructured.SetNestedField(template.Object, map[string]any{}, externalEtcd...)
	}
}

func classOf(t cluster.Template) (class, error) { return driver.DecodeSettings[class](t.Settings) }

func (c class) worker(list, name string) (machineClass, bool) {
	i := slices.IndexFunc(c.Workers[list], func(worker machineClass) bool { return worker.Name == name })
	if i < 0 {
		return machineClass{}, false
	}
	return c.Workers[list][i], true
}
