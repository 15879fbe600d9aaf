package k0rdent

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/jsonedit"
	"slipway.dev/slipway/internal/schema"
	"slipway.dev/slipway/internal/values"
)

const textSchema = `{"type":"string"}`

// setByController are the values that k0rdent's controller sets, and that a user therefore cannot.
var setByController = []cluster.Path{"clusterIdentity", "global", "auth", "audit.policyRef", "dataSource", "ipamEnabled"}

// featuredFields are the stock charts' keys for a cluster's location, size and machines. The form shows them on its first page.
var featuredFields = []cluster.Path{
	"subscriptionID", "project", "region", "location",
	"controlPlaneNumber", "controlPlane.instanceType", "controlPlane.vmSize", "controlPlane.flavor", "controlPlane.image.filter.name",
	"workersNumber", "worker.instanceType", "worker.vmSize", "worker.flavor", "worker.image.filter.name", "machines.machineType",
	"machinePools.system.count", "machinePools.system.vmSize", "machinePools.user.count", "machinePools.user.vmSize",
}

// ManagedValues removes the values that the controller supplies. A pasted clusterIdentity may well be someone else's.
func (Driver) ManagedValues(cluster.Template, cluster.Spec, driver.Env) []driver.ManagedValue {
	managed := make([]driver.ManagedValue, len(setByController))
	for i, path := range setByController {
		managed[i].Path = path
	}
	return managed
}

// fromChart turns a chart's own schema and defaults into those of a form.
func fromChart(t cluster.Template) (cluster.Template, error) {
	defaults, problems := values.Parse("values.yaml", t.Defaults)
	if defaults == nil {
		return t, fmt.Errorf("values.yaml: %s", problems[0])
	}
	if len(t.Schema) == 0 {
		t.Schema = derivedSchema(defaults, "", defaults.Data(nil))
		t.Schema = jsonedit.Edit(t.Schema, nil, func(root jsonedit.Object) jsonedit.Object {
			return root.With(schema.InferredKey, json.RawMessage("true"))
		})
	}
	var err error
	for _, path := range setByController {
		t.Schema = withoutProperty(t.Schema, path)
		if defaults.Has(path) {
			err = errors.Join(err, defaults.Delete(path))
		}
	}
	for _, key := range []string{clusterLabels, "clusterAnnotations"} {
		t.Schema = jsonedit.Edit(t.Schema, []string{"properties", key}, withTextEntries)
	}
	compiled, compileErr := schema.Compile(t.Schema)
	if compileErr != nil {
		return t, compileErr
	}
	// Left in the defaults, an unused group would put its required fields on the form's first page.
	for _, path := range findBlanks(compiled.Root(), compiled.Read(defaults), "").unusedGroups {
		err = errors.Join(err, defaults.Delete(path))
	}
	if err != nil {
		return t, fmt.Errorf("values.yaml: %w", err)
	}

	t.Defaults = defaults.Text()
	t.OptionsSchema = optionsSchema(nil)
	// Hide clusterLabels from the form, since the request's labels replace it.
	t.Hidden = slices.Concat(t.Hidden, setByController, []cluster.Path{clusterLabels})
	if len(t.Featured) == 0 {
		t.Featured = slices.DeleteFunc(slices.Clone(featuredFields), func(path cluster.Path) bool { return !defaults.Has(path) })
	}
	return t, nil
}

// withoutProperty removes a property from a schema, and the demand for it.
func withoutProperty(raw json.RawMessage, path cluster.Path) json.RawMessage {
	var keys []string
	for _, segment := range path.Segments() {
		keys = append(keys, "properties", segment.Key)
	}
	last := len(keys) - 1
	raw = jsonedit.Edit(raw, keys[:last], func(properties jsonedit.Object) jsonedit.Object { return properties.Without(keys[last]) })
	return jsonedit.Edit(raw, keys[:last-1], func(rules jsonedit.Object) jsonedit.Object {
		var required []string
		if json.Unmarshal(rules.Get("required"), &required) != nil {
			return rules
		}
		// Draft 4 allows no empty list.
		required = slices.DeleteFunc(required, func(key string) bool { return key == keys[last] })
		if len(required) == 0 {
			return rules.Without("required")
		}
		return rules.With("required", jsonedit.Encode(required))
	})
}

// withTextEntries declares a map's entries to be strings, which the charts omit. Otherwise a label of 1.40 would be read as a number.
func withTextEntries(rules jsonedit.Object) jsonedit.Object {
	if entries := rules.Get("additionalProperties"); entries != nil && string(entries) != "true" {
		return rules
	}
	return rules.With("additionalProperties", json.RawMessage(textSchema))
}

// derivedSchema describes a default value, for a chart that has no schema.
func derivedSchema(defaults *values.Document, at cluster.Path, value any) json.RawMessage {
	var rules jsonedit.Object
	switch value := value.(type) {
	case map[string]any:
		var properties jsonedit.Object
		for _, key := range defaults.Keys(at) {
			properties = properties.With(key, derivedSchema(defaults, at.Key(key), value[key]))
		}
		rules = rules.With("type", jsonedit.Encode("object")).With("properties", properties.JSON())
	case []any:
		// One item says little about the others, unless it is text.
		rules = rules.With("type", jsonedit.Encode("array"))
		if len(value) > 0 && !slices.ContainsFunc(value, func(item any) bool { return schema.TypeOf(item) != values.String }) {
			rules = rules.With("items", json.RawMessage(textSchema))
		}
	case string:
		rules = rules.With("type", jsonedit.Encode("string"))
	case bool:
		rules = rules.With("type", jsonedit.Encode("boolean"))
	case int64:
		rules = rules.With("type", jsonedit.Encode("integer"))
	case float64:
		rules = rules.With("type", jsonedit.Encode("number"))
	}
	return rules.JSON()
}

// blanks are the required fields that hold "". The charts' defaults are full of them, so the schema alone lets them pass.
type blanks struct {
	mustFill []cluster.Path
	// unusedGroups are optional and hold nothing at all, so their required fields may stay blank.
	unusedGroups []cluster.Path
}

func findBlanks(node *schema.Node, data map[string]any, at cluster.Path) (found blanks) {
	if data["enabled"] == false {
		return found
	}
	for _, key := range node.Keys() {
		switch value := data[key].(type) {
		case string:
			if value == "" && node.Requires(key) {
				found.mustFill = append(found.mustFill, at.Key(key))
			}
		case map[string]any:
			inner := findBlanks(node.Child(cluster.PathSegment{Key: key}), value, at.Key(key))
			if len(inner.mustFill) > 0 && !node.Requires(key) && len(driver.OmitEmpty(value)) == 0 {
				inner = blanks{unusedGroups: []cluster.Path{at.Key(key)}}
			}
			found.mustFill = append(found.mustFill, inner.mustFill...)
			found.unusedGroups = append(found.unusedGroups, inner.unusedGroups...)
		}
	}
	return found
}
