package drivertest

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/e2e/rig"
	"slipway.dev/slipway/internal/plan"
	"slipway.dev/slipway/internal/schema"
	"slipway.dev/slipway/internal/values"
)

func (s Suite) deterministic(t *testing.T, c Case) {
	first := MustBuild(t, s.Driver, c)
	if mains := slices.DeleteFunc(slices.Clone(first.Plan.Objects), func(o cluster.Object) bool { return !o.Main }); len(mains) != 1 {
		t.Errorf("%d objects are marked Main, want 1", len(mains))
	}
	// A later render works from the stored copy of the template.
	c.Template = stored(t, c.Template)
	// Go varies the order of each map on each pass.
	for range 8 {
		again := Build(s.Driver, c)
		if again.Plan.Digest() != first.Plan.Digest() || !slices.Equal(again.Problems, first.Problems) {
			t.Fatalf("first:\n%s%v\nthen:\n%s%v", first.Plan.Manifests(), first.Problems, again.Plan.Manifests(), again.Problems)
		}
	}
}

// paste plans manifests for a case that has chosen only its name and template.
func (s Suite) paste(c Case, manifests string) plan.Result {
	c.Spec = cluster.Spec{Name: c.Spec.Name}
	return Build(s.Driver, c, values.Source{Name: "rendered.yaml", Bytes: []byte(manifests)})
}

func (s Suite) roundTrip(t *testing.T, c Case) {
	original := MustBuild(t, s.Driver, c)
	imported := s.paste(c, original.Plan.Manifests())
	if imported.Plan.Manifests() != original.Plan.Manifests() {
		t.Fatalf("rendered:\n%s\nand after an import:\n%s%v", original.Plan.Manifests(), imported.Plan.Manifests(), imported.Problems)
	}
	for _, problem := range imported.Problems {
		always := slices.ContainsFunc(original.Problems, func(p cluster.Problem) bool { return p.String() == problem.String() })
		if problem.Severity == cluster.Notice && !always {
			t.Errorf("the import of Slipway's own output reports: %s", problem)
		}
	}
	got := imported.Spec
	want := original.Spec
	if got.Credential != want.Credential || !maps.Equal(got.Labels, want.Labels) {
		t.Errorf("imported the credential %q and labels %v, want %q and %v", got.Credential, got.Labels, want.Credential, want.Labels)
	}
	// Defaults that had to be written come back as values, so the two are compared as merged.
	if got, want := merged(t, c, imported), merged(t, c, original); !reflect.DeepEqual(got, want) {
		t.Errorf("imported the values:\n%s\nwant:\n%s", values.Marshal(got), values.Marshal(want))
	}
	gotOptions := data(t, c.Template.OptionsSchema, got.Options)
	wantOptions := data(t, c.Template.OptionsSchema, want.Options)
	if !reflect.DeepEqual(gotOptions, wantOptions) {
		t.Errorf("imported the options %v, want %v", gotOptions, wantOptions)
	}
}

func merged(t *testing.T, c Case, result plan.Result) map[string]any {
	return driver.OmitEmpty(values.Merge(result.Baseline, data(t, c.Template.Schema, result.Spec.Values)))
}

func data(t *testing.T, rawSchema []byte, text string) map[string]any {
	t.Helper()
	types, err := schema.Compile(rawSchema)
	if err != nil {
		t.Fatalf("compiling the schema: %v", err)
	}
	document, problems := values.Parse("", text)
	if document == nil {
		t.Fatalf("reading %q: %v", text, problems)
	}
	return values.Merge(document.Data(types))
}

func (s Suite) staysInPlace(t *testing.T, c Case) {
	c = c.filled()
	own := MustBuild(t, s.Driver, c).Plan
	places := []string{c.Env.Namespace}
	for _, object := range own.Objects {
		if object.Group == "" && object.Kind == "Namespace" {
			places = append(places, object.Name)
		}
	}
	check := func(objects []cluster.Object) {
		t.Helper()
		for _, object := range objects {
			kind := driver.GroupKind{Group: object.Group, Kind: object.Kind}
			place := object.Namespace
			if kind == (driver.GroupKind{Kind: "Namespace"}) {
				place = object.Name
			}
			if !slices.Contains(places, place) && (place != "" || !slices.Contains(s.ClusterScoped, kind)) {
				t.Errorf("%s is in %q, outside %v", object.Ref, place, places)
			}
		}
	}
	check(own.Objects)

	// The same manifests, as if copied from another org, are refused or brought home.
	var foreign []string
	for _, object := range rig.Objects(t, own.Manifests()) {
		if object.GetNamespace() != "" {
			object.SetNamespace("org-elsewhere")
		} else if object.GetKind() == "Namespace" {
			object.SetName("org-elsewhere")
		}
		foreign = append(foreign, values.Marshal(object.Object))
	}
	check(s.paste(c, strings.Join(foreign, "---\n")).Plan.Objects)
}

func (s Suite) labelled(t *testing.T, c Case) {
	c.Spec.Labels = map[string]string{"example.com/team": "conformance-marker"}
	if manifests := MustBuild(t, s.Driver, c).Plan.Manifests(); !strings.Contains(manifests, "example.com/team: conformance-marker") {
		t.Errorf("the label is nowhere in:\n%s", manifests)
	}
}

// survivesWrongTypes holds Render to its promise of running on values that fail the schema, and of changing nothing.
func (s Suite) survivesWrongTypes(t *testing.T, c Case) {
	c = c.filled()
	result := MustBuild(t, s.Driver, c)
	good := merged(t, c, result)
	in := driver.Input{
		Env: c.Env, Template: s.Driver.ResolveTemplate(c.Template, c.Env), Spec: result.Spec,
		Options: data(t, c.Template.OptionsSchema, result.Spec.Options),
	}
	for _, credential := range c.Env.Credentials {
		if credential.Name == result.Spec.Credential {
			in.Credential = credential
		}
	}
	tried := map[cluster.Path]bool{"": true}
	for leaf := range values.Walk(data(t, c.Template.Schema, result.Spec.Values)) {
		for path := leaf; !tried[path]; path = path.Parent() {
			tried[path] = true
			for _, wrong := range []any{nil, "text", int64(-1), []any{true}, map[string]any{"key": 0.5}} {
				in.Merged = replaced(good, path.Segments(), wrong).(map[string]any)
				in.Overrides = in.Merged
				before := runtime.DeepCopyJSON(in.Merged)
				s.Driver.Render(in)
				if !reflect.DeepEqual(in.Merged, before) {
					t.Fatalf("with %v at %s, Render changed its input", wrong, path)
				}
			}
		}
	}
}

// replaced returns a copy of data with a value at the end of the segments.
func replaced(data any, segments []cluster.PathSegment, value any) any {
	if len(segments) == 0 {
		return value
	}
	if items, ok := data.([]any); ok {
		items = slices.Clone(items)
		items[segments[0].Index] = replaced(items[segments[0].Index], segments[1:], value)
		return items
	}
	fields := map[string]any{}
	existing, _ := data.(map[string]any)
	maps.Copy(fields, existing)
	fields[segments[0].Key] = replaced(fields[segments[0].Key], segments[1:], value)
	return fields
}
