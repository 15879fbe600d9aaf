// Package sim is the frame for the demo's simulated provisioners. It installs their kinds,
// seeds the hub, runs their controllers, and stands in for the garbage collector and the
// namespace controller, which a bare API server lacks.
//
// Time passes in ticks. On each tick a controller sees the hub as it was when the tick began,
// and moves its object one stage on. It remembers nothing, so it resumes after a restart.
package sim

import (
	"io/fs"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
)

// Object is a Kubernetes object of any kind.
type Object = unstructured.Unstructured

// Map is a piece of an Object. Its values are Map, []any, string, bool, int64 or float64.
type Map = map[string]any

// Backend is one simulated provisioner: the CRDs, initial objects and controllers that the demo adds to its hub for a driver.
type Backend struct {
	// Kinds become CRDs. Several back ends may declare the same one.
	Kinds []Kind
	// Seeds are applied at every start, with their status and their namespaces. Of two with one name, the first wins.
	// The status and its conditions get the object's generation wherever they have an observedGeneration.
	Seeds       []*Object
	Controllers []Controller
	// Configure, if set, adds the driver's needs to the demo's config, in which every org
	// already has a credential named demo for it. The config has no hub when the demo has none.
	Configure func(*config.Config)
}

// Controller simulates the Kubernetes controller of one kind of object.
type Controller struct {
	Kind Kind
	// Step is called for a new object, and again on the tick after anything that it read or wrote
	// through s has changed, or after it failed. It may change the object that it is given.
	Step func(s *Step, object *Object) error

	// builtIn controllers are Kubernetes' own, and so take no notice of SimulateAnnotation.
	builtIn bool
}

// Site lists the templates and org namespaces of the demo that a simulated back end must prepare the hub for.
type Site struct {
	// Templates are those of the back end's driver.
	Templates []Template
	// Namespaces are the orgs' own.
	Namespaces []string
}

// Template is a template with the folder that it was loaded from.
type Template struct {
	cluster.Template
	Folder fs.FS
}

// SimulateAnnotation set to "false" keeps every simulated provisioner off an object.
const SimulateAnnotation = cluster.MarkPrefix + "simulate"

// OptedOut reports whether SimulateAnnotation keeps the simulated controllers away from the object.
func OptedOut(object *Object) bool {
	return object != nil && Text(object, "metadata", "annotations", SimulateAnnotation) == "false"
}

// OutcomeLabel on a cluster's main object makes its simulated provisioning fail or hang. Its value is an Outcome.
const OutcomeLabel = "demo/outcome"

// Outcome is how a user asked a cluster's simulated provisioning to end.
type Outcome string

// Any other Outcome is success.
const (
	// Fail ends in the back end's own kind of failure.
	Fail Outcome = "fail"
	// Slow never ends, and reports no fault.
	Slow Outcome = "slow"
)

// OutcomeOf returns the Outcome in an object's OutcomeLabel.
func OutcomeOf(object *Object) Outcome { return Outcome(object.GetLabels()[OutcomeLabel]) }

// EditCredentials calls edit on each credential that the demo's config has for a driver.
func EditCredentials(cfg *config.Config, driverName string, edit func(*config.Credential)) {
	for _, org := range cfg.Orgs {
		for i := range org.Credentials {
			if org.Credentials[i].Driver == driverName {
				edit(&org.Credentials[i])
			}
		}
	}
}
