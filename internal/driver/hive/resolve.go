package hive

import (
	"encoding/json"
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/jsonedit"
	"slipway.dev/slipway/internal/values"
)

// storedSettings are a template's Settings, with the originals that ResolveTemplate may have added.
type storedSettings struct {
	templateSettings
	// Rendering is currentRendering, or 0 in a template that the first release stored.
	Rendering  int         `json:"rendering,omitempty"`
	Unresolved *unresolved `json:"untailored,omitempty"`
}

const currentRendering = 2

func isFromFirstRelease(t cluster.Template) bool {
	settings, err := driver.DecodeSettings[storedSettings](t.Settings)
	return err == nil && settings.Rendering == 0
}

// unresolved is what the template had before the hub's versions took its place.
type unresolved struct {
	// Version is the schema's definition of the version.
	Version json.RawMessage `json:"version,omitempty"`
	Starter string          `json:"starter,omitempty"`
}

// ResolveTemplate offers the org's groups and the hub's versions, and starts a form on one of those.
func (Driver) ResolveTemplate(t cluster.Template, env driver.Env) cluster.Template {
	groups, _ := groupsOf(env) // Render reports faulty settings.
	t.OptionsSchema = suggest(t.OptionsSchema, map[string][]string{"group": groups})
	settings, err := driver.DecodeSettings[storedSettings](t.Settings)
	if err != nil {
		return t
	}
	if own := settings.Unresolved; own != nil {
		if own.Version != nil {
			t.Schema = jsonedit.Define(t.Schema, map[string]any{string(versionPath): own.Version})
		}
		t.Starter = own.Starter
		settings.Unresolved = nil
		t.Settings = jsonedit.Encode(settings)
	}
	versions := offeredVersions(env.Hub)
	if len(versions) == 0 {
		return t
	}
	settings.Unresolved = &unresolved{Version: jsonedit.Definitions(t.Schema).Get(string(versionPath)), Starter: t.Starter}
	t.Settings = jsonedit.Encode(settings)
	t.Schema = suggest(t.Schema, map[string][]string{string(versionPath): versions})
	t.Starter = startingOn(t.Starter, versions)
	return t
}

// startingOn returns a starter with the first of the versions, if it names another that is not among them.
func startingOn(text string, versions []string) string {
	starter, _ := values.Parse("", text)
	if starter == nil || !starter.Has(versionPath) || slices.Contains(versions, starter.Scalar(versionPath)) {
		return text
	}
	if err := starter.Set(versionPath, versions[0]); err != nil {
		return text
	}
	return starter.Text()
}
