package hive

import (
	"io/fs"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/jsonedit"
)

const versionPath cluster.Path = "openshiftVersion"

// keyPaths are the values that pick a secret from the store.
var keyPaths = []string{"awsKeyPath", "azureKeyPath", "gcpKeyPath", "pullSecretKeyPath", "sshPrivateKeyPath"}

// Load gives a template the schema of its kind, unless it brings its own.
func (Driver) Load(t cluster.Template, _ fs.FS) (cluster.Template, error) {
	// template.yaml may not set what ResolveTemplate stores in the settings, which modeOf would accept.
	settings, err := driver.DecodeSettings[templateSettings](t.Settings)
	if err != nil {
		return t, err
	}
	t.Settings = jsonedit.Encode(storedSettings{templateSettings: settings, Rendering: currentRendering})
	s, err := modeOf(t)
	if err != nil {
		return t, err
	}
	for _, key := range keyPaths {
		t.Credentials = append(t.Credentials, cluster.Path(key))
	}
	if len(t.Schema) == 0 {
		required := []string{string(versionPath), "baseDomain", "platform"}
		names := slices.Concat([]string{"name"}, required, s.values, roles, []string{string(installSettingsPath)},
			keyPaths, []string{"sshPublicKeyPath"})
		t.Schema = schemaOf(names, map[string]any{"required": required})
	}
	regions := map[string][]string{}
	for _, c := range clouds {
		regions[c.key+"Region"] = c.regions
	}
	t.Schema = suggest(t.Schema, regions)
	t.OptionsSchema = schemaOf(s.options, map[string]any{"additionalProperties": false})
	return t, nil
}

func groupsOf(env driver.Env) ([]string, error) {
	settings, err := driver.DecodeSettings[orgSettings](env.Settings)
	others := slices.DeleteFunc(settings.Groups, func(group string) bool { return group == env.Org })
	return append([]string{env.Org}, others...), err
}

const imageSetPrefix, imageSetSuffix = "img", "-multi-appsub"

func imageSetOf(release string) string { return imageSetPrefix + release + imageSetSuffix }

// versionOf returns the version in the name of a ClusterImageSet, or "" if the values cannot name that set.
func versionOf(imageSet string) string {
	parsed := driver.ParseVersion(strings.TrimSuffix(strings.TrimPrefix(imageSet, imageSetPrefix), imageSetSuffix))
	if parsed == nil || imageSetOf(parsed.String()) != imageSet {
		return ""
	}
	return parsed.String()
}

// offeredVersions returns the versions of the hub's visible ClusterImageSets, the newest first.
func offeredVersions(hub driver.HubSnapshot) []string {
	var versions []string
	for _, set := range hub.In(imageSetKind, "") {
		if set.GetLabels()["visible"] == "true" {
			versions = append(versions, versionOf(set.GetName()))
		}
	}
	return driver.NewestFirst(versions)
}
