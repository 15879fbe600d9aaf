package main

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

var rewrite = flag.Bool("rewrite", false, "write docs/commands.md anew")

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
	const file = "../../docs/commands.md"
	var page strings.Builder
	page.WriteString("# Commands and flags\n\nThis page is written by `go test ./cmd/slipway -rewrite`. [The command line](cli.md) explains how the commands fit together.\n")
	describe(&page, rootCommand())
	if *rewrite {
		if err := os.WriteFile(file, []byte(page.String()), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if stored, err := os.ReadFile(file); string(stored) != page.String() {
		t.Errorf("docs/commands.md is out of date (%v): run go test ./cmd/slipway -rewrite", err)
	}
}
