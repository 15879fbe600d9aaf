package form

import (
	"net/url"
	"reflect"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/values"
)

// A change is a control that was posted with something other than what it showed.
type change struct {
	field *Field
	role  ControlRole
	typed string
}

// Apply returns the form's state after a POST: the YAML with every changed control and the pressed button applied.
// Controls are compared with the text that they were made from, so a person may edit both in one post.
func (f Form) Apply(post url.Values) State {
	state := f.readState(post)
	shown := f.build(parseOrEmpty(state.Base), state)
	changes := shown.changes(post)
	verb, path, pressed := f.parseAction(post.Get(ActionName))
	if pressed && (verb == Open || verb == Shut) {
		state.Open[path] = verb == Open
		pressed = false
	}
	if len(changes) == 0 && !pressed {
		return state
	}

	document := parseValues(state.Text)
	if document == nil {
		for _, c := range changes {
			state.Unsaved[c.field.Name(c.role)] = c.typed
			state.Problems.Add(c.field.Path, "goes into the YAML once that can be read again")
		}
		if pressed {
			state.Problems.Add(path, "cannot be changed with its buttons until the YAML can be read again")
		}
		return state
	}
	e := &editor{Form: f, state: &state, document: document}
	before := shown
	if state.Text != state.Base {
		before = e.tree()
		e.reportClashes(changes, before)
		if pressed && verb != Add && changedBetween(shown, before, path) {
			state.Problems.Add(path, "has just been changed in the YAML, so its button did nothing: press it again")
			pressed = false
		}
	}
	e.applyAll(changes, ValueRole)
	typed := document.Text()
	e.applyAll(changes, BranchRole)
	e.dropDependants(before)
	state.Discarded = state.Discarded || document.Text() != typed
	e.applyAll(changes, NewKeyRole)
	// Renaming goes from the inside out, so that the paths of the remaining changes still hold.
	slices.Reverse(changes)
	e.target = path
	e.applyAll(changes, KeyRole)
	if pressed {
		e.press(verb, changes)
	}
	state.Text = document.Text()
	state.Base = state.Text
	return state
}

// changedBetween reports whether two trees hold different values at a path.
func changedBetween(a, b *Tree, path cluster.Path) bool {
	before, _ := values.Get(a.Root.own, path)
	after, _ := values.Get(b.Root.own, path)
	return !reflect.DeepEqual(before, after)
}

// reportClashes names the values that were given one value in their control and another in the text. The control's is taken.
func (e *editor) reportClashes(changes []change, inText *Tree) {
	for _, c := range changes {
		now := inText.Field(c.field.Path)
		if c.role == ValueRole && now != nil && now.Value != c.field.Value && now.Value != c.typed && now.Value != "" {
			e.state.Problems.Note(c.field.Path, "was changed both in its field and in the YAML, and the field's value was taken")
			e.state.Discarded = true
		}
	}
}

func (f Form) readState(post url.Values) State {
	state := NewState(UnixLineEndings(post.Get(f.Name)))
	if post.Has(f.BaseName()) {
		state.Base = UnixLineEndings(post.Get(f.BaseName()))
	}
	state.Editing = post.Get(EditingName)
	for _, action := range post[ViewName] {
		if verb, path, ok := f.parseAction(action); ok {
			state.Open[path] = verb == Open
		}
	}
	for name := range post {
		if path, ok := strings.CutPrefix(name, f.control(BranchRole, "")); ok {
			if shown, _, ok := parseBranch(post.Get(name)); ok {
				state.Branches[cluster.Path(path)] = shown
			}
		}
	}
	return state
}

func (t *Tree) changes(post url.Values) (changes []change) {
	for field := range t.Root.All() {
		for _, role := range field.roles() {
			posted := post[field.Name(role)]
			if len(posted) == 0 {
				continue
			}
			// A checkbox posts a hidden "false" and then, if it is ticked, "true", so the last value counts.
			if typed := UnixLineEndings(posted[len(posted)-1]); typed != UnixLineEndings(field.saved(role)) {
				changes = append(changes, change{field, role, typed})
			}
		}
	}
	return changes
}

// roles returns the controls that the field takes input from.
func (f *Field) roles() (roles []ControlRole) {
	if f.Locked || f.Kind == Secret {
		return nil
	}
	if !f.HasChildren() {
		roles = append(roles, ValueRole)
	}
	if f.Branches != nil {
		roles = append(roles, BranchRole)
	}
	if f.TakesEntries {
		roles = append(roles, NewKeyRole)
	}
	if f.IsEntry {
		roles = append(roles, KeyRole)
	}
	return roles
}

func (e *editor) applyAll(changes []change, role ControlRole) {
	for _, c := range changes {
		if c.role != role {
			continue
		}
		var err error
		switch role {
		case ValueRole:
			err = e.setTyped(c.field, c.typed)
		case BranchRole:
			err = e.switchBranch(c.field, c.typed)
		case NewKeyRole:
			err = e.addEntry(c.field, strings.TrimSpace(c.typed))
		case KeyRole:
			err = e.rename(c.field, strings.TrimSpace(c.typed))
		}
		if err != nil {
			e.state.Unsaved[c.field.Name(role)] = c.typed
			e.state.Problems.Add(c.field.Path, "%s", err)
		}
	}
}

func (e *editor) press(verb ButtonAction, changes []change) {
	field := e.tree().Field(e.target)
	if field == nil {
		return
	}
	var err error
	switch {
	case verb == Reset && field.Parent != nil && !field.IsItem:
		e.dropUnsaved(field)
		e.state.Focus, e.state.Discarded = field.ID(), true
		err = e.unset(field)
	case field.Locked:
	case verb == Add && field.Kind == List:
		err = e.addItem(field)
	case verb == Add && field.TakesEntries:
		if !slices.ContainsFunc(changes, func(c change) bool { return c.role == NewKeyRole }) {
			err = errNoName
		}
	case verb == Remove && field.Removable():
		e.dropUnsaved(field)
		e.state.Focus, e.state.Discarded = field.Parent.ID()+"_add", true
		err = e.remove(field)
	case verb == MoveUp && field.Movable(-1):
		err = e.move(field, -1)
	case verb == MoveDown && field.Movable(1):
		err = e.move(field, 1)
	}
	if err != nil {
		e.state.Problems.Add(field.Path, "%s", err)
	}
}

// dropUnsaved drops the unsaved input of a field whose value is being thrown away.
func (e *editor) dropUnsaved(field *Field) {
	for inner := range field.All() {
		for _, role := range inner.roles() {
			delete(e.state.Unsaved, inner.Name(role))
		}
	}
	e.state.Problems = e.state.Problems.Where(func(p cluster.Problem) bool { return !p.Path.Within(field.Path) })
}
