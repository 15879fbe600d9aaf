package cli

import (
	"context"
	"strings"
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
		for _, path := range t.Locked {
			about.add("Locked", plain(string(path)))
		}
		s.Out.columns(about...)
	}
	return nil
}
