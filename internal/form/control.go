package form

import (
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"

	"slipway.dev/slipway/internal/schema"
	"slipway.dev/slipway/internal/values"
)

const (
	numeric = values.Integer | values.Number
	scalar  = values.String | numeric | values.Boolean
)

// types returns what the field may hold: by the schema, or else going by its default.
func (f *Field) types() values.Type {
	types := f.node.Types &^ values.Null
	switch {
	case types != 0:
		return types
	case len(f.node.Keys()) > 0 || f.node.TakesEntries():
		return values.Map
	case f.node.DescribesItems():
		return values.List
	case schema.TypeOf(f.byDefault())&numeric != 0:
		return numeric
	}
	return schema.TypeOf(f.byDefault()) & scalar
}

func (f *Field) kind() Kind {
	types, held := f.types(), schema.TypeOf(f.own)
	fits := func(want values.Type) bool { return f.own == nil || held&want != 0 }
	switch {
	case f.Parent == nil:
		return Group
	case f.node.Secret || f.Path.WithinAny(f.tree.Secrets):
		return Secret
	case length(f.own) > maxChildren && (held == values.List || f.node.TakesEntries()):
		return YAML
	case types&values.Map != 0 && types&scalar == 0 && fits(values.Map) && len(f.node.Keys()) > 0:
		return Group
	case types == values.Map && fits(values.Map) && f.node.TakesEntries():
		return Map
	case types == values.List && fits(values.List) && f.node.DescribesItems():
		return List
	case f.allowed != nil && fits(scalar):
		return Select
	case types == 0 || types&^scalar != 0 || !fits(scalar):
		return YAML
	case f.node.Options != nil:
		return Select
	case types == values.Boolean:
		// A switch has no position for "not set".
		if _, known := f.switchState(); known {
			return Switch
		}
		return Select
	case types&^numeric == 0:
		return Number
	}
	return Text
}

func (f *Field) switchState() (on, known bool) {
	value := f.byDefault()
	if _, hasDefault := value.(bool); !hasDefault && !f.IsItem && !f.IsEntry || f.Required && f.merged() == nil {
		return false, false
	}
	if f.written {
		value = f.own
	}
	on, known = value.(bool)
	return on, known
}

func (t *Tree) fillControl(f *Field) {
	shown := f.own
	if f.IsEntry && !f.written {
		shown = f.baseline
	}
	if fallback := f.byDefault(); !isEmpty(fallback) && !f.Nulled() && f.Kind != YAML {
		f.Default = schema.FormatValue(fallback)
	}
	if len(f.node.Examples) > 0 {
		f.Example = schema.FormatValue(f.node.Examples[0])
	}
	switch f.Kind {
	case Switch:
		on, _ := f.switchState()
		f.Value = strconv.FormatBool(on)
	case Select:
		f.fillOptions(shown)
	case YAML:
		if shown != nil && t.document.Has(f.Path) {
			f.Value = t.document.Subtree(f.Path).Text()
		} else if shown != nil {
			f.Value = values.Marshal(shown)
		}
	default:
		f.Value = formatValue(shown)
		for _, suggestion := range slices.Concat(f.node.Suggestions, f.node.Examples) {
			if text := formatValue(suggestion); text != "" && !slices.Contains(f.Suggestions, text) {
				f.Suggestions = append(f.Suggestions, text)
			}
		}
	}
}

// DefaultYAML returns the field's default as YAML, or "" if it has none.
func (f *Field) DefaultYAML() string {
	if isEmpty(f.byDefault()) {
		return ""
	}
	return values.Marshal(f.byDefault())
}

// Nulled reports whether the user's YAML sets the field to null, which removes its default.
func (f *Field) Nulled() bool { return f.written && f.own == nil && f.baseline != nil }

func (f *Field) options() []schema.Option {
	if f.allowed != nil {
		return f.allowed
	}
	if f.node.Options == nil {
		return []schema.Option{{Value: true, Title: "Yes"}, {Value: false, Title: "No"}}
	}
	return f.node.Options
}

func (f *Field) fillOptions(shown any) {
	f.Value = optionValue(shown)
	listed := shown == nil
	for _, option := range f.options() {
		value := optionValue(option.Value)
		f.Options = append(f.Options, Option{value, option.Title})
		listed = listed || value == f.Value
		if f.Default != "" && value == optionValue(f.byDefault()) {
			f.Default = option.Title
		}
	}
	if !listed {
		f.Options = append(f.Options, Option{f.Value, schema.FormatValue(shown)})
	}
}

// optionValue keeps the empty string apart from the option that sets nothing.
func optionValue(value any) string {
	if value == "" {
		return `""`
	}
	return formatValue(value)
}

func formatValue(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case string:
		return value
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	}
	encoded, _ := json.Marshal(value)
	return string(encoded)
}

// read returns the value that was typed or picked. What does not fit the
// field's type stays text, so that validation can say what is wrong with it.
func (f *Field) read(typed string) any {
	types := f.types()
	if f.Kind == Select || f.Kind == Switch {
		for _, option := range f.options() {
			if optionValue(option.Value) == typed {
				return option.Value
			}
		}
	}
	if types&values.Boolean != 0 && (typed == "true" || typed == "false") {
		return typed == "true"
	}
	var number any
	digits := strings.TrimSpace(typed)
	if whole, err := strconv.ParseInt(digits, 10, 64); err == nil {
		number = whole
	} else if fraction, err := strconv.ParseFloat(digits, 64); err == nil && math.Abs(fraction) < 1<<53 && types&values.Number != 0 {
		number = fraction
	}
	// Where text is allowed too, 007 and 1.40 are text: as numbers they would lose digits.
	if number != nil && types&numeric != 0 && (types&values.String == 0 || formatValue(number) == typed) {
		return number
	}
	return typed
}

func length(value any) int {
	items, _ := value.([]any)
	entries, _ := value.(map[string]any)
	return len(items) + len(entries)
}

func isEmpty(value any) bool {
	return value == nil || value == "" || schema.TypeOf(value)&(values.List|values.Map) != 0 && length(value) == 0
}
