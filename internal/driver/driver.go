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

// Driver knows one back end.
type Driver interface {
	Info() Info
	TemplateLoader
	Renderer
	Observer
	Lifecycle
}

// Info is what a driver declares about itself.
type Info struct {
	// Name is the driver's name in template.yaml and in the config file.
	Name  string
	Title string
	// Requires is the kind that a hub must serve before any of Reads is watched.
	Requires GroupKind
	Reads    []Read
	// Writes holds every kind that Render may return.
	Writes []Write
	// Admission is what the back end's webhooks ask of a writer, beside the right to write.
	Admission []Right
	// NeedsCredential is true when no cluster can be made without one.
	NeedsCredential bool
	// OrgSettings and CredentialSettings are the structs that the config file's settings for this driver must fit. Nil takes none.
	OrgSettings, CredentialSettings reflect.Type
}

// Read is a kind that a driver wants from hubs.
type Read struct {
	// A Kind of AnyKind means every kind of the group that has a status.
	GroupKind
	// Catalog kinds fill the Snapshot. The others are the objects of clusters, for the Observer.
	Catalog bool
	// Trim, if set, removes in place what the driver does not use, before the object is cached.
	// An object that it leaves empty is ignored.
	Trim func(*Object)
}

// AnyKind is the wildcard of Read.
const AnyKind = "*"

// TemplateLoader makes templates.
type TemplateLoader interface {
	// Load completes a template from its folder. What template.yaml,
	// values.schema.json and values.yaml hold is already in t, as is the Basis of a packaged chart.
	Load(t cluster.Template, folder fs.FS) (cluster.Template, error)
	// Discover returns the templates on the hub that the org may use. The catalog names them after their Basis.
	Discover(env Env) []cluster.Template
	// ResolveTemplate fits a loaded or discovered template to an org and a hub, such as by listing the hub's versions.
	// It is also given its own results, from an earlier state of the hub, and must leave no trace of that state.
	// What it replaces and may need again, it keeps under the key "untailored" of the Settings.
	ResolveTemplate(t cluster.Template, env Env) cluster.Template
}

// Renderer goes between a Spec and the back end's objects.
type Renderer interface {
	// Import finds clusters in pasted documents, and lists as notices every object and field that
	// it leaves out. It returns nothing at all for documents that it does not know, such as plain values.
	Import(t cluster.Template, documents []*values.Document) ([]Imported, cluster.Problems)
	// ManagedValues returns the values that follow from the Spec, such as the cluster's name.
	// They replace what the user wrote, and the form does not ask for them.
	ManagedValues(t cluster.Template, spec cluster.Spec, env Env) []ManagedValue
	// Render builds the objects, in the order to apply them, and checks what the hub would refuse.
	// It also runs on values that fail the schema, so that all problems show at once.
	Render(in Input) ([]Rendered, cluster.Problems)
	// Locate maps a field that the hub complains about, such as "spec.topology.version",
	// in one of the rendered objects to its place in the values.
	Locate(object *Object, field string) (cluster.Path, bool)
}

// RightsLister is a Renderer whose back end looks up some of a plan's objects while it admits another.
type RightsLister interface {
	// Needs names the objects without which the hub refuses this one. A dry run cannot create them.
	Needs(object *Object) []cluster.Ref
}

// Observer reads status.
type Observer interface {
	// Parents names objects through which an object that Slipway did not write belongs to a cluster.
	Parents(object *Object) []cluster.Ref
	// Conditions returns an object's conditions, each with its Tone.
	Conditions(object *Object) []cluster.Condition
	// Assess judges a cluster by its main object and all its other live objects.
	Assess(main *Object, others []*Object) cluster.Health
}

// CredentialFilter is a Driver that can tell from the hub which credentials will work.
type CredentialFilter interface {
	// Usable returns some of env.Credentials, and never any other. Render says what is wrong with the rest.
	Usable(t cluster.Template, env Env) []Credential
}

// Env is the org and the hub that a driver works for.
type Env struct {
	Org       string
	Namespace string
	// TemplateNamespaces are the namespaces, beside its own, whose templates the org may use.
	TemplateNamespaces []string
	// Credentials are the org's credentials for this driver.
	Credentials []Credential
	// Settings is the org's configuration for this driver.
	Settings json.RawMessage
	Hub      Snapshot
}

// Credential is a name for something on the hub. It never holds a secret.
type Credential struct {
	Name        string
	Description string
	// Allows lists what a template's Credentials paths may hold, beside Name.
	Allows []string
	// Settings has a shape that only the driver knows.
	Settings json.RawMessage
}

// Input is all that Render works from.
type Input struct {
	Env
	Template cluster.Template
	// Spec.Values already holds the org's presets and the Decided values, and no secrets.
	Spec cluster.Spec
	// Credential is the zero value when none was chosen.
	Credential Credential
	// Overrides is Spec.Values as data, typed by the schema.
	Overrides map[string]any
	// Merged is Overrides over the hub's values over the template's defaults.
	Merged  map[string]any
	Options map[string]any
	// Offline is true in `slipway render`, which has no config to say what the org may use.
	Offline bool
}

// Rendered is an object that a driver built. The planner adds Slipway's own labels.
type Rendered struct {
	*Object
	// Main, Shared, HubWide, Teardown and Wave are explained at cluster.Object.
	Main     bool
	Shared   bool
	HubWide  bool
	Teardown int
	Wave     int
}

// Imported is a cluster that was found in pasted input.
type Imported struct {
	// Spec holds as much as the input says, which is never the target. Its Template is set only
	// for a cluster that the given template cannot make, and names a built-in one that can.
	Spec cluster.Spec
	// Upstream is the class or chart that the input names.
	Upstream cluster.Upstream
	// Locate gives the file and line of the input that a value came from. It may be nil.
	Locate func(cluster.Path) (source string, line int)
	// Problems are those of this cluster alone.
	Problems cluster.Problems
}

// ManagedValue is a value that the user does not choose.
type ManagedValue struct {
	Path  cluster.Path
	Value any
	// Initial is written only where the values say nothing, and stays the user's to change.
	Initial bool
}

// Set holds the drivers of a build by name.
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

// ChangeChecker is a Renderer with rules about how a cluster may change.
// They hold for a Git target too, where no hub may be there to refuse the change.
type ChangeChecker interface {
	// CheckChange compares the current revision with an update of it.
	CheckChange(current, next Input) cluster.Problems
}

// Write is a kind that a driver renders.
type Write struct {
	GroupKind
	// Anywhere is set for a kind that is cluster-scoped, or that goes into a namespace made for the cluster.
	// The others stay in the org's namespace.
	Anywhere bool
}

// Right is a verb that RBAC allows on a resource, or on a subresource such as "clusters/status".
type Right struct{ Verb, Group, Resource string }

// InOrgNamespace declares kinds that are only written to the org's namespace.
func InOrgNamespace(kinds ...GroupKind) []Write { return writes(kinds, false) }

// Anywhere declares kinds that are written outside the org's namespace.
func Anywhere(kinds ...GroupKind) []Write { return writes(kinds, true) }

func writes(kinds []GroupKind, anywhere bool) (all []Write) {
	for _, kind := range kinds {
		all = append(all, Write{kind, anywhere})
	}
	return all
}

// Only returns the named drivers, or all of them if none is named.
func (s Set) Only(names []string) Set {
	subset := maps.Clone(s)
	maps.DeleteFunc(subset, func(name string, _ Driver) bool { return len(names) > 0 && !slices.Contains(names, name) })
	return subset
}
