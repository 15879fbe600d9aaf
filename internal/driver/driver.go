// Package driver says what Slipway needs to know about a back end.
// Drivers are pure: they do no I/O, and never change the objects that they are handed.
package driver

import (
	"encoding/json"
	"io/fs"
	"maps"
	"reflect"
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/values"
)

// Driver is all that Slipway needs from one back end, such as Cluster API or Hive, to order, watch and change its clusters.
type Driver interface {
	Info() Info
	TemplateLoader
	Renderer
	Observer
	Lifecycle
	Inspector
}

// Info is a driver's name, and the kinds of object that it reads and writes on a hub.
type Info struct {
	// Name is the driver's name in template.yaml and in the config file.
	Name  string
	Title string
	// Requires is the kind that a hub must serve before any of Reads is watched.
	Requires GroupKind
	Reads    []WatchedKind
	// Writes holds every kind that Render may return.
	Writes []WrittenKind
	// Admission is what the back end's webhooks ask of a writer, beside the right to write.
	Admission []RBACRight
	// NeedsCredential is true when no cluster can be made without one.
	NeedsCredential bool
	// SendsValuesAsText is true when Helm on the hub may read the text of Spec.Values. Text that it would misread is then refused.
	SendsValuesAsText bool
	// SettingsInSecrets names the keys of a pasted Secret that Import reads settings from, such as an install config.
	SettingsInSecrets []string
	// OrgSettings and CredentialSettings are the structs that the config file's settings for this driver must fit. Nil takes none.
	OrgSettings, CredentialSettings reflect.Type
}

// WatchedKind is a kind of object that Slipway watches on hubs for a driver.
type WatchedKind struct {
	// A Kind of AnyKind means every kind of the group that has a status.
	GroupKind
	// Catalog is true for a kind that goes into the Snapshot, such as ClusterClass. Other kinds are parts of clusters, and go to the
	// Observer.
	Catalog bool
	// Trim, if set, removes in place what the driver does not use, before the object is cached.
	// An object that it leaves empty is ignored.
	Trim func(*Object)
}

// AnyKind as the Kind of a WatchedKind stands for every kind of the API group.
const AnyKind = "*"

// TemplateLoader is the part of a Driver that makes templates, from folders and from a hub's objects.
type TemplateLoader interface {
	// Load completes a template from its folder. t already has the content of template.yaml, values.schema.json and values.yaml, and the
	// Upstream of a packaged chart.
	Load(t cluster.Template, folder fs.FS) (cluster.Template, error)
	// Discover returns the templates on the hub that the org may use. The catalog names each after its Upstream.
	Discover(env Env) []cluster.Template
	// ResolveTemplate adapts a template to an org and a hub, such as by listing the hub's versions in its schema.
	// It is also given stored templates that it resolved earlier, and must return what it would for the original.
	// So it keeps whatever it replaces under the key "untailored" of the template's Settings.
	ResolveTemplate(t cluster.Template, env Env) cluster.Template
}

// Renderer is the part of a Driver that turns a cluster's Spec into Kubernetes objects, and pasted objects back into a Spec.
type Renderer interface {
	// Import finds clusters in pasted documents, and lists as notices every object and field that
	// it leaves out. It returns nothing at all for documents that it does not know, such as plain values.
	Import(t cluster.Template, documents []*values.Document) ([]ImportedCluster, cluster.Problems)
	// ManagedValues returns the values that follow from the Spec, such as the cluster's name.
	// They replace what the user wrote, and the form does not ask for them.
	ManagedValues(t cluster.Template, spec cluster.Spec, env Env) []ManagedValue
	// Render builds the objects, in the order to apply them, and checks what the hub would refuse.
	// It also runs on values that fail the schema, so that all problems show at once.
	Render(in Input) ([]RenderedObject, cluster.Problems)
	// Locate maps a field that the hub complains about, such as "spec.topology.version",
	// in one of the rendered objects to its place in the values.
	Locate(object *Object, field string) (cluster.Path, bool)
}

// DependencyLister is a driver whose back end looks up some of a cluster's objects while it admits another.
type DependencyLister interface {
	// Needs names the objects without which the hub refuses this one. A dry run cannot create them.
	Needs(object *Object) []cluster.Ref
}

// Observer is the part of a Driver that reads a cluster's status from its objects on the hub.
type Observer interface {
	// Parents returns the objects that this one belongs to. Slipway follows them to find the cluster of an object that it did not write.
	Parents(object *Object) []cluster.Ref
	// Conditions returns an object's conditions, each with its Tone.
	Conditions(object *Object) []cluster.Condition
	// Assess works out a cluster's phase, summary and version from its main object and all its other live objects.
	Assess(main *Object, others []*Object) cluster.Health
}

// CredentialFilter is a Driver that can tell from the hub which credentials will work.
type CredentialFilter interface {
	// Usable returns those of env.Credentials that suit the template. Render says what is wrong with the others.
	Usable(t cluster.Template, env Env) []Credential
}

// Env is what a driver is told of the org that orders a cluster, and of the hub that will build it.
type Env struct {
	Org       string
	Namespace string
	// TemplateNamespaces are the namespaces, beside its own, whose templates the org may use.
	TemplateNamespaces []string
	// Credentials are the org's credentials for this driver.
	Credentials []Credential
	// Settings is the org's configuration for this driver.
	Settings json.RawMessage
	Hub      HubSnapshot
}

// Credential names a cloud account or Secret on the hub that an org may use. It never holds the secret itself.
type Credential struct {
	Name        string
	Description string
	// Allows lists the further names, beside Name, that a request may put in the values that the template marks as credentials.
	Allows []string
	// Settings is the credential's configuration for this driver, as the config file has it.
	Settings json.RawMessage
}

// Input is one request as a driver renders it: the Spec with its template, org, hub and parsed values.
type Input struct {
	Env
	Template cluster.Template
	// Spec.Values already holds the org's presets and the driver's ManagedValues, and no secrets.
	Spec cluster.Spec
	// Credential is the zero value when none was chosen.
	Credential Credential
	// Overrides is Spec.Values, parsed with the types that the schema gives.
	Overrides map[string]any
	// Merged is the template's defaults, overridden by the hub's values and then by Overrides.
	Merged  map[string]any
	Options map[string]any
	// Offline is true in `slipway render`, which has no config to say what the org may use.
	Offline bool
}

// RenderedObject is a Kubernetes object that a driver built for a cluster. The planner adds Slipway's own labels to it.
type RenderedObject struct {
	*Object
	// The fields below are explained at cluster.Object.
	Main     bool
	AddOn    bool
	Shared   bool
	HubWide  bool
	Teardown int
	Wave     int
}

// ImportedCluster is a cluster that was found in pasted input.
type ImportedCluster struct {
	// Spec holds as much as the input says, which is never the target. Its Template is set only
	// for a cluster that the given template cannot make, and names a built-in one that can.
	Spec cluster.Spec
	// Upstream is the class or chart that the input names.
	Upstream cluster.TemplateSource
	// Locate gives the file and line of the input that a value came from. It may be nil.
	Locate func(cluster.Path) (source string, line int)
	// Problems are those of this cluster alone.
	Problems cluster.Problems
}

// ManagedValue is a value that the driver fills in for the user, such as the cluster's name in a chart's values.
type ManagedValue struct {
	Path  cluster.Path
	Value any
	// Initial makes the value a mere default: it is written only if the user gave none, and the user may change it.
	Initial bool
}

// Set holds the drivers that Slipway was built with, by name.
type Set map[string]Driver

// NewSet indexes drivers by their names.
func NewSet(drivers ...Driver) Set {
	set := Set{}
	for _, d := range drivers {
		set[d.Info().Name] = d
	}
	return set
}

// Defaults is embedded in a driver to supply the methods that its back end has no use for.
type Defaults struct{}

// Discover finds no templates on the hub.
func (Defaults) Discover(Env) []cluster.Template { return nil }

// Protection finds nothing that forbids deleting the cluster.
func (Defaults) Protection(RunningCluster) string { return "" }

// Parts names no further objects: the main object alone describes the cluster.
func (Defaults) Parts(*Object, []cluster.Ref) []cluster.Ref { return nil }

// ControllerFields returns no fields: controllers leave the rendered ones alone.
func (Defaults) ControllerFields(*Object) []cluster.Path { return nil }

// ChangeChecker is a driver with rules of its own about how an existing cluster may change.
// Slipway checks them itself because, with a Git target, no hub may be there to refuse the change.
type ChangeChecker interface {
	// CheckChange returns what is wrong with updating a cluster from its current revision to the next.
	CheckChange(current, next Input) cluster.Problems
}

// WrittenKind is a kind of object that a driver may create on a hub.
type WrittenKind struct {
	GroupKind
	// Anywhere is set for a kind that is cluster-scoped, or that goes into a namespace made for the cluster.
	// The others stay in the org's namespace.
	Anywhere bool
}

// RBACRight is a verb that RBAC allows on a resource, or on a subresource such as "clusters/status".
type RBACRight struct{ Verb, Group, Resource string }

// InOrgNamespace returns the WrittenKinds for kinds that a driver only creates in the org's namespace.
func InOrgNamespace(kinds ...GroupKind) []WrittenKind { return writes(kinds, false) }

// InAnyNamespace returns the WrittenKinds for kinds that a driver creates outside the org's namespace.
func InAnyNamespace(kinds ...GroupKind) []WrittenKind { return writes(kinds, true) }

func writes(kinds []GroupKind, anywhere bool) (all []WrittenKind) {
	for _, kind := range kinds {
		all = append(all, WrittenKind{kind, anywhere})
	}
	return all
}

// Only returns the named drivers, or all of them if none is named.
func (s Set) Only(names []string) Set {
	subset := maps.Clone(s)
	maps.DeleteFunc(subset, func(name string, _ Driver) bool { return len(names) > 0 && !slices.Contains(names, name) })
	return subset
}
