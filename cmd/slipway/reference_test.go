package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

var rewrite = flag.Bool("rewrite", false, "write the generated pages of the docs anew")

// checkPage fails unless a generated page of the docs has this text. With -rewrite, it writes the page first.
func checkPage(t *testing.T, name, text string) {
	t.Helper()
	file := filepath.Join("../../docs", name)
	if *rewrite {
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if stored, err := os.ReadFile(file); string(stored) != text {
		t.Errorf("docs/%s is out of date (%v): run go test ./cmd/slipway -run Reference -rewrite", name, err)
	}
}

// writeRow adds a row to a Markdown table.
func writeRow(page *strings.Builder, cells ...string) {
	for _, cell := range cells {
		fmt.Fprintf(page, "| %s ", strings.ReplaceAll(cell, "|", `\|`))
	}
	page.WriteString("|\n")
}

// writeTableHead starts a Markdown table.
func writeTableHead(page *strings.Builder, titles ...string) {
	page.WriteString("\n")
	writeRow(page, titles...)
	page.WriteString(strings.Repeat("|---", len(titles)) + "|\n")
}

func code(text string) string { return "`" + text + "`" }

// linkTo returns a link to a heading on the same page.
func linkTo(heading string) string { return fmt.Sprintf("[%s](#%s)", heading, anchorOf(heading)) }

func describe(page *strings.Builder, command *cobra.Command) {
	if command.HasParent() && !command.HasSubCommands() {
		fmt.Fprintf(page, "\n## %s\n\n%s.\n\n```text\n%s %s\n%s```\n",
			command.CommandPath(), command.Short, command.Parent().CommandPath(), command.Use, command.LocalFlags().FlagUsages())
	}
	for _, sub := range command.Commands() {
		if !sub.Hidden {
			describe(page, sub)
		}
	}
}

func TestTheReferenceHasEveryCommandAndFlag(t *testing.T) {
	var page strings.Builder
	page.WriteString("# Commands and flags\n\nThis page is written by `go test ./cmd/slipway -rewrite`. ")
	page.WriteString("[The command line](cli.md) explains how the commands fit together.\n")
	describe(&page, rootCommand())
	checkPage(t, "commands.md", page.String())
}
