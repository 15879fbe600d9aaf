package kustomize

import (
	"cmp"
	"regexp"
	"strings"

	"slipway.dev/slipway/internal/cluster"
)

// Variables are a Flux Kustomization's postBuild.substitute. They are nil if it substitutes nothing,
// and empty if all of its variables are on the hub.
type Variables map[string]string

// SubstitutionSwitch is the label or annotation that keeps Flux from replacing variables in an object, if it is "disabled".
const SubstitutionSwitch = "kustomize.toolkit.fluxcd.io/substitute"

var (
	substitution = regexp.MustCompile(`\$\$|\$\{[^}\n]*\}?`)
	variable     = regexp.MustCompile(`^\$\{(\w+)(:[=-]([^$]*))?\}$`)
)

// FirstSubstitution returns the first piece of a text that Flux would replace, or "".
func FirstSubstitution(text string) string { return substitution.FindString(text) }

// substitute returns the text as Flux applies it, and the first placeholder that it could not fill.
func (v Variables) substitute(text string) (filled, unknown string) {
	if v == nil {
		return text, ""
	}
	filled = substitution.ReplaceAllStringFunc(text, func(found string) string {
		if found == "$$" {
			return "$"
		}
		if match := variable.FindStringSubmatch(found); match != nil {
			value, defined := v[match[1]]
			hasDefault := match[2] != ""
			if defined && (value != "" || !hasDefault) {
				return strings.ReplaceAll(value, "\n", "")
			}
			if hasDefault {
				return match[3]
			}
		}
		unknown = cmp.Or(unknown, found)
		return found
	})
	return filled, unknown
}

func (v Variables) object(manifest string) (Object, error) {
	object, err := Parse(manifest)
	if err != nil {
		return object, err
	}
	if object.Text(cluster.Path("metadata.labels").Key(SubstitutionSwitch)) == "disabled" ||
		object.Text(cluster.Path("metadata.annotations").Key(SubstitutionSwitch)) == "disabled" {
		return object, nil
	}
	filled, unknown := v.substitute(manifest)
	if unknown != "" {
		return object, refuse("%s uses %s, which Slipway cannot fill in from the Flux Kustomization's postBuild.substitute.", object.Ref, unknown)
	}
	return Parse(filled)
}
