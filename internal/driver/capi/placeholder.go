package capi

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"

	kubeyaml "k8s.io/apimachinery/pkg/util/yaml"

	"slipway.dev/slipway/internal/driver"
)

var (
	// placeholder matches clusterctl's ${NAME} and ${NAME:=default}. Of two nested ones, it matches the inner.
	placeholder = regexp.MustCompile(`\$\{ *(\w+) *(:?[=-]([^{}]*))?\}`)
	// unknownValue marks a placeholder that has no value. Unlike ${NAME}, it is valid YAML between brackets.
	unknownValue = regexp.MustCompile(`\$~(\w+)~`)
)

// fillPlaceholders replaces each placeholder with its known value or else its default, as clusterctl would.
// One with neither becomes an unknownValue. The result is only read, never applied.
func fillPlaceholders(document []byte, known map[string]string) []byte {
	return replacePlaceholders(document, func(name string, fallback []byte) []byte {
		if value, ok := known[name]; ok {
			return []byte(value)
		}
		return fallback
	})
}

// replacePlaceholders asks valueOf for each placeholder, with its default or nil. For nil, it writes an unknownValue.
func replacePlaceholders(document []byte, valueOf func(name string, fallback []byte) []byte) []byte {
	for {
		filled := placeholder.ReplaceAllFunc(document, func(match []byte) []byte {
			parts := placeholder.FindSubmatch(match)
			name := string(parts[1])
			if value := valueOf(name, parts[3]); value != nil {
				return value
			}
			return []byte("$~" + name + "~")
		})
		if bytes.Equal(filled, document) {
			return filled
		}
		document = filled
	}
}

// asPlaceholders turns each unknownValue back into what the file's author wrote.
func asPlaceholders(text string) string { return unknownValue.ReplaceAllString(text, "$${${1}}") }

// placeholderValues works out the placeholders in a class's name and namespace from the settings,
// so that they have the same value wherever else the file uses them.
func (s settings) placeholderValues(documents [][]byte) map[string]string {
	var classes []*driver.Object
	for _, document := range documents {
		object := &driver.Object{}
		unfilled := replacePlaceholders(document, func(string, []byte) []byte { return nil })
		if kubeyaml.Unmarshal(unfilled, &object.Object) == nil && driver.KindOf(object) == classKind {
			classes = append(classes, object)
		}
	}
	// Of ${NAME} and ${NAME}-ha, the second is the one that lab-ha means.
	fixedLength := func(class *driver.Object) int { return len(unknownValue.ReplaceAllString(class.GetName(), "")) }
	slices.SortStableFunc(classes, func(a, b *driver.Object) int { return cmp.Compare(fixedLength(b), fixedLength(a)) })

	known := map[string]string{}
	for _, class := range classes {
		if matchPlaceholder(class.GetName(), s.Class, known) || len(classes) == 1 {
			matchPlaceholder(class.GetNamespace(), s.Namespace, known)
			break
		}
	}
	return known
}

// matchPlaceholder reports whether a pattern with at most one unknownValue can stand for the text, and records that value in known.
func matchPlaceholder(pattern, text string, known map[string]string) bool {
	fixed := unknownValue.Split(pattern, -1)
	if len(fixed) != 2 {
		return pattern == text
	}
	value, hasPrefix := strings.CutPrefix(text, fixed[0])
	value, hasSuffix := strings.CutSuffix(value, fixed[1])
	// A value with a placeholder of its own would be filled in without end.
	if !hasPrefix || !hasSuffix || value == "" || strings.Contains(value, "$") {
		return false
	}
	known[unknownValue.FindStringSubmatch(pattern)[1]] = value
	return true
}
