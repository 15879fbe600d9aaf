package editor

import (
	"maps"
	"net/url"
	"slices"
	"strconv"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/form"
)

// The names of the form's own fields. Stored drafts hold them, so they never change.
const (
	ValuesField = "values"
	// DraftField carries a whole draft from another page, as JSON, because browsers rewrite the line endings of plain text.
	DraftField = "draft"
	// PickField says which cluster was picked, when pasted YAML holds several.
	PickField = "pick"
	// ImportedField holds what the last paste brought. Beside DraftField, it says that all of the draft comes from a paste.
	ImportedField = "imported"
	NoteField     = "note"
	LostField     = "lost"
	// IDField, VersionField and WriterField say which stored draft a page shows.
	IDField      = "draft-id"
	VersionField = "draft-version"
	WriterField  = "draft-writer"

	// ChoicePrefix starts the name of each choice's control. The other says which option the page was made for.
	ChoicePrefix      = "choice."
	shownChoicePrefix = "shown-choice."

	queryField     = "q"
	wideField      = "wide"
	revisionField  = "revision"
	refreshField   = "refreshTemplate"
	templateField  = "template"
	resubmitsField = "resubmits"
	attemptedField = "attempted"
	typingField    = "typing"
	// openingField is the checksum of what the form opened with.
	openingField = "opening"
	// undoField names the step that can be undone for as long as the form's checksum is undoAtField.
	undoField   = "undo"
	undoAtField = "undo-at"
)

// The values of the form's own buttons.
const (
	ReviewAction        = "review"
	StartOverAction     = "start-over"
	UndoAction          = "undo"
	DismissAction       = "dismiss"
	AcceptLeftOutAction = "accept-left-out"
	DropClosedAction    = "drop-closed"
)

// HiddenFields returns what the page has to post back beside its controls.
func (p *Page) HiddenFields() url.Values {
	fields := p.stateFields()
	fields[NoteField] = p.lastingNotes
	for _, tree := range p.Trees() {
		addFields(fields, tree.HiddenFields())
		if tree != p.Values && !tree.Stale {
			fields.Set(tree.Name, tree.Text)
		}
	}
	fields.Set(IDField, p.Stored.ID)
	fields.Set(VersionField, strconv.Itoa(p.Stored.Version))
	fields.Set(WriterField, p.Stored.Writer)
	return fields
}

// fields returns the post that gives this page again. It holds no secret.
func (p *Page) fields() url.Values {
	fields := p.stateFields()
	fields[NoteField] = p.Notes
	for _, tree := range p.Trees() {
		addFields(fields, tree.Fields())
	}
	addFields(fields, p.specFields())
	fields.Set(queryField, p.Query)
	if p.Wide {
		fields.Set(wideField, "true")
	}
	return fields
}

// stateFields returns the state that has no control.
func (p *Page) stateFields() url.Values {
	fields := url.Values{LostField: p.LostSettings}
	set := func(name, value string, wanted bool) {
		if wanted {
			fields.Set(name, value)
		}
	}
	setChoices(fields, shownChoicePrefix, p.Spec.Choices)
	set(revisionField, strconv.Itoa(p.Draft.BaseRevision), true)
	set(openingField, p.opening, true)
	set(refreshField, "true", p.Draft.RefreshTemplate)
	set(templateField, p.Spec.Template, p.Draft.Operation != cluster.Create)
	set(resubmitsField, p.Draft.Resubmits, p.Draft.Resubmits != "")
	set(attemptedField, "true", p.Attempted)
	set(ImportedField, p.imported.encode(), !p.imported.isZero())
	set(undoField, string(p.Undoable), p.Undoable != "")
	set(undoAtField, p.checksum(), p.Undoable != "")
	return fields
}

func (p *Page) specFields() url.Values {
	draft := p.Draft
	draft.Reason = p.Reason
	fields := url.Values{}
	setChoices(fields, ChoicePrefix, p.Spec.Choices)
	for name, text := range plainFields(&draft) {
		if name != resubmitsField && name != templateField {
			fields.Set(name, *text)
		}
	}
	return fields
}

// checksum names what the user has entered, whichever sections are open.
func (p *Page) checksum() string {
	entered := p.specFields()
	for _, tree := range p.Trees() {
		entered.Set(tree.Name, tree.Text)
	}
	return cluster.Checksum(entered.Encode())
}

func addFields(to, from url.Values) {
	for name, values := range from {
		to[name] = slices.Concat(to[name], values)
	}
}

// withoutEdits returns the fields of a post as they were before its button was pressed and its controls were changed.
func withoutEdits(post url.Values) url.Values {
	before := maps.Clone(post)
	maps.DeleteFunc(before, func(name string, _ []string) bool {
		_, isControl := form.ParseControlName(name)
		return isControl || name == form.ActionName || name == typingField || name == undoField
	})
	setChoices(before, ChoicePrefix, choicesIn(post, shownChoicePrefix))
	return before
}
