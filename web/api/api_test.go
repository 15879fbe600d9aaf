package api

import (
	"encoding/json"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/go-chi/chi/v5"

	"slipway.dev/slipway/internal/apitypes"
)

// Huma panics at registration if two packages have a body type of the same name, as api and apitypes could.
func TestEveryOperationRegistersAndIsDocumented(t *testing.T) {
	t.Parallel()
	router := chi.NewRouter()
	Register(t.Context(), router, router, Services{}, "https://slipway.example", slog.New(slog.DiscardHandler))
	response := httptest.NewRecorder()
	router.ServeHTTP(response, httptest.NewRequest(http.MethodGet, apitypes.Prefix+"/openapi.json", nil))
	var document struct{ Paths map[string]map[string]any }
	if err := json.Unmarshal(response.Body.Bytes(), &document); err != nil {
		t.Fatalf("reading the document: %v", err)
	}
	for _, route := range router.Routes() {
		if document.Paths[route.Pattern] == nil {
			t.Errorf("%s is not in the document", route.Pattern)
		}
	}
}
