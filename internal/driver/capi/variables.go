package capi

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/schema"
)

// variableCheck judges variables as the webhook does, with the same libraries.
type variableCheck struct {
	class class
	in    driver.Input
}

func (k variableCheck) variables(given map[string]any) cluster.Problems {
	var problems cluster.Problems
	for _, v := range k.class.Variables {
		if value, set := given[v.Name]; set {
			problems = append(problems, k.value(v, cluster.Path("variables").Key(v.Name), value)...)
		}
	}
	for _, name := range k.class.externalNames(given) {
		problems = append(problems, k.external(name, cluster.Path("variables").Key(name))...)
	}
	return problems
}

// externalNames returns, sorted, the given variables that only a runtime extension can define.
func (c class) externalNames(given map[string]any) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(given)), func(name string) bool { return !c.isExternal(name) })
}

func (k variableCheck) external(name string, at cluster.Path) (problems cluster.Problems) {
	const message = "is left for the hub to check, as the class's runtime extension may define it"
	if near, ok := schema.ClosestSpelling(name, k.class.variableNames()); ok {
		problems.Warn(at, "%s; did you mean %s?", message, near)
	} else {
		problems.Note(at, message)
	}
	return problems
}

func (k variableCheck) overrides(g *group) cluster.Problems {
	var problems cluster.Problems
	seen := map[string]bool{}
	for i, override := range driver.Items[map[string]any](g.fields, "variables", "overrides") {
		at := g.path("variables.overrides").Index(i)
		name := driver.Field[string](override, "name")
		known := slices.IndexFunc(k.class.Variables, func(v variable) bool { return v.Name == name })
		if known < 0 && !k.class.ExternalVariables || override["value"] == nil {
			continue
		}
		if seen[name] {
			problems.Add(at.Key("name"), "is already overridden in this list")
		}
		seen[name] = true
		if known < 0 {
			problems = append(problems, k.external(name, at.Key("name"))...)
			continue
		}
		problems = append(problems, k.value(k.class.Variables[known], at.Key("value"), override["value"])...)
	}
	return problems
}

func (k variableCheck) value(v variable, at cluster.Path, value any) cluster.Problems {
	var problems cluster.Problems
	rules, err := rulesOf(v.Schema)
	if err != nil {
		problems.Warn(at, "is left for the hub to check, as the class's schema for it is not valid: %v", err)
		return problems
	}
	wrapped := map[string]any{wrapper: runtime.DeepCopyJSONValue(value)}
	defaulting.Default(wrapped, rules.structure)

	faults := validation.ValidateCustomResource(nil, wrapped, rules.shape)
	if len(faults) > 0 && k.schemaRefuses(at) {
		return nil
	}
	if len(faults) == 0 {
		// With no old value, rules that compare with oldSelf are skipped. The hub's dry run applies them.
		faults, _ = rules.cel().Validate(context.Background(), nil, rules.structure, wrapped, nil, celconfig.RuntimeCELCostBudget)
	}
	for _, fault := range faults {
		segments := resolve(wrapped, fault.Field)
		problems.Add(at.Join(segments[min(1, len(segments)):]...), "%s", messageOf(fault))
	}
	return problems
}

// schemaRefuses reports whether the form's schema already finds a problem at a path. Its messages are clearer than those of
// Kubernetes.
func (k variableCheck) schemaRefuses(at cluster.Path) bool {
	form, err := schema.Compile(k.in.Template.Schema)
	return err == nil && slices.ContainsFunc(form.Validate(k.in.Merged), func(p cluster.Problem) bool { return p.Path.Within(at) })
}

func messageOf(fault *field.Error) string {
	if rule, unworded := strings.CutPrefix(fault.Detail, "failed rule: "); unworded {
		return "must meet the class's rule " + rule
	}
	if _, complaint, named := strings.Cut(fault.Detail, " in body "); named {
		// What follows a colon is the value, which may be a secret.
		complaint, _, _ = strings.Cut(complaint, `: "`)
		return complaint
	}
	return cmp.Or(fault.Detail, strings.ToLower(fault.Type.String()))
}

// wrapper is the one field of the object that a variable is put in, since Kubernetes only validates objects.
const wrapper = "value"

type rules struct {
	structure *structural.Structural
	shape     validation.SchemaValidator
	// cel returns nil, which accepts everything, for a schema without rules.
	cel func() *cel.Validator
}

// compiled maps a variable's schema to a func() (rules, error). It grows only when operators change classes.
var compiled sync.Map

func rulesOf(raw json.RawMessage) (rules, error) {
	compile, _ := compiled.LoadOrStore(string(raw), sync.OnceValues(func() (rules, error) { return compileRules(raw) }))
	return compile.(func() (rules, error))()
}

func compileRules(raw json.RawMessage) (rules, error) {
	var published apiextensionsv1.JSONSchemaProps
	if err := json.Unmarshal(raw, &published); err != nil {
		return rules{}, err
	}
	var inner apiextensions.JSONSchemaProps
	if err := apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(&published, &inner, nil); err != nil {
		return rules{}, err
	}
	wrapped := &apiextensions.JSONSchemaProps{Type: "object", Properties: map[string]apiextensions.JSONSchemaProps{wrapper: inner}}
	structure, err := structural.NewStructural(wrapped)
	if err != nil {
		return rules{}, err
	}
	shape, _, err := validation.NewSchemaValidator(wrapped)
	return rules{
		structure: structure,
		shape:     shape,
		cel:       sync.OnceValue(func() *cel.Validator { return cel.NewValidator(structure, false, celconfig.PerCallLimit) }),
	}, err
}

// withDefaults returns the values with the class's defaults for its variables, as the webhook fills them in.
func (c class) withDefaults(merged map[string]any) map[string]any {
	variables := map[string]any{}
	maps.Copy(variables, driver.Field[map[string]any](merged, "variables"))
	for _, v := range c.Variables {
		rules, err := rulesOf(v.Schema)
		if err != nil {
			continue // variableCheck warns of it.
		}
		wrapped := map[string]any{}
		if value := variables[v.Name]; value != nil {
			wrapped[wrapper] = runtime.DeepCopyJSONValue(value)
		}
		defaulting.Default(wrapped, rules.structure)
		if wrapped[wrapper] != nil {
			variables[v.Name] = wrapped[wrapper]
		}
	}
	defaulted := map[string]any{}
	maps.Copy(defaulted, merged)
	defaulted["variables"] = variables
	return defaulted
}
