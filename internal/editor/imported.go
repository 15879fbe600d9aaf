package editor

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/request"
	"slipway.dev/slipway/internal/values"
)

// imported is what the last paste put into the form beside the values. The next paste takes out what is still unchanged of it.
type imported struct {
	Name       string            `json:"name,omitempty"`
	Credential string            `json:"credential,omitempty"`
	Lifetime   string            `json:"lifetime,omitempty"`
	Options    string            `json:"options,omitempty"`
	Labels     map[string]string `json:"labels,omitempty"`
}

func importedOf(spec cluster.Spec) imported {
	return imported{Name: spec.Name, Credential: spec.Credential, Lifetime: spec.Lifetime, Options: spec.Options, Labels: spec.Labels}
}

func decodeImported(text string) (i imported) {
	_ = json.Unmarshal([]byte(text), &i) // Before the first paste there is none.
	return i
}

func (i imported) encode() string {
	text, _ := json.Marshal(i) // Strings always encode.
	return string(text)
}

func (i imported) isZero() bool { return i.encode() == "{}" }

// beside maps each of the plain fields to its counterpart in a Spec.
func (i *imported) beside(spec *cluster.Spec) map[*string]*string {
	return map[*string]*string{&i.Name: &spec.Name, &i.Credential: &spec.Credential, &i.Lifetime: &spec.Lifetime}
}

// previewInput renders the draft. Manifests take the place of those that were pasted before, and a name that came from
// the values follows them.
func (e *editor) previewInput(ctx context.Context) (request.Preview, error) {
	name := e.draft.Spec.Name
	if e.pasted && name == e.imported.Name && len(e.blank.Managed) > 0 {
		e.draft.Spec.Name = ""
	}
	preview, err := e.preview(ctx)
	switch {
	case err != nil:
		return preview, err
	case preview.FromManifests:
		return e.previewManifests(ctx)
	case e.draft.Spec.Name != "":
		return preview, nil
	case preview.Spec.Name != "" || name == "":
		e.imported.Name = preview.Spec.Name
		return preview, nil
	}
	e.draft.Spec.Name = name
	return e.preview(ctx)
}

func (e *editor) previewManifests(ctx context.Context) (request.Preview, error) {
	e.typing = false
	if err := e.dropImported(); err != nil {
		return request.Preview{}, err
	}
	own, labelProblems := e.current()
	bare := own
	bare.Spec.Options, bare.Spec.Labels = "", nil
	pasted, err := e.requests.Preview(ctx, e.Caller, bare)
	if err != nil {
		return pasted, err
	}
	e.imported = importedOf(pasted.Spec)
	for fromPaste, typed := range e.imported.beside(&own.Spec) {
		if *typed != "" {
			*fromPaste = ""
		}
	}

	options, _ := values.Parse("", own.Spec.Options)
	pastedOptions, _ := values.Parse("", pasted.Spec.Options)
	if options != nil && pastedOptions != nil {
		if err := options.Overlay(pastedOptions); err != nil {
			return pasted, fmt.Errorf("importing options: %w", err)
		}
		e.options.state.Text = options.Text()
	}
	if len(labelProblems) == 0 {
		labels := map[string]string{}
		maps.Copy(labels, own.Spec.Labels)
		maps.Copy(labels, pasted.Spec.Labels)
		e.labels.state.Text = labelsText(labels)
	}
	return e.preview(ctx)
}

// dropImported takes out of the form what the last paste put there, where the user has not changed it since.
func (e *editor) dropImported() error {
	for fromPaste, shown := range e.imported.beside(&e.draft.Spec) {
		if *shown == *fromPaste {
			*shown = ""
		}
	}
	for part, was := range map[*yamlForm]string{&e.options: e.imported.Options, &e.labels: labelsText(e.imported.Labels)} {
		document, _ := values.Parse("", part.state.Text)
		old, _ := values.Parse("", was)
		if document == nil || old == nil {
			continue
		}
		if err := pruneEqual(document, "", old.Data(nil)); err != nil {
			return fmt.Errorf("removing the %s of the last paste: %w", part.Name, err)
		}
		part.state.Text = document.Text()
	}
	return nil
}

// pruneEqual removes from a document the scalars and lists that it has in common with a map.
func pruneEqual(document *values.Document, at cluster.Path, data map[string]any) error {
	for key, value := range data {
		own, _ := values.Get(document.Data(nil), at.Key(key))
		var err error
		if reflect.DeepEqual(own, value) {
			err = document.PruneHere(at.Key(key))
		} else if inner, isMap := value.(map[string]any); isMap {
			err = pruneEqual(document, at.Key(key), inner)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
