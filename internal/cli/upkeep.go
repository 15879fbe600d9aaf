package cli

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"slipway.dev/slipway/internal/client"
)

// Actions prints a cluster's quick actions with their questions.
func (s *Session) Actions(ctx context.Context, name string) error {
	if err := s.resolveOrg(ctx); err != nil {
		return err
	}
	actions, err := s.Client.Actions(ctx, s.Org, name)
	if err != nil {
		return err
	}
	if printEncoded(s.Out, s.Output, actions) {
		return nil
	}
	var rows [][]span
	for _, action := range actions.Items {
		var answers []string
		for _, question := range action.Questions {
			var options []string
			for _, option := range question.Options {
				if option.Unavailable == "" {
					options = append(options, option.Value)
				}
			}
			answers = append(answers, question.Name+"="+cmp.Or(strings.Join(options, "|"), question.Default))
		}
		rows = append(rows, plainRow(action.Name, action.Title, cmp.Or(action.Unavailable, strings.Join(answers, " "), none)))
	}
	s.table("actions", plainRow("ACTION", "TITLE", "ANSWERS"), rows)
	return nil
}

// Drift prints how a cluster differs from what Slipway wrote. If it does, it returns ErrReported.
func (s *Session) Drift(ctx context.Context, name string) error {
	last, err := s.request(ctx, name)
	if err != nil {
		return err
	}
	drift, err := s.Client.Drift(ctx, s.Org, name, len(last.Files) > 0)
	if err != nil {
		return err
	}
	if !printEncoded(s.Out, s.Output, drift) {
		s.printDrift(drift)
	}
	if len(drift.Objects)+len(drift.HandEdits.Files) > 0 || drift.Ahead != "" {
		return ErrReported
	}
	if cause := cmp.Or(drift.Unchecked, drift.HandEdits.Unchecked); cause != "" {
		return errors.New(cause)
	}
	return nil
}

func (s *Session) printDrift(drift client.Drift) {
	if drift.Ahead != "" {
		s.Out.Linef("%s", drift.Ahead)
	}
	for _, object := range drift.Objects {
		if object.Gone {
			s.Out.Linef("%s is gone", object.Ref)
		}
		for _, field := range object.Fields {
			s.Out.Linef("%s %s: %s -> %s, by %s",
				object.Ref, field.Path, cmp.Or(field.Wrote, none), cmp.Or(field.Found, none), cmp.Or(field.Manager, "someone"))
		}
	}
	for _, file := range drift.HandEdits.Files {
		s.Out.Linef("%s was changed in Git", file.Path)
		s.Out.diff(file.Diff)
	}
}

// SubmitDerived submits, or only prints, a request that the portal works out.
func (s *Session) SubmitDerived(ctx context.Context, derived client.Derived, dryRun bool, wait WaitFlags) error {
	if err := s.resolveOrg(ctx); err != nil {
		return err
	}
	if dryRun {
		p, err := s.Client.PreviewDerived(ctx, s.Org, derived)
		if err == nil {
			s.Err.findings(p.Warnings)
			s.printPreview(p)
		}
		return err
	}
	r, err := s.Client.SubmitDerived(ctx, s.Org, derived)
	if err != nil {
		return err
	}
	s.Err.findings(r.Warnings)
	return s.printAndWait(ctx, r, wait)
}

// Comment adds a comment to a request.
func (s *Session) Comment(ctx context.Context, idOrName, text string) error {
	r, err := s.request(ctx, idOrName)
	if err != nil {
		return err
	}
	return s.Client.Comment(ctx, s.Org, r.ID, text)
}
