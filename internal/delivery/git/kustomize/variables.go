package kustomize

import (
	"regexp"
	"strings"

	"slipway.dev/slipway/internal/cluster"
)

// Variables are a Flux Kustomization's postBuild.substitute. They are nil if it substitutes nothing,
// and empty if all of its variables are on the hub.
type Variables map[string]string

const substitutionSwitch = "kustomize.toolkit.fluxcd.io/substitute"

var (
	substitution = regexp.MustCompile(`\$\$|\$\{[^}\n]*\}?`)
	variable     = regexp.MustCompile(`^\$\{(\w+)(:[=-]([^$]*))?\}$`)
)

// Substituted returns the first piece of a text that Flux would replace, or "".
func Substituted(text string) string { return substitution.FindString(text) }

// fill returns the text as Flux applies it, and the first placeholder that it could not fill.
func (v Variables) fill(text string) (filled, unknown string) {
	if v == nil {
		return text, ""
	}
	return substitution.ReplaceAllStringFunc(text, func(found string) string {
		match := variable.FindStringSubmatch(found)
		if found == "$$" {
			return "$"
		} else if match != nil {
			if value, defined := v[match[1]]; defined && (value != "" || match[2] == "") {
				return strings.ReplaceAll(value, "\n", "")
			} else if match[2] != "" {
				return match[3]
			}
		}
		if unknown == "" {
			unknown = found
		}
		return found
	}), unknown
}

func (v Variables) object(manifest string) (Object, error) {
	object, err := Parse(manifest)
	if err != nil || object.Text(cluster.Path("metadata.labels").Key(substitutionSwitch)) == "disabled" ||
		object.Text(cluster.Path("metadata.annotations").Key(substitutionSwitch)) == "disabled" {
		return object, err
	}
	filled, unknown := v.fill(manifest)
	if unknown != "" {
		return object, refuse("%s uses %s, which Slipway cannot fill in from the Flux Kustomization's postBuild.substitute.", object.Ref, unknown)
	}
	return Parse(filled)
}
