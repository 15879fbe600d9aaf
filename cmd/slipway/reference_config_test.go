package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"net/netip"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
)

const configIntroduction = `# Config reference

This page lists every key of the config file. [Configure Slipway](configuration.md) explains how to write and change that file.
The page is generated from the comments in ` + "`internal/config` by `go test ./cmd/slipway -run Reference -rewrite`" + `.

| Type | How to write it |
|---|---|
| duration | Hours, minutes and seconds, such as ` + "`8h`, `90m` or `30s`" + `. It takes no days. |
| duration with days | Days, hours and minutes, such as ` + "`7d` or `1d12h`" + `. It takes no seconds. |
| date | A day, such as ` + "`2027-01-31`" + `. |
| CIDR | An IP range, such as ` + "`10.64.0.0/10` or `fd00:10::/48`" + `. |
| value path | A path into a cluster's values, as for Helm's ` + "`--set`" + `. |

In a pattern, ` + "`*`" + ` stands for any text. A relative file path starts from the folder of the config file.
`

// configTypeNames has the types that are not written in YAML the way that their Go kind suggests.
var configTypeNames = map[reflect.Type]string{
	reflect.TypeFor[metav1.Duration]():    "duration",
	reflect.TypeFor[cluster.Duration]():   "duration with days",
	reflect.TypeFor[config.Date]():        "date",
	reflect.TypeFor[netip.Prefix]():       "CIDR",
	reflect.TypeFor[cluster.Path]():       "value path",
	reflect.TypeFor[config.ClaimValues](): "text or list of text",
	reflect.TypeFor[json.RawMessage]():    "map",
	reflect.TypeFor[map[string]any]():     "map",
}

// sharedSections heads the structs that several keys have. Any other struct is headed by its key.
var sharedSections = map[reflect.Type]string{
	reflect.TypeFor[config.SecretSource](): "Secret",
	reflect.TypeFor[config.ValuesLayer]():  "Values entry",
	reflect.TypeFor[config.ApprovalRule](): "Rule",
	reflect.TypeFor[config.Quota]():        "Quota",
	reflect.TypeFor[config.Period]():       "Period",
	reflect.TypeFor[config.ChatHook]():     "Chat webhook",
}

// configSection is the table of one struct's keys.
type configSection struct {
	heading string
	// prefix goes before the keys to make the headings of the sections below this one.
	prefix string
	fields reflect.Type
}

type configReference struct {
	t         *testing.T
	page      strings.Builder
	described map[reflect.Type]bool
	// comments holds the fields' comments under names such as config.Org.Name.
	comments map[string]string
}

// describe writes a section, and then those of the structs in it.
func (r *configReference) describe(section configSection) {
	if r.described[section.fields] {
		return
	}
	r.described[section.fields] = true
	fmt.Fprintf(&r.page, "\n## %s\n", section.heading)
	writeTableHead(&r.page, "Key", "Type", "Description")
	var below []configSection
	for field := range section.fields.Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if key == "" || key == "-" {
			continue
		}
		typeName, inner := configTypeOf(field.Type, section.prefix+key)
		writeRow(&r.page, code(key), typeName, r.descriptionOf(section.fields, field.Name))
		below = append(below, inner...)
	}
	for _, inner := range below {
		r.describe(inner)
	}
}

// descriptionOf turns a comment such as "Listen is the address" into "The address", and "Hubs lists the" into "Lists the".
func (r *configReference) descriptionOf(owner reflect.Type, field string) string {
	name := owner.String() + "." + field
	text, found := strings.CutPrefix(r.comments[name], field+" ")
	if !found {
		r.t.Fatalf("%s needs a comment that starts with its name, for docs/config-reference.md", name)
	}
	text = strings.TrimPrefix(text, "is ")
	return strings.ToUpper(text[:1]) + text[1:]
}

// configTypeOf names the type of a key, and returns the section that this name links to, if any.
func configTypeOf(goType reflect.Type, key string) (string, []configSection) {
	if name, special := configTypeNames[goType]; special {
		return name, nil
	}
	switch goType.Kind() {
	case reflect.Pointer:
		return configTypeOf(goType.Elem(), key)
	case reflect.Slice:
		item, sections := configTypeOf(goType.Elem(), key)
		return "list of " + item, sections
	case reflect.Map:
		value, sections := configTypeOf(goType.Elem(), key)
		return "map from name to " + value, sections
	case reflect.Struct:
		heading := cmp.Or(sharedSections[goType], key)
		return linkTo(heading), []configSection{{heading: heading, prefix: key + ".", fields: goType}}
	case reflect.String:
		return "text", nil
	case reflect.Bool:
		return "boolean", nil
	case reflect.Int, reflect.Int64:
		return "integer", nil
	case reflect.Float64:
		return "number", nil
	}
	return goType.String(), nil
}

// fieldComments reads the comments on the fields of the structs in some packages under internal.
func fieldComments(t *testing.T, packages ...string) map[string]string {
	comments := map[string]string{}
	for _, name := range packages {
		files, err := filepath.Glob(filepath.Join("../../internal", name, "*.go"))
		if err != nil {
			t.Fatal(err)
		}
		for _, file := range files {
			source, err := parser.ParseFile(token.NewFileSet(), file, nil, parser.ParseComments)
			if err != nil {
				t.Fatal(err)
			}
			addFieldComments(comments, source)
		}
	}
	return comments
}

func addFieldComments(comments map[string]string, source *ast.File) {
	for node := range ast.Preorder(source) {
		spec, isType := node.(*ast.TypeSpec)
		if !isType {
			continue
		}
		structure, isStruct := spec.Type.(*ast.StructType)
		if !isStruct {
			continue
		}
		for _, field := range structure.Fields.List {
			for _, name := range field.Names {
				comments[source.Name.Name+"."+spec.Name.Name+"."+name.Name] = strings.Join(strings.Fields(field.Doc.Text()), " ")
			}
		}
	}
}

func TestTheReferenceHasEveryConfigKey(t *testing.T) {
	reference := configReference{t: t, described: map[reflect.Type]bool{}, comments: fieldComments(t, "config", "cost")}
	reference.page.WriteString(configIntroduction)
	reference.describe(configSection{heading: "Top level", fields: reflect.TypeFor[config.Config]()})
	checkPage(t, "config-reference.md", reference.page.String())
}
