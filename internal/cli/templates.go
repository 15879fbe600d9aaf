package cli

import (
	"context"
	"strings"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/cluster"
)

// Templates prints the templates that the org may use.
func (s *Session) Templates(ctx context.Context) error {
	if err := s.resolveOrg(ctx); err != nil {
		return err
	}
	list, err := s.Client.Templates(ctx, s.Org)
	if err != nil {
		return err
	}
	if printEncoded(s.Out, s.Output, list) {
		return nil
	}
	var rows [][]span
	for _, t := range list.Items {
		if t.Deprecated != nil {
			t.Title += " (deprecated)"
		}
		rows = append(rows, plainRow(t.Name, t.Driver, t.Title))
	}
	s.table("templates", plainRow("NAME", "DRIVER", "TITLE"), rows)
	return nil
}

// Template prints one template, or the part of it that --output asks for.
func (s *Session) Template(ctx context.Context, name string) error {
	if err := s.resolveOrg(ctx); err != nil {
		return err
	}
	t, err := s.Client.Template(ctx, s.Org, name)
	if err != nil {
		return err
	}
	if printEncoded(s.Out, s.Output, t) {
		return nil
	}
	switch s.Output {
	case Values:
		s.Out.PrintData(t.Starter)
		if t.Starter == "" {
			s.Err.Linef("A new form of %s opens empty. -o defaults and -o schema show what can be set.", t.Name)
		}
	case Defaults:
		s.Out.PrintData(t.Defaults)
	case Schema:
		printEncoded(s.Out, JSON, t.Schema)
	default:
		var about facts
		about.add("Name", plain(t.Name))
		about.add("Title", plain(t.Title))
		about.add("Description", plain(t.Description))
		about.add("Driver", plain(t.Driver))
		about.add("Targets", plain(strings.Join(t.Targets, ", ")))
		about.add("Credentials", plain(strings.Join(t.Credentials, ", ")))
		about.add("Cost a month", plain(t.Cost.Text))
		if t.Deprecated != nil {
			about.add("Deprecated", plain(t.Deprecated.Explain(t.Name)))
		}
		for _, choice := range t.Choices {
			about.add("Choice", plain(choice.Name+"="+strings.Join(choice.OptionNames(), "|")))
		}
		if t.Exposure != nil {
			for _, field := range t.Exposure.Fields {
				about.add("Open", plain(string(field.Path)))
			}
		}
		for _, path := range t.Locked {
			about.add("Locked", plain(string(path)))
		}
		s.Out.columns(about...)
	}
	return nil
}

// TemplateImpact prints what a new version of a template would do to each of its clusters. It fails if one would become invalid.
func (s *Session) TemplateImpact(ctx context.Context, t cluster.Template) error {
	list, err := s.Client.TemplateImpact(ctx, t)
	if err != nil {
		return err
	}
	var changed, invalid int
	for _, impact := range list.Items {
		if len(impact.Problems) > 0 {
			invalid++
		} else if impact.Diff != "" {
			changed++
		}
	}
	if !printEncoded(s.Out, s.Output, list) {
		for _, impact := range list.Items {
			s.printImpact(impact)
		}
		s.Out.Linef("Clusters of %s: %d. Unchanged: %d. Changed: %d. Invalid: %d.",
			t.Name, len(list.Items), len(list.Items)-changed-invalid, changed, invalid)
	}
	if invalid > 0 {
		return ErrReported
	}
	return nil
}

func (s *Session) printImpact(impact apitypes.Impact) {
	for _, problem := range impact.Problems {
		s.Out.Linef("%s/%s would be invalid: %s", impact.Org, impact.Cluster, strings.TrimSpace(problem.Path+" "+problem.Message))
	}
	if impact.Diff == "" {
		return
	}
	s.Out.Linef("%s/%s would change:", impact.Org, impact.Cluster)
	for _, change := range impact.Changes {
		if change.Destructive {
			change.Text += " (destructive)"
		}
		s.Out.Linef("  %s", change.Text)
	}
	if impact.Cost.Text != impact.OldCost.Text {
		s.Out.Linef("  cost a month: %s -> %s", impact.OldCost.Text, impact.Cost.Text)
	}
	s.Out.diff(impact.Diff)
}
