package schema

import (
	"encoding/json"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"
)

var typeWords = map[string]string{
	"string": "text", "integer": "a whole number", "number": "a number", "boolean": "true or false",
	"null": "null", "array": "a list", "object": "a map of keys and values",
}

var formatWords = map[string]string{
	"cidr":      "an address range, such as 10.0.0.0/16",
	"date":      "a date, such as 2030-01-31",
	"date-time": "a date and time, such as 2030-01-31T12:00:00Z",
	"duration":  "a duration, such as PT1H",
	"email":     "an email address",
	"hostname":  "a host name",
	"ipv4":      "an IPv4 address, such as 10.0.0.1",
	"ipv6":      "an IPv6 address",
	"uri":       "a URL with its scheme, such as https://example.com",
	"uuid":      "a UUID",
}

// describe says what a keyword of r asks for. The value only picks a suggestion, and is never quoted.
func (s *Schema) describe(r *rule, keyword string, value any) string {
	switch keyword {
	case "type":
		var words []string
		for _, name := range r.Types {
			if name != "null" || len(r.Types) == 1 {
				words = append(words, typeWords[name])
			}
		}
		return "must be " + list(words, "or")
	case "const":
		return "must be " + FormatValue(nativeNumbers(r.Constant[0]))
	case "enum":
		return describeEnum(r.Enum, value)
	case "format":
		if words, ok := formatWords[r.Format]; ok {
			return "must be " + words
		}
		return "must be a valid " + r.Format
	case "pattern":
		return describePattern(r.Pattern, s.sample(r))
	case "minLength":
		if r.MinLength == 1 {
			return "must not be empty"
		}
		return "must be at least " + count(r.MinLength, "character", "characters")
	case "maxLength":
		return "must be at most " + count(r.MaxLength, "character", "characters")
	case "minimum":
		return "must be at least " + number(r.Minimum)
	case "maximum":
		return "must be at most " + number(r.Maximum)
	case "exclusiveMinimum":
		return "must be more than " + number(r.ExclusiveMinimum)
	case "exclusiveMaximum":
		return "must be less than " + number(r.ExclusiveMaximum)
	case "multipleOf":
		return "must be a multiple of " + number(r.MultipleOf)
	case "minItems":
		return "must have at least " + count(r.MinItems, "item", "items")
	case "maxItems":
		return "must have at most " + count(r.MaxItems, "item", "items")
	case "additionalItems":
		return "must have at most " + count(len(tuple(r)), "item", "items")
	case "minProperties":
		return "must have at least " + count(r.MinProperties, "entry", "entries")
	case "maxProperties":
		return "must have at most " + count(r.MaxProperties, "entry", "entries")
	case "uniqueItems":
		return "must not have the same item twice"
	case "minContains":
		return "must have at least " + count(r.MinContains, "item", "items") + s.ofKind(r.Contains)
	case "maxContains":
		return "must have at most " + count(r.MaxContains, "item", "items") + s.ofKind(r.Contains)
	case "contentEncoding":
		return "must be encoded as " + r.ContentEncoding
	case "contentMediaType":
		return "must be valid " + r.ContentMediaType
	case "not":
		return describeNot(r.Not)
	}
	return "is not allowed here"
}

func describeEnum(allowed []any, value any) string {
	const most = 12
	words := make([]string, len(allowed))
	for i, option := range allowed {
		words[i] = FormatValue(nativeNumbers(option))
	}
	if len(words) <= most {
		return "must be " + list(words, "or")
	}
	message := fmt.Sprintf("must be one of %d choices, such as %s", len(words), list(words[:3], "or"))
	if text, ok := value.(string); ok {
		if near, ok := ClosestSpelling(text, words); ok {
			message += "; did you mean " + near + "?"
		}
	}
	return message
}

func describeNot(not *rule) string {
	switch {
	case len(not.Required) == 1:
		return "must not have " + not.Required[0]
	case len(not.Required) > 1:
		return "must not have " + list(not.Required, "and") + " together"
	case len(not.Constant)+len(not.Enum) > 0:
		return strings.Replace(describeEnum(slices.Concat(not.Constant, not.Enum), nil), "must", "must not", 1)
	case not.Pattern != nil:
		return "must not match the pattern " + not.Pattern.String()
	}
	return "has a value that the template rules out"
}

func (s *Schema) ofKind(r *rule) string {
	if len(r.Constant) > 0 {
		return " equal to " + FormatValue(nativeNumbers(r.Constant[0]))
	}
	if title := s.notes[r].title; title != "" {
		return " of the kind " + strconv.Quote(title)
	}
	return " of the kind that the template asks for"
}

// sample returns an example or default of r that fits its pattern.
func (s *Schema) sample(r *rule) string {
	n := s.notes[r]
	for _, candidate := range append(slices.Clip(n.examples), n.fallback) {
		if text, ok := candidate.(string); ok && text != "" && !n.secret && r.Pattern.MatchString(text) {
			return text
		}
	}
	return ""
}

// keyRule says what the keys of a map with key patterns must look like.
func keyRule(r *rule) string {
	var messages []string
	for _, pattern := range keyPatterns(r) {
		messages = append(messages, describePattern(pattern, ""))
	}
	return either(messages)
}

// FormatValue returns a value from a schema as one short line for people.
func FormatValue(value any) string {
	if text, ok := value.(string); ok {
		if text == "" {
			return "empty"
		}
		return text
	}
	encoded, _ := json.Marshal(value)
	return string(encoded)
}

// either joins messages of which any one would do.
func either(messages []string) string {
	messages = slices.Compact(messages)
	for i := len(messages) - 1; i > 0; i-- {
		messages[i] = strings.TrimPrefix(messages[i], "must ")
		if strings.HasPrefix(messages[0], "must be ") {
			messages[i] = strings.TrimPrefix(messages[i], "be ")
		}
	}
	return list(messages, "or")
}

func list(words []string, conjunction string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	last := len(words) - 1
	return strings.Join(words[:last], ", ") + " " + conjunction + " " + words[last]
}

func count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return strconv.Itoa(n) + " " + many
}

func number(n *big.Rat) string {
	if n.IsInt() {
		return n.Num().String()
	}
	fraction, _ := n.Float64()
	return strconv.FormatFloat(fraction, 'f', -1, 64)
}
