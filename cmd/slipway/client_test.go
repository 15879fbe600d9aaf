package main

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"slipway.dev/slipway/internal/cli"
	"slipway.dev/slipway/internal/client"
)

// expectExit runs a command line with nothing on its standard input.
func expectExit(t *testing.T, line string, code int, text string) {
	t.Helper()
	t.Setenv(client.TokenVariable, "token")
	var stderr strings.Builder
	root := rootCommand()
	root.SetArgs(strings.Fields(line))
	root.SetIn(strings.NewReader(""))
	root.SetErr(&stderr)
	if got := execute(root); got != code || !strings.Contains(stderr.String(), text) {
		t.Errorf("%s: got %d and %q, want %d and %q", line, got, &stderr, code, text)
	}
}

func TestNoErrorOfDiffPassesForADifference(t *testing.T) {
	t.Setenv(client.URLVariable, "not an address")
	expectExit(t, "get", cli.Failed, "address looks like")
	expectExit(t, "diff dev", cli.Misused, "address looks like")
}

func TestAnEmptyPipeDoesNotDropTodaysValues(t *testing.T) {
	portal := httptest.NewServer(http.NotFoundHandler())
	defer portal.Close()
	t.Setenv(client.URLVariable, portal.URL)
	expectExit(t, "update dev -f -", cli.Failed, "standard input is empty")
	expectExit(t, "edit dev -f -", cli.Failed, "standard input is empty")
	expectExit(t, "create dev --template t -f -", cli.Failed, "404 Not Found")
}

func TestAFilterIsNotIgnoredBesideAName(t *testing.T) {
	t.Setenv(client.URLVariable, "not an address")
	expectExit(t, "get dev --phase Ready", cli.Misused, "--phase is for lists")
	expectExit(t, "requests dev --state delivered", cli.Misused, "--state is for lists")
	expectExit(t, "get --phase Ready", cli.Failed, "address looks like")
}
