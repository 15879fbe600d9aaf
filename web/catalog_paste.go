package web

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/editor"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/plan"
	"slipway.dev/slipway/internal/request"
	"slipway.dev/slipway/internal/values"
	"slipway.dev/slipway/web/view"
)

const maxSuggestions = 4

// suggestTemplates lists the templates that fit pasted YAML. Each suggestion carries the YAML as that template
// imports it, because only the template knows which values are secrets to remove.
func (s *server) suggestTemplates(w http.ResponseWriter, r *http.Request, caller identity.Caller) error {
	org := r.PathValue("org")
	sources, err := uploads(r)
	if err != nil {
		return err
	}
	if text := r.PostFormValue("values"); strings.TrimSpace(text) != "" {
		sources = slices.Insert(sources, 0, values.Source{Name: plan.ValuesSource, Bytes: []byte(text)})
	}
	suggestions, problems, err := s.Requests.Suggest(caller, org, sources)
	if err != nil {
		return err
	}
	kept, err := s.Requests.ScrubPaste(caller, org, sources)
	if err != nil {
		return err
	}
	page := view.SuggestionsPage{Problems: append(problems, kept.Notices...), Text: kept.Text}
	for _, suggestion := range suggestions[:min(len(suggestions), maxSuggestions)] {
		draft := request.Draft{Operation: cluster.Create, Spec: cluster.Spec{Org: org, Template: suggestion.Template.Name}, Sources: sources}
		imported, err := s.Requests.Preview(r.Context(), caller, draft)
		if err != nil {
			return err
		}
		clean, err := s.Requests.Preview(r.Context(), caller, imported.Draft)
		if err != nil {
			return err
		}
		draftJSON, err := json.Marshal(clean.Draft)
		if err != nil {
			return err
		}
		fit := view.Fit{Suggestion: suggestion, DraftJSON: string(draftJSON), Notes: editor.Notes(imported.Problems, clean.Problems)}
		fit.LostSettings = editor.LostSettings(imported.Problems)
		page.Fits = append(page.Fits, fit)
	}
	s.render(w, r, http.StatusOK, view.Suggestions(s.shell(r, view.CatalogSection), page))
	return nil
}
