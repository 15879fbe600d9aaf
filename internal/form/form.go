// Package form turns a schema and a values text into fields, and posted fields into edits of that text.
// The text is the only state: a control that has not changed leaves it alone.
package form

import (
	"fmt"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/schema"
	"slipway.dev/slipway/internal/values"
)

// Form is the schema, defaults and settings from which the fields for one YAML text are made.
type Form struct {
	// Name is the name of the text's own control, and starts the names of all others.
	Name   string
	Schema *schema.Schema
	// Underlay holds the defaults and presets, which apply wherever the YAML sets nothing.
	Underlay values.Underlay
	// These are patterns, as in cluster.Template.
	Featured, Hidden, Locked, Secrets []cluster.Path
	// Immutable holds the fields that can no longer change, each with the reason.
	Immutable map[cluster.Path]string
	// Restricted is set if the form shows only the Exposed fields.
	Restricted bool
	Exposed    []cluster.ExposedField
}

// State is the YAML that a user is editing, with which sections are open and what input is not saved yet.
type State struct {
	Text string
	// Base is the text that the fields show. It is Text, or the last Text that could be read.
	Base string
	// Open holds the sections that were opened, or with false, shut.
	Open map[cluster.Path]bool
	// Branches holds the oneOf alternative that the user picked, where the values do not show it.
	Branches map[cluster.Path]int
	// Unsaved holds, by control name, input that could not be written to the text.
	Unsaved map[string]string
	// Problems says why the Unsaved input could not be written.
	Problems cluster.Problems
	// Focus is the id of the element to move to after an action.
	Focus string
	// Editing is the name of the control that is being typed in, which must stay in view.
	Editing string
	// Discarded is set if the last edit took out values that the user did not clear one by one, such as a list's item.
	Discarded bool
}

// NewState returns the state of a text that has not been edited yet.
func NewState(text string) State {
	return State{
		Text: text, Base: text,
		Open: map[cluster.Path]bool{}, Branches: map[cluster.Path]int{}, Unsaved: map[string]string{},
	}
}

// ControlRole tells apart the controls of one field.
type ControlRole string

// A field can have controls for its value, its key, the key of a new entry, and its oneOf alternative.
const (
	ValueRole  ControlRole = ""
	KeyRole    ControlRole = "-key"
	NewKeyRole ControlRole = "-new"
	BranchRole ControlRole = "-branch"
)

// ButtonAction is what a button does to a field.
type ButtonAction string

// The buttons of a field. Open and Shut expand and collapse a section.
const (
	Add      ButtonAction = "add"
	Remove   ButtonAction = "remove"
	MoveUp   ButtonAction = "up"
	MoveDown ButtonAction = "down"
	Reset    ButtonAction = "reset"
	Open     ButtonAction = "open"
	Shut     ButtonAction = "shut"
)

// The names of the controls that all forms on a page share.
const (
	// ActionName is the name of every button. Its value comes from Field.Action.
	ActionName = "do"
	// ViewName repeats the actions that opened and shut sections.
	ViewName = "view"
	// EditingName carries State.Editing.
	EditingName = "editing"
)

// BaseName is the name of the control that carries State.Base.
func (f Form) BaseName() string { return f.Name + "-base" }

func (f Form) control(role ControlRole, path cluster.Path) string {
	return f.Name + string(role) + ":" + string(path)
}

func (f Form) action(verb ButtonAction, path cluster.Path) string {
	return string(verb) + " " + f.control(ValueRole, path)
}

// parseAction reads an action, unless it belongs to another form.
func (f Form) parseAction(action string) (ButtonAction, cluster.Path, bool) {
	verb, control, _ := strings.Cut(action, " ")
	path, ok := strings.CutPrefix(control, f.control(ValueRole, ""))
	return ButtonAction(verb), cluster.Path(path), ok
}

// ID returns an element id that needs no escaping in a URL's fragment.
func (f Form) ID(path cluster.Path) string {
	var id strings.Builder
	id.WriteString(f.Name + "-")
	for _, c := range []byte(path) {
		if c == '.' || c == '-' || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' {
			id.WriteByte(c)
		} else {
			fmt.Fprintf(&id, "_%02x", c)
		}
	}
	return id.String()
}

// UnixLineEndings converts the CRLF line endings that browsers post to LF.
func UnixLineEndings(text string) string { return lineEnds.Replace(text) }

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")
