package capi

import (
	"cmp"
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/jsonedit"
)

// unresolved is what a folder's template had before the hub's versions took its place.
type unresolved struct {
	Versions []string `json:"versions,omitempty"`
	Offered  []string `json:"offered,omitempty"`
	Starter  string   `json:"starter,omitempty"`
}

// ResolveTemplate puts the class in the org's namespace if it names none, and offers the versions that the hub's copy of the class
// admits.
func (Driver) ResolveTemplate(t cluster.Template, env driver.Env) cluster.Template {
	t.Upstream.Namespace = cmp.Or(t.Upstream.Namespace, env.Namespace)
	c, err := classOf(t)
	if err != nil {
		return t
	}
	if own := c.Unresolved; own != nil {
		c.Versions = own.Versions
		c.Offered = own.Offered
		c.Unresolved = nil
		t.Starter = own.Starter
		t = withVersions(t, c)
	}
	live := env.Hub.Get(classKind, t.Upstream.Namespace, t.Upstream.Name)
	if live == nil || !slices.Contains(namespaces(env), t.Upstream.Namespace) {
		return t
	}
	admitted := driver.Items[string](live.Object, "spec", "kubernetesVersions")
	switch {
	case slices.Equal(c.Versions, admitted):
		return t
	case t.Hub != "":
		c.Versions = admitted
		return asDiscoveredNow(t, c)
	case len(admitted) == 0:
		return t
	}
	c.Unresolved = &unresolved{Versions: c.Versions, Offered: slices.Clone(c.Offered), Starter: t.Starter}
	c.Versions = admitted
	c.Offered = slices.DeleteFunc(c.Offered, func(version string) bool { return !slices.Contains(admitted, version) })
	t.Starter = withAdmittedVersion(t, c)
	return withVersions(t, c)
}

// asDiscoveredNow rebuilds a template that was found on a hub for the versions that its class has now.
// Unlike a template from a folder, it has no list of its author's to keep.
func asDiscoveredNow(t cluster.Template, c class) cluster.Template {
	t.Starter = ""
	t, _ = withStarter(t, c) // Its defaults were read when it was discovered.
	return withVersions(t, c)
}

func withVersions(t cluster.Template, c class) cluster.Template {
	t.Settings = jsonedit.Encode(c)
	t.Schema = jsonedit.Define(t.Schema, map[string]any{"version": c.versionSchema()})
	return t
}
