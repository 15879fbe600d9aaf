package hive

import (
	"io/fs"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

const versionPath cluster.Path = "openshiftVersion"

// keyPaths are the values that pick a secret from the store.
var keyPaths = []string{"awsKeyPath", "azureKeyPath", "gcpKeyPath", "pullSecretKeyPath", "sshPrivateKeyPath"}

// Load gives a template the schema of its kind, unless it brings its own.
func (Driver) Load(t cluster.Template, _ fs.FS) (cluster.Template, error) {
	// Only Tailor may write the other settings that shapeOf reads.
	if _, err := driver.DecodeSettings[templateSettings](t.Settings); err != nil {
		return t, err
	}
	s, err := shapeOf(t)
	if err != nil {
		return t, err
	}
	for _, key := range keyPaths {
		t.Credentials = append(t.Credentials, cluster.Path(key))
	}
	if len(t.Schema) == 0 {
		required := []string{string(versionPath), "baseDomain", "platform"}
		names := slices.Concat([]string{"name"}, required, s.values, []string{"controlPlane", "workers"}, keyPaths, []string{"sshPublicKeyPath"})
		t.Schema, err = schemaOf(names, map[string]any{"required": required})
		if err != nil {
			return t, err
		}
	}
	regions := map[string][]string{}
	for _, c := range clouds {
		regions[c.key+"Region"] = c.regions
	}
	t.Schema = suggest(t.Schema, regions)
	t.OptionsSchema, err = schemaOf(s.options, map[string]any{"additionalProperties": false})
	return t, err
}

// Discover finds nothing: Hive has no kind that describes a whole cluster.
func (Driver) Discover(driver.Env) []cluster.Template { return nil }

func groupsOf(env driver.Env) ([]string, error) {
	settings, err := driver.DecodeSettings[orgSettings](env.Settings)
	others := slices.DeleteFunc(settings.Groups, func(group string) bool { return group == env.Org })
	return append([]string{env.Org}, others...), err
}

const imageSetPrefix, imageSetSuffix = "img", "-multi-appsub"

func imageSetOf(release string) string { return imageSetPrefix + release + imageSetSuffix }

// versionOf returns the version in the name of an image set, or nil if the values cannot name that set.
func versionOf(imageSet string) *version.Version {
	release := strings.TrimSuffix(strings.TrimPrefix(imageSet, imageSetPrefix), imageSetSuffix)
	parsed, err := version.ParseSemantic(release)
	if err != nil || imageSetOf(parsed.String()) != imageSet {
		return nil
	}
	return parsed
}

// offeredVersions returns those of the hub's visible image sets, the newest first.
func offeredVersions(hub driver.Snapshot) (offered []string) {
	var versions []*version.Version
	for _, set := range hub.In(imageSetKind, "") {
		if release := versionOf(set.GetName()); release != nil && set.GetLabels()["visible"] == "true" {
			versions = append(versions, release)
		}
	}
	slices.SortFunc(versions, func(a, b *version.Version) int {
		order, _ := b.Compare(a.String())
		return order
	})
	for _, release := range versions {
		offered = append(offered, release.String())
	}
	return offered
}
