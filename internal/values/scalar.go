package values

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"slipway.dev/slipway/internal/cluster"
)

// Type is the set of JSON types that a schema allows at a place. Zero means unknown.
type Type uint8

// The JSON types, as bits of a Type.
const (
	String Type = 1 << iota
	Integer
	Number
	Boolean
	Null
	List
	Map
)

// Types gives the types that a schema allows at each path, so that 1.40 can be read as a string or as a number.
type Types interface{ TypeAt(cluster.Path) Type }

var (
	nullWords = map[string]bool{"": true, "~": true, "null": true, "Null": true, "NULL": true}
	// booleanWords are those of YAML 1.1, which Helm and kubectl read.
	booleanWords = map[string]bool{
		"true": true, "True": true, "TRUE": true, "yes": true, "Yes": true, "YES": true,
		"on": true, "On": true, "ON": true, "y": true, "Y": true,
		"false": false, "False": false, "FALSE": false, "no": false, "No": false, "NO": false,
		"off": false, "Off": false, "OFF": false, "n": false, "N": false,
	}
	decimal = regexp.MustCompile(`^[-+]?(\.\d+|\d+(\.\d*)?)([eE][-+]?\d+)?$`)
)

// ReadScalar converts unquoted YAML text to a string, number, boolean or nil, preferring the wanted types.
func ReadScalar(text string, want Type) any {
	return (&node{kind: yaml.ScalarNode, value: text}).read(want)
}

// read returns a scalar's value as the first of the wanted types that it can be.
// A scalar that can be none of them keeps its own type, for the schema to refuse.
func (n *node) read(want Type) any {
	if n.isNull() {
		return nil
	}
	if n.typed && (want == 0 || want&String != 0) {
		return n.value
	}
	if truth, ok := booleanWords[n.value]; ok {
		word := strings.ToLower(n.value)
		switch {
		case want&String != 0 && (want&Boolean == 0 || word != strconv.FormatBool(truth)):
		case want&Boolean != 0, !n.typed:
			return truth
		}
		return n.value
	}
	number, ok := parseNumber(n.value)
	_, whole := number.(int64)
	fits := want&Number != 0 || whole && want&Integer != 0
	switch {
	case !ok, n.typed && !fits:
		return n.value
	case want&String != 0 && (!fits || formatScalar(number) != n.value):
		return n.value
	case want == 0 && isIdentifier(n.value):
		return n.value
	}
	return number
}

// isAmbiguous reports whether a scalar's value depends on its type. Most do not, which spares asking the schema.
func (n *node) isAmbiguous() bool {
	_, isBoolean := booleanWords[n.value]
	_, isNumber := parseNumber(n.value)
	return isBoolean || isNumber
}

// isIdentifier reports whether digits would not survive as a number: they are
// too many, or start with a zero and are longer than a file mode.
func isIdentifier(text string) bool {
	if strings.Trim(text, "0123456789") != "" {
		return false
	}
	if _, err := strconv.ParseInt(text, 10, 64); err != nil {
		return true
	}
	return text[0] == '0' && len(text) > len("00644")
}

func parseNumber(text string) (any, bool) {
	if text == "" || !strings.ContainsAny(text[:1], "+-.0123456789") {
		return nil, false
	}
	text = strings.ReplaceAll(text, "_", "")
	if whole, err := strconv.ParseInt(text, 0, 64); err == nil {
		return whole, true
	}
	if !decimal.MatchString(text) {
		return nil, false
	}
	fraction, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return nil, false
	}
	if fraction == math.Trunc(fraction) && math.Abs(fraction) < 1<<53 {
		return int64(fraction), true
	}
	return fraction, true
}

// formatScalar formats null, a boolean or a number. Exponents are avoided, as readers disagree on them.
func formatScalar(value any) string {
	switch value := value.(type) {
	case bool:
		return strconv.FormatBool(value)
	case int64:
		return strconv.FormatInt(value, 10)
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	}
	return "null"
}
