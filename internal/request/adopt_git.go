package request

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/delivery"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/plan"
	"slipway.dev/slipway/internal/platform"
	"slipway.dev/slipway/internal/values"
)

// DraftOfGitAdoption asks for the cluster at a path of a repository to be taken over.
// Of the Spec it reads the org and, where they are given, the target, name, template and credential.
func DraftOfGitAdoption(spec cluster.Spec, path, reason string) Draft {
	draft := DraftOfAdoption(spec.Org, spec.Name, spec.Template, spec.Credential, reason)
	draft.Spec.Target, draft.path = spec.Target, cmp.Or(strings.TrimSpace(path), ".")
	return draft
}

// GitTargets returns the targets that the caller can adopt clusters from.
func (s *Service) GitTargets(caller identity.Caller, orgName string) ([]config.Target, error) {
	if err := caller.MayAdopt(orgName); err != nil {
		return nil, err
	}
	org, _ := s.Config.Org(orgName)
	return slices.DeleteFunc(s.TargetsOf(org), func(target config.Target) bool {
		_, finds := s.Targets[target.Name].(delivery.Finder)
		return !finds
	}), nil
}

// reviewGitAdoption recovers a Spec from a cluster's files. Its plan holds those files as they are.
func (s *Service) reviewGitAdoption(ctx context.Context, caller identity.Caller, asked Draft) (Preview, error) {
	targets, err := s.GitTargets(caller, asked.Spec.Org)
	if err != nil {
		return Preview{}, err
	}
	org, _ := s.Config.Org(asked.Spec.Org)
	preview := Preview{Draft: DraftOfGitAdoption(asked.Spec, asked.path, asked.Reason), Targets: targets}
	preview.Spec = preview.Draft.Spec
	at := slices.IndexFunc(targets, func(target config.Target) bool { return target.Name == cmp.Or(asked.Spec.Target, target.Name) })
	if at < 0 {
		preview.Problems.AddIn(cluster.InTarget, "must be one of %s's Git targets", org.Title)
		return preview, nil
	}
	preview.cluster = cluster.Cluster{Org: org.Name, Target: targets[at].Name, Hub: targets[at].Hub}
	preview.Spec.Target = targets[at].Name
	started := time.Now()
	preview.found, err = s.find(ctx, preview.Spec, asked.path)
	if err != nil {
		preview.Problems.Add("", "%v", err)
		return preview, nil
	}
	if err := s.importFound(ctx, &preview, org); err != nil || preview.Problems.Block() {
		return preview, err
	}
	preview.Draft.Spec = preview.Spec
	// The files may be from a Slipway whose database is gone.
	preview.Plan.CatchUp.RequestID, err = s.UnknownCommit(ctx, preview.Plan, started)
	if err != nil {
		return preview, err
	}
	preview.Unchecked = "Nothing is written."
	if err := preview.noteConflict(s.matchDiscovered(ctx, caller, &preview)); err != nil {
		return preview, err
	}
	return s.admitAdoption(ctx, caller, preview)
}

// importFound renders with the first of the best-fitting templates that takes the cluster as it is or, if none does, with the first.
func (s *Service) importFound(ctx context.Context, preview *Preview, org config.Org) error {
	draft, c := preview.Draft, preview.cluster
	draft.Sources = []values.Source{{Name: draft.path, Bytes: []byte(preview.found.Text)}}
	templates := slices.DeleteFunc(s.Catalog.For(c.Hub, s.Env(org, c.Hub)), func(t cluster.Template) bool {
		return !config.Matches(org.Templates, t.Name) || !s.Targets[c.Target].Supports(t.Driver)
	})
	suggestions, _ := plan.Suggest(templates, s.Drivers, draft.Sources) // The target has read the same text.
	for _, suggestion := range suggestions {
		preview.Candidates = append(preview.Candidates, suggestion.Template)
	}
	tries := slices.DeleteFunc(slices.Clone(preview.Candidates), func(t cluster.Template) bool { return t.Name != cmp.Or(draft.Spec.Template, t.Name) })
	if len(suggestions) == 0 {
		preview.Problems.Add("", "%s holds no cluster that one of %s's templates can read.", draft.path, org.Title)
	} else if len(tries) == 0 {
		preview.Problems.AddIn(cluster.InTemplate, "must be one of %s's templates that can read this cluster", org.Title)
	}
	blank := *preview
	for i, template := range tries[:min(len(tries), maxTries)] {
		try := blank
		try.Template, try.cluster.Template, try.cluster.Driver = template, template.Name, template.Driver
		// With no name given, a path that holds several clusters is refused.
		draft.Spec.Name, draft.Spec.Template, draft.Spec.Target = "", template.Name, c.Target
		if err := s.render(ctx, &try, org, draft, cluster.Request{}); err != nil {
			return err
		}
		if len(try.Found) > 1 {
			try.Problems = cluster.Problems{{Message: draft.path + " holds several clusters. Give each a file or a folder of its own."}}
		}
		try.holdToFound()
		try.dropImportNotes()
		if i == 0 || !try.Problems.Block() {
			*preview = try
		}
		if !try.Problems.Block() {
			break
		}
	}
	if asked := blank.Spec.Name; asked != "" && asked != preview.Spec.Name && !preview.Problems.Block() {
		preview.Problems.AddIn(cluster.InName, "The cluster at %s is called %s.", draft.path, preview.Spec.Name)
	}
	return nil
}

// matchDiscovered ties an adoption to the cluster that was discovered with the same main object.
// Without one, the hub must have none of the objects, since they would be someone else's.
func (s *Service) matchDiscovered(ctx context.Context, caller identity.Caller, preview *Preview) error {
	main, q := preview.Plan.Main(), s.Store.Queries
	holder, err := q.ReservedBy(ctx, preview.cluster.Hub, main.Ref)
	switch ours := err == nil && holder.Org == preview.cluster.Org; {
	case ours && holder.ReadOnly():
		holder.Target = preview.cluster.Target
		preview.Draft.adoptee, preview.cluster = holder.Name, holder
	case ours:
		return cluster.Refuse(cluster.Conflict, "Slipway already manages %s, or has a request for it.", holder.Name)
	case err != nil && cluster.CodeOf(err) != cluster.NotFound:
		return err
	case preview.Plan.IsEntry():
		// A chart's objects bear no sign of their org, but are named after the entry's group, which is the org's.
	case preview.cluster.Hub != "":
		ctx, cancel := context.WithTimeout(ctx, platform.ReadTimeout)
		defer cancel()
		if err := s.Hubs[preview.cluster.Hub].Target.Check(ctx, delivery.Job{Plan: preview.Plan}); cluster.CodeOf(err) == cluster.Conflict {
			return cluster.Refuse(cluster.Conflict, "Hub %s has objects with this cluster's names, and they are not those of a cluster in the org's fleet.", preview.cluster.Hub)
		} else if err != nil {
			return platform.Unreadable(preview.cluster.Hub, err)
		}
		preview.Problems.WarnIn(cluster.InTarget, "%s is not on hub %s", main.Ref, preview.cluster.Hub)
	}
	sub, err := subjectOf(ctx, q, caller, preview.Draft)
	if err == nil {
		err = sub.checkClear(ctx, q, preview.Draft)
	}
	return err
}
