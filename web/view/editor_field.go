package view

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/a-h/templ"

	"slipway.dev/slipway/internal/form"
)

// longDescription is the length from which a description needs a row of its own.
const longDescription = 180

// buttonAttributes returns the attributes of a field's button. Its URL fragment scrolls back to the field when scripts are off.
func buttonAttributes(f *form.Field, verb form.ButtonAction) templ.Attributes {
	place := f
	if verb == form.Remove {
		place = f.Parent
	}
	return templ.Attributes{"name": form.ActionName, "value": f.Action(verb), "formaction": "#" + place.ID()}
}

func toggle(f *form.Field) form.ButtonAction {
	if f.Open {
		return form.Shut
	}
	return form.Open
}

// control returns the attributes that every kind of control has.
func (e *Editor) control(f *form.Field, name string) templ.Attributes {
	attributes := e.described(f.ID(), f.Problems, name == "")
	attributes["name"], attributes["disabled"] = f.Name(form.ValueRole), f.Locked
	if name != "" {
		attributes["aria-label"] = name
	}
	if f.MustFill() {
		attributes["aria-required"] = "true"
	}
	if f.Kind == form.Number {
		attributes["inputmode"] = "decimal"
	}
	if len(f.Suggestions) > 0 && !isWide(f) {
		attributes["list"] = f.ID() + "_list"
	}
	return attributes
}

// described returns the ARIA attributes that link a control to its problems and its help text.
func (e *Editor) described(id string, findings []form.Finding, hasHelp bool) templ.Attributes {
	attributes := templ.Attributes{"id": id}
	var about []string
	shown := e.shown(findings)
	if len(shown) > 0 {
		about = append(about, id+"_problems")
	}
	if hasHelp {
		about = append(about, id+"_help")
	}
	if about != nil {
		attributes["aria-describedby"] = strings.Join(about, " ")
	}
	if slices.ContainsFunc(shown, form.Finding.Blocks) {
		attributes["aria-invalid"] = "true"
	}
	return attributes
}

func branchLabel(f *form.Field) string { return cmp.Or(f.BranchLabel, "Kind") }

func shownIn(f *form.Field, role form.ControlRole) string {
	shown, _ := f.ShownValue(role)
	return shown
}

func isWide(f *form.Field) bool {
	return f.Kind == form.YAML || f.Kind == form.Text && strings.ContainsAny(shownIn(f, form.ValueRole), "\r\n")
}

func fillsRow(f *form.Field) bool { return isWide(f) || len(f.Description) > longDescription }

func rows(text string, least, most int) int {
	return min(max(strings.Count(text, "\n")+1, least), most)
}

func placeholder(f *form.Field) string {
	switch {
	case f.Nulled():
		return "Default removed"
	case f.Kind == form.YAML && f.DefaultYAML() != "":
		return "# Default\n" + f.DefaultYAML()
	case f.Default != "":
		return f.Default + " (default)"
	case f.Example != "":
		return "e.g. " + f.Example
	}
	return ""
}

func unsetLabel(f *form.Field) string {
	switch {
	case f.Nulled():
		return "Default removed"
	case f.Default != "":
		return f.Default + " (default)"
	case f.MustFill():
		return "Choose…"
	}
	return "Not set"
}

func position(f *form.Field, value string) string {
	word := "Off"
	if value == "true" {
		word = "On"
	}
	if !f.Changed && !f.IsItem {
		word += " (default)"
	}
	return word
}

func sizeOf(f *form.Field) string {
	switch {
	case f.Kind == form.Group && f.CountControls() > 0:
		return count(f.CountControls(), "setting")
	case f.Kind != form.Group && len(f.Children) > 0:
		return countAs(len(f.Children), "entry", "entries")
	}
	return ""
}

// shortPath returns a field's YAML key or path, or "" if its label already says as much.
func shortPath(f *form.Field) string {
	steps := f.Path.Segments()
	switch {
	case f.Kind == form.Group || len(steps) == 0 || f.Exposed:
		return ""
	case f.Promoted && len(steps) > 1:
		return string(f.Path)
	}
	if key := steps[len(steps)-1].Key; !strings.EqualFold(key, strings.ReplaceAll(f.Label, " ", "")) {
		return key
	}
	return ""
}

// sentence turns a message that follows a field's name into one that stands alone: "is required" becomes "Required".
func sentence(message string) string {
	message = strings.TrimPrefix(message, "is ")
	first, size := utf8.DecodeRuneInString(message)
	if word, _, _ := strings.Cut(message, " "); size == 0 || strings.ContainsFunc(word, func(c rune) bool { return !unicode.IsLower(c) }) {
		return message
	}
	return string(unicode.ToUpper(first)) + message[size:]
}
