package rosa

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"io/fs"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/jsonedit"
)

var (
	//go:embed values.schema.json
	valuesSchema json.RawMessage
	//go:embed options.schema.json
	optionsSchema json.RawMessage
)

// settings are what a form offers, since no object on a hub lists them.
type settings struct {
	Versions      []string `json:"versions"`
	Regions       []string `json:"regions"`
	InstanceTypes []string `json:"instanceTypes"`
}

// moves map old values to the control plane's present fields, which were renamed without a new API version.
var moves = []cluster.ValueMove{
	{From: "instanceType", To: "defaultMachinePoolSpec.instanceType"},
	{From: "autoscaling", To: "defaultMachinePoolSpec.autoscaling"},
	{From: "accountID"},
	{From: "creatorARN"},
}

// Load gives a template the driver's schema, unless it has its own.
func (Driver) Load(t cluster.Template, _ fs.FS) (cluster.Template, error) {
	s, err := driver.DecodeSettings[settings](t.Settings)
	if err != nil {
		return t, err
	}
	for _, offered := range s.Versions {
		if parseVersion(offered) == nil {
			return t, fmt.Errorf("settings: versions: %q %s", offered, mustBeVersion)
		}
	}
	if len(t.Schema) == 0 {
		t.Schema = s.schema()
	}
	t.OptionsSchema = optionsSchema
	t.Hidden = append(t.Hidden, identityField, secretField)
	t.Moves = append(t.Moves, moves...)
	return t, nil
}

// schema returns the driver's own values schema, with the template's suggestions added to its definitions.
func (s settings) schema() json.RawMessage {
	var definitions map[string]any
	_ = json.Unmarshal(jsonedit.Definitions(valuesSchema).JSON(), &definitions) // The schema is embedded, and known to be valid.
	for name, offered := range map[string][]string{"version": s.Versions, "region": s.Regions, "instanceType": s.InstanceTypes} {
		if len(offered) > 0 {
			driver.Field[map[string]any](definitions, name)["x-suggestions"] = offered
		}
	}
	return jsonedit.Define(valuesSchema, definitions)
}

// ResolveTemplate returns the template as it is, since nothing on a hub affects it.
func (Driver) ResolveTemplate(t cluster.Template, _ driver.Env) cluster.Template { return t }
