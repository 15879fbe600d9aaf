package main

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/go-chi/chi/v5"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/web/api"
)

const apiIntroduction = `# API reference

This page lists every route of the JSON API, and then the fields of every body. [Use the JSON API](api.md) has examples, and
explains tokens, previews, paging and errors. Any route can answer with an [error](api.md#errors).

The page is generated from the server's OpenAPI document by ` + "`go test ./cmd/slipway -run Reference -rewrite`" + `.
`

// openAPI is the part of the OpenAPI document that the reference shows.
type openAPI struct {
	Paths      map[string]map[string]apiOperation
	Components struct{ Schemas map[string]apiSchema }
}

type apiOperation struct {
	OperationID string
	// Security is set only on the operations that need no token.
	Security    []any
	Parameters  []apiParameter
	RequestBody apiBody
	Responses   map[string]apiBody
}

type apiParameter struct {
	Name, In, Description string
	Schema                apiSchema
}

type apiBody struct {
	Content map[string]struct{ Schema apiSchema }
}

type apiSchema struct {
	Ref         string `json:"$ref"`
	Description string
	Format      string
	// Type is a name, or a list of a name and "null".
	Type       any
	Enum       []string
	Items      *apiSchema
	OneOf      []apiSchema
	Properties map[string]apiSchema
	Required   []string
}

func (s apiSchema) typeName() string {
	name := s.Type
	if names, nullable := s.Type.([]any); nullable {
		name = names[0]
	}
	switch {
	case s.Ref != "":
		return linkTo(path.Base(s.Ref))
	case s.Items != nil:
		return "list of " + s.Items.typeName()
	case len(s.Enum) > 0:
		return code(strings.Join(s.Enum, "`, `"))
	case len(s.OneOf) > 0:
		var names []string
		for _, option := range s.OneOf {
			names = append(names, option.typeName())
		}
		return strings.Join(names, " or ")
	case s.Format == "date-time":
		return "time"
	case name == nil:
		return "any"
	}
	return fmt.Sprint(name)
}

// typeName names the schema of a JSON body, and the media type of any other.
func (b apiBody) typeName() string {
	if content, isJSON := b.Content["application/json"]; isJSON {
		return content.Schema.typeName()
	}
	for mediaType := range b.Content {
		return code(mediaType)
	}
	return "no body"
}

func servedOpenAPI(t *testing.T) (document openAPI) {
	router := chi.NewRouter()
	api.Register(t.Context(), router, router, api.Services{}, "https://slipway.example.com", slog.New(slog.DiscardHandler))
	response := httptest.NewRecorder()
	router.ServeHTTP(response, httptest.NewRequest(http.MethodGet, apitypes.Prefix+"/openapi.json", nil))
	if err := json.Unmarshal(response.Body.Bytes(), &document); err != nil {
		t.Fatalf("reading the OpenAPI document: %v", err)
	}
	return document
}

// apiRoute is an operation with its method and path.
type apiRoute struct {
	apiOperation
	method, path string
}

func routesByID(document openAPI) map[string]apiRoute {
	routes := map[string]apiRoute{}
	for route, methods := range document.Paths {
		for method, operation := range methods {
			routes[operation.OperationID] = apiRoute{operation, strings.ToUpper(method), route}
		}
	}
	return routes
}

func describeRoute(page *strings.Builder, route apiRoute, purpose string) {
	fmt.Fprintf(page, "\n### %s %s\n\n%s", route.method, route.path, purpose)
	if route.Security != nil {
		page.WriteString(" It needs no bearer token.")
	}
	page.WriteString("\n\n")
	if route.RequestBody.Content != nil {
		fmt.Fprintf(page, "- Body: %s\n", route.RequestBody.typeName())
	}
	for _, status := range slices.Sorted(maps.Keys(route.Responses)) {
		if status != "default" {
			fmt.Fprintf(page, "- Reply %s: %s\n", status, route.Responses[status].typeName())
		}
	}
}

// describeParameters leaves out the idempotency key, which every POST takes, and the path's parameters that take any text.
func describeParameters(page *strings.Builder, parameters []apiParameter) {
	parameters = slices.DeleteFunc(slices.Clone(parameters), func(p apiParameter) bool {
		return p.Name == apitypes.KeyHeader || p.In == "path" && len(p.Schema.Enum) == 0
	})
	if len(parameters) > 0 {
		writeTableHead(page, "Parameter", "In", "Type", "Notes")
	}
	for _, parameter := range parameters {
		writeRow(page, code(parameter.Name), parameter.In, parameter.Schema.typeName(), parameter.Description)
	}
}

func describeSchema(page *strings.Builder, name string, schema apiSchema) {
	fmt.Fprintf(page, "\n### %s\n", name)
	writeTableHead(page, "Field", "Type", "Required", "Notes")
	for _, field := range slices.Sorted(maps.Keys(schema.Properties)) {
		required := ""
		if slices.Contains(schema.Required, field) {
			required = "yes"
		}
		writeRow(page, code(field), schema.Properties[field].typeName(), required, schema.Properties[field].Description)
	}
}

func TestTheReferenceHasEveryRoute(t *testing.T) {
	document := servedOpenAPI(t)
	undescribed := routesByID(document)
	var page strings.Builder
	page.WriteString(apiIntroduction)
	for _, topic := range apiTopics {
		fmt.Fprintf(&page, "\n## %s\n", topic.heading)
		for _, purpose := range topic.purposes {
			route, exists := undescribed[purpose.operationID]
			if !exists {
				t.Errorf("apiTopics has %s twice, or the API has no such operation", purpose.operationID)
			}
			describeRoute(&page, route, purpose.text)
			if preview, exists := undescribed["preview-"+purpose.operationID]; exists {
				fmt.Fprintf(&page, "- Preview: `%s %s` answers with %s\n", preview.method, preview.path, preview.Responses["200"].typeName())
				delete(undescribed, preview.OperationID)
			}
			describeParameters(&page, route.Parameters)
			delete(undescribed, purpose.operationID)
		}
	}
	if len(undescribed) > 0 {
		t.Fatalf("add these operations to apiTopics, for docs/api-reference.md: %v", slices.Sorted(maps.Keys(undescribed)))
	}
	page.WriteString("\n## Bodies\n\nYou must send a required field, and a reply always has it.\n")
	for _, name := range slices.Sorted(maps.Keys(document.Components.Schemas)) {
		describeSchema(&page, name, document.Components.Schemas[name])
	}
	checkPage(t, "api-reference.md", page.String())
}
