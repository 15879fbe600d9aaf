package giantswarm

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/jsonedit"
	"slipway.dev/slipway/internal/schema"
)

// settings are what template.yaml may say.
type settings struct {
	// Chart and Version are those that the schema belongs to. A packaged chart gives them itself.
	Chart   string `json:"chart"`
	Version string `json:"version,omitempty"`
	Catalog string `json:"catalog"`
	// Releases are offered, the preferred one first. A hub's own replace them.
	Releases []string `json:"releases,omitempty"`
}

// chart is the Settings of a loaded template: what it said, and what its schema shows.
type chart struct {
	settings
	// Metadata holds the cluster's name and organization.
	Metadata cluster.Path `json:"metadata"`
	// Identity selects the cloud account, if the chart has such a value.
	Identity    cluster.Path `json:"identity,omitempty"`
	TakesLabels bool         `json:"takesLabels,omitempty"`
	// TakesRelease is false for charts from before releases, which are installed by their own version.
	TakesRelease bool        `json:"takesRelease,omitempty"`
	Unresolved   *unresolved `json:"untailored,omitempty"`
}

// unresolved is what the template had before the hub's releases took its place.
type unresolved struct {
	Releases []string `json:"releases,omitempty"`
}

const (
	clusterPrefix = "cluster-"
	releasePrefix = "release-"
)

var chartName = regexp.MustCompile(`^(?:cluster|release)-([a-z0-9]+(?:-[a-z0-9]+)*)$`)

// providerOf returns the aws of cluster-aws or release-aws, or "".
func providerOf(name string) string {
	if parts := chartName.FindStringSubmatch(name); parts != nil {
		return parts[1]
	}
	return ""
}

func (c chart) String() string { return strings.TrimSpace(c.Chart + " " + c.Version) }

func (c chart) provider() string { return providerOf(c.Chart) }

// isRelease is true for a chart that was republished under the number of one release.
func (c chart) isRelease() bool { return strings.HasPrefix(c.Chart, releasePrefix) }

func chartOf(t cluster.Template) chart {
	var c chart
	_ = json.Unmarshal(t.Settings, &c) // Load wrote them.
	return c
}

// featuredFields are shown on the form's first page, if the chart has them.
var featuredFields = []cluster.Path{
	releasePath, "global.metadata.description", "global.providerSpecific.region", "global.providerSpecific.location",
	"global.nodePools.*.instanceType", "global.nodePools.*.minSize", "global.nodePools.*.maxSize", "global.nodePools.*.replicas",
}

// Load learns the chart's layout from its schema.
func (Driver) Load(t cluster.Template, _ fs.FS) (cluster.Template, error) {
	given, err := readSettings(t)
	if err != nil {
		return t, err
	}
	if len(t.Schema) == 0 {
		return t, errors.New("a giantswarm template needs the chart's values.schema.json")
	}
	t.Schema = withReleaseMarker(t.Schema)
	s, err := schema.Compile(t.Schema)
	if err != nil {
		return t, err
	}
	has := func(path cluster.Path) bool { return s.TypeAt(path) != 0 }

	c := chart{settings: given, Metadata: "global.metadata", TakesLabels: has(labelsPath), TakesRelease: has(releasePath)}
	switch {
	case has("metadata.name") && !has("global.metadata.name"):
		c.Metadata = "metadata"
	case c.provider() == "aws":
		t.Moves = slices.Concat(t.Moves, awsMoves(has))
	}
	if i := slices.IndexFunc(identities, has); i >= 0 {
		c.Identity = identities[i]
	}
	t.Upstream = cluster.TemplateSource{Name: clusterPrefix + c.provider(), Version: c.Version}
	if c.isRelease() {
		c.TakesRelease = true
		t.Upstream.Version = ""
		if c.Version != "" {
			c.Releases = []string{c.Version}
		}
	}
	if len(c.Releases) > 0 && !c.TakesRelease {
		return t, fmt.Errorf("settings.releases: the schema has no %s, so the chart takes no release", releasePath)
	}

	t.Settings = jsonedit.Encode(c)
	t.OptionsSchema = optionsSchema
	t.Description = cmp.Or(t.Description, fmt.Sprintf("A workload cluster from Giant Swarm's chart %s.", c))
	// The root key cluster is how the chart configures its subchart.
	t.Hidden = slices.Concat(t.Hidden, []cluster.Path{"cluster"})
	t.Credentials = slices.Concat(t.Credentials, identities, otherSelectors)
	if len(t.Featured) == 0 {
		t.Featured = slices.Clone(featuredFields)
	}
	return t, nil
}

func readSettings(t cluster.Template) (settings, error) {
	s, err := driver.DecodeSettings[settings](t.Settings)
	if err != nil {
		return s, err
	}
	s.Chart = cmp.Or(s.Chart, t.Upstream.Name)
	s.Catalog = cmp.Or(s.Catalog, "cluster")
	s.Version = strings.TrimPrefix(cmp.Or(s.Version, t.Upstream.Version), "v")
	switch {
	case providerOf(s.Chart) == "":
		return s, fmt.Errorf("settings.chart must be cluster-PROVIDER or release-PROVIDER, such as cluster-aws, not %q", s.Chart)
	case len(validation.IsDNS1123Subdomain(s.Catalog)) > 0:
		return s, fmt.Errorf("settings.catalog: %q is not the name of a Catalog", s.Catalog)
	case s.Version != "" && driver.ParseVersion(s.Version) == nil:
		return s, fmt.Errorf("settings.version %s", versionRule)
	}
	for i, release := range s.Releases {
		if driver.ParseVersion(release) == nil {
			return s, fmt.Errorf("settings.releases[%d] %s", i, versionRule)
		}
	}
	return s, nil
}

// ResolveTemplate offers the hub's active releases that pin the template's chart, the newest first.
func (Driver) ResolveTemplate(t cluster.Template, env driver.Env) cluster.Template {
	c := chartOf(t)
	t.Schema = withoutSuggestions(t.Schema, c.Releases)
	if c.Unresolved != nil {
		c.Releases = c.Unresolved.Releases
		c.Unresolved = nil
		t.Settings = jsonedit.Encode(c)
	}
	if c.TakesRelease && !c.isRelease() && env.Hub.Serves(releaseKind) {
		c.Unresolved = &unresolved{Releases: c.Releases}
		c.Releases = c.activeReleases(env.Hub)
		t.Settings = jsonedit.Encode(c)
	}
	if len(c.Releases) > 0 {
		t.Schema = withSuggestions(t.Schema, c.Releases)
	}
	return t
}
