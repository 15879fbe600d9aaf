// Package schema validates values against a JSON Schema, with messages that are written for users,
// and describes the schema in the order and shape that a form needs.
package schema

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v5"
	"k8s.io/utils/lru"

	"slipway.dev/slipway/internal/cluster"
)

// Schema is a compiled JSON Schema. It is safe for concurrent use.
type Schema struct {
	root *rule
	// rules finds the rule that a validation error names.
	rules map[string]*rule
	notes map[*rule]*notes
	// places lists, by key, the paths at which the schema declares that key.
	places func() map[string][]cluster.Path
	// given is the data that rules out branches: see ForValues.
	given any
}

// A rule is one schema object. Several usually apply to the same value.
type rule = jsonschema.Schema

const resourceURL = "slipway:///values.schema.json"

// cache is bounded, since a schema that lists a hub's choices changes whenever those do.
var cache = lru.New(256)

// Compile reads a schema of draft 4 to 2020-12, or in Kubernetes' OpenAPI dialect.
// An empty one allows anything. Results are cached by content.
func Compile(raw json.RawMessage) (*Schema, error) {
	key := sha256.Sum256(raw)
	compiled, ok := cache.Get(key)
	if !ok {
		compiled = sync.OnceValues(func() (*Schema, error) { return compile(raw) })
		cache.Add(key, compiled)
	}
	return compiled.(func() (*Schema, error))()
}

func compile(raw json.RawMessage) (*Schema, error) {
	if len(raw) == 0 {
		raw = json.RawMessage("{}")
	}
	source, err := readSource(raw)
	if err != nil {
		return nil, fmt.Errorf("the schema is not JSON: %w", err)
	}
	_, declaresDraft := source.objects[""]["$schema"]
	standard, err := json.Marshal(source.standard())
	if err != nil {
		return nil, err
	}

	compiler := jsonschema.NewCompiler()
	compiler.LoadURL = func(url string) (io.ReadCloser, error) {
		return nil, fmt.Errorf("%s is outside the schema, and is not loaded", url)
	}
	// Kubernetes' schemas name no draft, and Kubernetes checks formats.
	compiler.AssertFormat = !declaresDraft
	compiler.Formats["cidr"] = isCIDR
	if err := compiler.AddResource(resourceURL, bytes.NewReader(standard)); err != nil {
		return nil, err
	}
	root, err := compileRoot(compiler)
	if err != nil {
		return nil, fmt.Errorf("the schema is not valid: %w", err)
	}
	s := &Schema{root: root, rules: map[string]*rule{}, notes: map[*rule]*notes{}}
	s.index(root, source)
	s.relaxAroundOutsideRefs()
	s.places = sync.OnceValue(s.findPlaces)
	return s, nil
}

// compileRoot turns the library's panic on a key pattern that Go's regexp refuses into an error.
func compileRoot(compiler *jsonschema.Compiler) (root *rule, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	root, err = compiler.Compile(resourceURL)
	if wrapped, ok := errors.AsType[*jsonschema.SchemaError](err); ok {
		err = wrapped.Err
	}
	return root, err
}

func (s *Schema) index(r *rule, source *source) {
	if r == nil || s.notes[r] != nil {
		return
	}
	s.rules[r.Location], s.notes[r] = r, source.notes(r.Location)
	for _, inner := range innerRules(r) {
		s.index(inner, source)
	}
}

func isCIDR(value any) bool {
	text, ok := value.(string)
	_, err := netip.ParsePrefix(text)
	return !ok || err == nil
}
