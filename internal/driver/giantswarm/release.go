package giantswarm

import (
	"cmp"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/values"
)

// firstReleaseChart is the major release from which an App names the release's own chart.
const firstReleaseChart = 35

const versionRule = "must be a version of three numbers, such as 34.5.0"

// webhookCatalogs are the only catalogs for which the hub's webhook fills in a cluster chart's version from its Release.
var webhookCatalogs = []string{"cluster", "cluster-test"}

// componentIn returns the entry for the provider's cluster chart in a Release, or nil.
func (c chart) componentIn(release *driver.Object) map[string]any {
	for _, component := range driver.Items[map[string]any](release.Object, "spec", "components") {
		if component["name"] == clusterPrefix+c.provider() {
			return component
		}
	}
	return nil
}

// pinnedBy returns the version of the provider's cluster chart in a Release.
func (c chart) pinnedBy(release *driver.Object) string {
	return driver.Field[string](c.componentIn(release), "version")
}

func stateOf(release *driver.Object) string {
	return driver.Field[string](release.Object, "spec", "state")
}

func (c chart) activeReleases(hub driver.HubSnapshot) (numbers []string) {
	for _, release := range hub.In(releaseKind, "") {
		number, ours := strings.CutPrefix(release.GetName(), c.provider()+"-")
		if ours && driver.ParseVersion(number) != nil && stateOf(release) == "active" && (c.Version == "" || c.Version == c.pinnedBy(release)) {
			numbers = append(numbers, number)
		}
	}
	return driver.NewestFirst(numbers)
}

// install is the chart, version and release that an App installs.
type install struct {
	chart, version string
	// release is "" for a chart from before releases.
	release string
}

// ownsRelease is true when the chart has its release built in, so that the values must not name one.
func (i install) ownsRelease() bool { return strings.HasPrefix(i.chart, releasePrefix) }

// install picks the App's shape, and checks the release against the hub.
func (c chart) install(in driver.Input) (install, cluster.Problems) {
	var problems cluster.Problems
	if !c.TakesRelease {
		if c.Version == "" {
			problems.WarnIn(cluster.InTemplate, "names no version of %s, which the hub will need: ask an operator to add settings.version", c.Chart)
		}
		return install{chart: c.Chart, version: c.Version}, problems
	}
	written, _ := values.Get(in.Merged, releasePath)
	text, _ := written.(string)
	release := driver.ParseVersion(text)
	if release == nil {
		if written == nil && in.Hub.Serves(releaseKind) {
			problems.Add(releasePath, "is required, and the hub has no active release for %s", c)
		} else {
			problems.Add(releasePath, "%s", versionRule+c.offeredHint())
		}
		return install{chart: c.Chart}, problems
	}
	chosen := install{chart: c.Chart, release: release.String()}
	switch {
	case c.isRelease() || release.Major() >= firstReleaseChart:
		chosen.chart = releasePrefix + c.provider()
		chosen.version = chosen.release
	case c.isMissing(chosen.release, in.Hub):
		// Adjust refuses the release, or keeps the version that the cluster has.
		chosen.version, _ = c.versionToWrite(nil)
	default:
		chosen.version, problems = c.versionToWrite(in.Hub.Get(releaseKind, "", c.provider()+"-"+chosen.release))
	}
	return chosen, append(problems, c.checkRelease(chosen.release, in.Hub)...)
}

// versionToWrite returns an App's version of a cluster chart, which is "" where the hub's webhook fills it in. The Release may be nil.
func (c chart) versionToWrite(release *driver.Object) (version string, problems cluster.Problems) {
	byWebhook := slices.Contains(webhookCatalogs, c.Catalog)
	switch {
	case release != nil && c.pinnedBy(release) == "":
		problems.Add(releasePath, "is a release that names no version of %s%s", c.Chart, c.offeredHint())
	case byWebhook && release != nil:
		if catalog := driver.Field[string](c.componentIn(release), "catalog"); catalog != "" && catalog != c.Catalog {
			problems.Warn(releasePath, "is a release that takes %s from the catalog %s rather than %s", c.Chart, catalog, c.Catalog)
		}
	case byWebhook:
	case release != nil:
		version = c.pinnedBy(release)
	case c.Version != "":
		version = c.Version
	default:
		problems.AddIn(cluster.InTemplate,
			"names no version of %s, and the hub fills in none for the catalog %s: ask an operator to add settings.version", c.Chart, c.Catalog)
	}
	return version, problems
}

// isMissing reports whether the hub is known to lack a release.
func (c chart) isMissing(number string, hub driver.HubSnapshot) bool {
	return hub.Serves(releaseKind) && hub.Get(releaseKind, "", c.provider()+"-"+number) == nil
}

func (c chart) checkRelease(number string, hub driver.HubSnapshot) (problems cluster.Problems) {
	if c.isMissing(number, hub) {
		problems.Warn(releasePath, "is not among the hub's Releases, so the hub may fail to apply this")
		return problems
	}
	release := hub.Get(releaseKind, "", c.provider()+"-"+number)
	if release != nil && stateOf(release) != "active" {
		problems.Warn(releasePath, "is a release in the state %s%s", stateOf(release), c.offeredHint())
	}
	switch {
	case c.Version == "":
	case c.isRelease() || release == nil:
		isOffered := func(offered string) bool { return driver.ParseVersion(offered).String() == number }
		if len(c.Releases) > 0 && !slices.ContainsFunc(c.Releases, isOffered) {
			problems.Warn(releasePath, "may take other values than %s, which these were checked against%s", c, c.offeredHint())
		}
	case c.pinnedBy(release) != c.Version:
		pinned := cmp.Or(c.pinnedBy(release), "in no stated version")
		problems.Warn(releasePath, "installs %s %s, but the values were checked against %s%s", c.Chart, pinned, c.Version, c.offeredHint())
	}
	return problems
}

// offeredHint returns a sentence that lists the template's releases, to add to a message about a wrong one.
func (c chart) offeredHint() string {
	if len(c.Releases) == 0 {
		return ""
	}
	return ". This template offers " + strings.Join(c.Releases[:min(len(c.Releases), 5)], ", ")
}
