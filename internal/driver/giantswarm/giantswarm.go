// Package giantswarm drives Giant Swarm's cluster apps: a template is a cluster chart,
// and a cluster is a ConfigMap of its values and an App that installs it.
package giantswarm

import (
	"reflect"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/clusterapi"
)

var (
	appKind       = driver.GroupKind{Group: "application.giantswarm.io", Kind: "App"}
	releaseKind   = driver.GroupKind{Group: "release.giantswarm.io", Kind: "Release"}
	configMapKind = driver.GroupKind{Kind: "ConfigMap"}
)

const (
	clusterLabel         = "giantswarm.io/cluster"
	organizationLabel    = "giantswarm.io/organization"
	preventDeletionLabel = "giantswarm.io/prevent-deletion"
	releaseLabel         = "release.giantswarm.io/version"
	operatorLabel        = "app-operator.giantswarm.io/version"
	// releaseAnnotation tells Assess which release is wanted, since ConfigMaps are not watched.
	releaseAnnotation = cluster.MarkPrefix + "release"

	// hubOperator, in operatorLabel, hands an App to the hub's own operator rather than to one of a workload cluster.
	hubOperator = "0.0.0"

	namespacePrefix = "org-"
	valuesKey       = "values"
	valuesSuffix    = "-userconfig"
)

// The places in a chart's values that the driver knows.
const (
	releasePath         cluster.Path = "global.release.version"
	labelsPath          cluster.Path = "global.metadata.labels"
	preventDeletionPath cluster.Path = "global.metadata.preventDeletion"
)

// Driver is the Giant Swarm driver.
type Driver struct{ clusterapi.Base }

// Info declares the kinds that the driver reads and writes.
func (Driver) Info() driver.Info {
	return driver.Info{
		Name:     "giantswarm",
		Title:    "Giant Swarm",
		Requires: appKind,
		Reads: append(clusterapi.WatchedKinds(),
			driver.WatchedKind{GroupKind: appKind, Trim: driver.KeepFields("spec.name", "status.release")},
			driver.WatchedKind{GroupKind: releaseKind, Catalog: true}),
		Writes:      driver.InOrgNamespace(appKind, configMapKind),
		OrgSettings: reflect.TypeFor[orgSettings](), CredentialSettings: reflect.TypeFor[credentialSettings](),
		SendsValuesAsText: true,
	}
}

// ManagedValues names the cluster and its organization, and starts it on the newest release.
func (Driver) ManagedValues(t cluster.Template, spec cluster.Spec, env driver.Env) []driver.ManagedValue {
	c := chartOf(t)
	managed := []driver.ManagedValue{
		{Path: c.Metadata.Key("name"), Value: spec.Name},
		{Path: c.Metadata.Key("organization"), Value: organization(env)},
	}
	if len(c.Releases) > 0 {
		managed = append(managed, driver.ManagedValue{Path: releasePath, Value: c.Releases[0], Initial: true})
	}
	for _, credential := range env.Credentials {
		if use, _ := credentialKindOf(credential); credential.Name == spec.Credential && use == asIdentity && c.Identity != "" {
			managed = append(managed, driver.ManagedValue{Path: c.Identity, Value: credential.Name, Initial: true})
		}
	}
	return managed
}

// organization returns Giant Swarm's name for the org: its namespace without the prefix "org-".
func organization(env driver.Env) string {
	if name, ok := strings.CutPrefix(env.Namespace, namespacePrefix); ok {
		return name
	}
	return env.Org
}

// Locate finds nothing: the hub sees the values as one text, and checks them only once Helm runs.
func (Driver) Locate(*driver.Object, string) (cluster.Path, bool) { return "", false }

// Needs returns an App's ConfigMap, from which the hub's webhook reads the release.
func (Driver) Needs(object *driver.Object) []cluster.Ref {
	if driver.KindOf(object) != appKind {
		return nil
	}
	return []cluster.Ref{driver.SiblingRef(object, configMapKind, object.GetName()+valuesSuffix)}
}
