package catalog_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"slipway.dev/slipway/internal/catalog"
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/k0rdent"
)

// otherDriver finds "large" and "small" too, which the tests tell apart by their namespace.
type otherDriver struct{ k0rdent.Driver }

func (otherDriver) Discover(driver.Env) []cluster.Template {
	return chartDriver{}.Discover(driver.Env{Namespace: "k"})
}

func envOf(driverName string) driver.Env { return driver.Env{Namespace: driverName[:1]} }

func offered(c *catalog.Catalog) string {
	var names []string
	for _, t := range c.ForOrg("hub", envOf) {
		names = append(names, t.Name)
	}
	return strings.Join(names, " ")
}

// catalogOf writes pairs of a name and its content into dir, and loads it over a built-in template.
func catalogOf(t *testing.T, dir string, pairs ...string) *catalog.Catalog {
	t.Helper()
	check(t, os.RemoveAll(dir))
	check(t, os.CopyFS(dir, files(pairs...)))
	builtIn := files("stock/template.yaml", "driver: chart")
	c, err := catalog.New(driver.NewSet(chartDriver{}, otherDriver{}), builtIn, []string{dir})
	check(t, err)
	return c
}

const standsForSmall = "driver: k0rdent\nsettings: {template: small}\n"

func TestABrokenFolderWithholdsWhatItMayStandFor(t *testing.T) {
	t.Parallel()
	type outcome struct{ offered, says string }
	upstream := outcome{"hub.c.large hub.c.small hub.k.large stock", "own template for small is withheld"}
	ofDriver := outcome{"hub.c.large hub.c.small stock", "All k0rdent templates found on hubs are withheld"}
	all := outcome{"stock", "All templates found on hubs are withheld"}
	for descriptor, want := range map[string]outcome{
		standsForSmall + "lockd: [size]":               upstream,
		standsForSmall + "locked: [sise]":              upstream,
		standsForSmall + "locked: size":                upstream,
		standsForSmall + "chart: missing.tgz":          upstream,
		standsForSmall + "locked: [size":               ofDriver,
		standsForSmall + "namespace: elsewhere":        ofDriver,
		standsForSmall + "setings: {template: large}":  ofDriver,
		"driver: k0rdent\nsettings: {templat: small}":  ofDriver,
		"driver: k0rdnet\nsettings: {template: small}": all,
		"drivr: k0rdent":                               all,
		standsForSmall + "driver: chart":               all,
	} {
		c := catalogOf(t, t.TempDir(), "ours/template.yaml", descriptor, "ours/values.schema.json", chartSchema)
		if offered(c) != want.offered || !strings.Contains(c.BrokenTemplates()[0].Err.Error(), want.says) {
			t.Errorf("%q: offered %s, and reported %v", descriptor, offered(c), c.BrokenTemplates())
		}
		_, found := c.Find("hub.k.small", "hub", envOf)
		if found || !c.IsWithheld("hub.k.small", "hub", envOf) || c.IsWithheld("hub.k.gone", "hub", envOf) {
			t.Errorf("%q: the hub's template is not withheld", descriptor)
		}
		if !c.Unavailable("ours") || c.Unavailable("stock") || c.Unavailable("retired") {
			t.Errorf("%q: the wrong templates are unavailable", descriptor)
		}
	}
}

func TestAReloadKeepsTheLastGoodVersion(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	previous := catalogOf(t, dir, "ours/template.yaml", standsForSmall+"locked: [size]", "ours/values.schema.json", chartSchema)
	before := offered(previous)
	for _, descriptor := range []string{standsForSmall + "lockd: [size]", "{"} {
		c := catalogOf(t, dir, "ours/template.yaml", descriptor)
		c.KeepLastGood(previous)
		kept, _ := c.Find("ours", "hub", envOf)
		if offered(c) != before || !slices.Contains(kept.Locked, "size") || c.Unavailable("ours") {
			t.Errorf("%q: offered %s, with the locks %v", descriptor, offered(c), kept.Locked)
		}
		broken := c.BrokenTemplates()[0]
		if !broken.Kept || !strings.Contains(broken.Err.Error(), "last good version") || strings.Contains(broken.Err.Error(), "withheld") {
			t.Errorf("%q: reported %v", descriptor, broken)
		}
		previous = c
	}
	retired := catalogOf(t, dir, "README.md", "")
	retired.KeepLastGood(previous)
	if offered(retired) != "hub.c.large hub.c.small hub.k.large hub.k.small stock" {
		t.Errorf("after the folder was removed, offered %s", offered(retired))
	}
}

func TestABrokenFolderDoesNotLetThroughWhatItReplaces(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	previous := catalogOf(t, dir, "README.md", "")
	const typo = "driver: chart\nlockd: [size]"
	c := catalogOf(t, dir, "stock/template.yaml", typo, "hub.k.small/template.yaml", typo)
	c.KeepLastGood(previous)
	if offered(c) != "hub.c.large hub.c.small hub.k.large" || !c.Unavailable("stock") {
		t.Errorf("offered %s", offered(c))
	}
}

func TestAFolderWhoseDescriptorCannotBeFoundIsBroken(t *testing.T) {
	t.Parallel()
	misnamed := catalogOf(t, filepath.Join(t.TempDir(), "stock"), "template.yml", "driver: chart")
	if offered(misnamed) != "" {
		t.Errorf("offered %s", offered(misnamed))
	}
	dir := t.TempDir()
	check(t, os.Symlink("nowhere", filepath.Join(dir, "ours")))
	linked, err := catalog.New(drivers, nil, []string{dir})
	check(t, err)
	if offered(linked) != "" || !linked.Unavailable("ours") {
		t.Errorf("offered %s", offered(linked))
	}
}
