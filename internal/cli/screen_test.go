package cli

import (
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/cluster"
)

const unruly = "a\x1b[2Jb\x1b]0;title\ac\u009b1Ad\re\x7f\u202ef\nState: approved"

func TestNoTextCanDriveTheTerminal(t *testing.T) {
	for name, show := range map[string]func(*Screen){
		"line":  func(s *Screen) { s.Linef("%s", unruly) },
		"table": func(s *Screen) { s.columns(plainRow(unruly, unruly)) },
		"diff":  func(s *Screen) { s.diff(unruly) },
		"data":  func(s *Screen) { s.PrintData(unruly) },
		"refusal": func(s *Screen) {
			s.PrintError(&apitypes.Problem{Detail: unruly, Errors: []apitypes.Finding{{Source: unruly, Message: unruly}}})
		},
	} {
		var out strings.Builder
		show(NewScreen(&out))
		got := out.String()
		if strings.ContainsAny(got, "\x1b\a\u009b\r\x7f") || !strings.Contains(got, `a\u001b[2Jb`) {
			t.Errorf("%s printed %q", name, got)
		}
		if name != "data" && strings.Contains(got, "\u202e") || (name == "line" || name == "table") && strings.Count(got, "\n") != 1 {
			t.Errorf("%s can be misread: %q", name, got)
		}
	}
}

func TestJSONAndYAMLKeepSuchTextWhole(t *testing.T) {
	for _, format := range []string{JSON, YAML} {
		var out strings.Builder
		var back apitypes.Comment
		printEncoded(NewScreen(&out), format, apitypes.Comment{Text: unruly + " 🚢\u0085"})
		if err := yaml.Unmarshal([]byte(out.String()), &back); err != nil || back.Text != unruly+" 🚢\u0085" || strings.ContainsAny(out.String(), "\x1b\u009b\x7f") {
			t.Errorf("%s: %q reads back as %q, %v", format, out.String(), back.Text, err)
		}
	}
}

func TestColourTakesNoRoomInATable(t *testing.T) {
	var out strings.Builder
	(&Screen{w: &out, colour: true}).columns(plainRow("PHASE", "AGE"), []span{{"Ready", cluster.Good}, plain("2d")}, plainRow("Requested", "1m"))
	if want := "PHASE       AGE\n\x1b[32mReady\x1b[0m       2d\nRequested   1m\n"; out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}

func TestAProblemNamesItsFlagOnce(t *testing.T) {
	var out strings.Builder
	NewScreen(&out).findings([]apitypes.Finding{
		{In: cluster.InTarget, Path: "target", Message: "must be one of: hub"},
		{In: cluster.InName, Path: "cluster", Message: "is too long"},
		{Source: "--set", Path: "target", Message: "is unknown"},
	})
	if want := "--target: must be one of: hub\nslipway: cluster: is too long\n--set: target: is unknown\n"; out.String() != want {
		t.Errorf("got %q, want %q", &out, want)
	}
}
