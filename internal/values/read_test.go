package values_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/values"
)

func read(text string) ([]*values.Document, cluster.Problems) {
	return values.Read(values.Source{Name: "in.yaml", Bytes: []byte(text)})
}

func TestFilesAsPeopleSaveThemReadLikeACleanOne(t *testing.T) {
	const clean = "name: é/😀\npool:\n  size: 3\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, c := range map[string]struct {
		text     string
		sameText bool
		line     int
	}{
		"BOM":                    {"\ufeff" + clean, true, 3},
		"CRLF":                   {strings.ReplaceAll(clean, "\n", "\r\n"), true, 3},
		"UTF-16":                 {utf16, true, 3},
		"indented":               {"    name: é/😀\n    pool:\n      size: 3\n", true, 3},
		"fenced":                 {"Try this:\n\n```yaml\n" + clean + "```\nThanks", true, 6},
		"only the closing fence": {clean + "```\n", true, 3},
		"markers":                {"# c\n---\n" + clean + "---\n", false, 5},
		"a directive":            {"%YAML 1.2\n---\n" + clean + "...\n", false, 5},
		"JSON":                   {"{\n\t\"name\": \"\\u00e9\\/\\ud83d\\ude00\",\n\t\"pool\":{\"size\":3}\n}", false, 3},
	} {
		t.Run(name, func(t *testing.T) {
			documents, problems := read(c.text)
			if len(documents) != 1 {
				t.Fatalf("got %d documents: %v", len(documents), problems)
			}
			d := documents[0]
			if !reflect.DeepEqual(d.Data(nil), parse(t, clean).Data(nil)) || (d.Text() == clean) != c.sameText || d.Line("pool.size") != c.line {
				t.Errorf("got %q, with the size on line %d", d.Text(), d.Line("pool.size"))
			}
		})
	}
}

func TestEachDocumentOfAStreamKeepsItsLines(t *testing.T) {
	documents, problems := read("a: 1\n---\n# nothing\n---\nb: 2\n--- {c: 3}\n")
	if len(documents) != 3 || documents[1].Line("b") != 5 || documents[2].Line("c") != 6 {
		t.Errorf("got %d documents: %v", len(documents), problems)
	}
}

func TestBadInputGetsItsLineAndCauseButIsNotQuoted(t *testing.T) {
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := range 30 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 9))
	}
	for _, c := range []struct {
		text  string
		line  int
		cause string
	}{
		{"a:\n  b: 1\n\tc: hunter2\n", 3, "tab"},
		{"a:\n\tb: 1\n", 2, "tab"},
		{"a: 1\nb: 2\na: hunter2\n", 3, "duplicate key, first set on line 1"},
		{"a: 1\nb: *hunter2\n", 2, "alias"},
		{"a: 1\nb: !hunter2\n", 2, "tag"},
		{"a: 1\nb: \"hunter2\nc: 1\n", 2, "never closed"},
		{"a:\n  b:\n    c: 1\n    d: 1\n   e: 2\nf: 1\n", 5, "indentation"},
		{"{\n\t\"a\": 1,\n\t\"b\": 2\n\t\"c\": 3\n}\n", 4, "comma"},
		{"a: 1\nb: [${CIDR}]\n", 2, "PLACEHOLDER"},
		{"a: {{ .Values.a }}\n", 1, "template"},
		{"a:\n\u00a0\u00a0b: 1\n", 2, "non-breaking"},
		{"a: 1\nb: caf\xe9\nc: 1\n", 2, "UTF-8"},
		{"# c\nhunter2\n", 2, "plain text"},
		{"- a\n", 1, "list"},
		{"a: &x [*x]\n", 1, "contains it"},
		{"a: &x 1\nb:\n  <<: *x\n", 3, "merge key"},
		{"a: &x\n  k:\u00a0 1\nb:\n  <<: *x\n", 4, "line 2, which has a non-breaking"},
		{"? " + strings.Repeat("k", 3000) + "\n: 1\n", 2, "2048 bytes"},
		{"a:\u00a01\nb: 2\n", 1, "non-breaking"},
		{"// c\n{\n \"a\": 1\n}\n", 1, `"//" comments`},
		{bomb, 6, "100000 nodes"},
		{"a: &a " + strings.Repeat("x", 1<<19) + "\nb: [*a, *a, *a, *a]\n", 2, "aliases expanded"},
		{"a: " + strings.Repeat("[", 65) + strings.Repeat("]", 65), 1, "64 levels"},
		{"a: " + strings.Repeat("[", 20000), 1, "64 levels"},
		{strings.Repeat("#", values.MaxBytes+1), 0, "1 MiB"},
	} {
		documents, problems := read(c.text)
		if documents != nil || len(problems) != 1 || problems[0].Line != c.line || problems[0].Source != "in.yaml" ||
			!strings.Contains(problems[0].Message, c.cause) || strings.Contains(problems[0].String(), "hunter2") {
			t.Errorf("%.60q: got %#v, want %q on line %d", c.text, problems, c.cause, c.line)
		}
	}
}

type always values.Type

func (a always) TypeAt(cluster.Path) values.Type { return values.Type(a) }

func TestScalarsAreReadByTheirSchemaTypeAndPinnedToIt(t *testing.T) {
	const intOrString = values.Integer | values.String
	for _, c := range []struct {
		text   string
		as     values.Type
		want   any
		pinned string
	}{
		{"012345678901", values.String, "012345678901", `"012345678901"`},
		{"012345670123", 0, "012345670123", `"012345670123"`},
		{"1.40", values.String, "1.40", `"1.40"`},
		{"1.40", intOrString, "1.40", `"1.40"`},
		{"1.40", values.Number, 1.4, "1.40"},
		{"5000000", values.Integer, int64(5000000), "5000000"},
		{"9007199254740993", values.Integer, int64(9007199254740993), "9007199254740993"},
		{"0644", values.Integer, int64(420), "420"},
		{`"3"`, values.Integer, int64(3), "3"},
		{`"3"`, intOrString, "3", `"3"`},
		{"3", intOrString, int64(3), "3"},
		{"no", values.String, "no", `"no"`},
		{"no", values.Boolean, false, "false"},
		{"On", values.Boolean, true, "true"},
		{"no", 0, false, "no"},
		{"true", values.String, "true", `"true"`},
		{"2026-01-02", values.String, "2026-01-02", `"2026-01-02"`},
		{"many", values.Integer, "many", "many"},
		{"~", values.String, nil, "~"},
	} {
		d := parse(t, "a: "+c.text)
		got := d.Data(always(c.as))["a"]
		if err := d.Normalise(always(c.as)); err != nil || got != c.want || d.Text() != "a: "+c.pinned {
			t.Errorf("%s as %b: got %#v, pinned as %q, %v", c.text, c.as, got, d.Text(), err)
		}
	}
}

func TestPlaceholdersAreReportedButShellVariablesAreNot(t *testing.T) {
	d := parse(t, "# ${COMMENT}\nnote: |\n  cd ${HOME}\n  ls\npreCommands: ['echo ${HOST}']\nkept: $${X}\npolicy: ${aws:username}\nregion: eu-${ZONE:=a}\n${POOL}: 1\nname: “dev”\n")
	var lines []int
	for _, problem := range d.Lint(nil) {
		lines = append(lines, problem.Line)
	}
	if !reflect.DeepEqual(lines, []int{8, 9, 10}) {
		t.Errorf("got %v", d.Lint(nil))
	}
}

func TestMergeLayersAsHelmDoes(t *testing.T) {
	base := object{"map": object{"a": 1.5, "b": true}, "list": list{"x", "z"}, "gone": "x", "unset": nil}
	got := values.Merge(base, object{"map": object{"b": nil, "c": "c"}, "list": list{"w"}, "gone": nil})
	if want := (object{"map": object{"a": 1.5, "c": "c"}, "list": list{"w"}, "unset": nil}); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v", got)
	}
	if kept, _ := values.Get(base, "map.b"); kept != true {
		t.Error("Merge changed a layer")
	}
}
