package request

import (
	"context"
	"slices"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/delivery"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/plan"
	"slipway.dev/slipway/internal/platform"
	"slipway.dev/slipway/internal/values"
)

// GitTargets returns the targets that the caller can adopt clusters from.
func (s *Service) GitTargets(caller identity.Caller, orgName string) ([]config.Target, error) {
	if err := caller.MayAdopt(orgName); err != nil {
		return nil, err
	}
	org, _ := s.Config.Org(orgName)
	return slices.DeleteFunc(s.TargetsOf(org), func(target config.Target) bool { return target.Git == nil }), nil
}

// gitAdoption is the adoptionSource for a cluster at a path of a repository. The plan holds its files as they are.
type gitAdoption struct {
	*Service
	caller identity.Caller
	org    config.Org
	// readAt is when the repository was read.
	readAt time.Time
}

func (a *gitAdoption) read(ctx context.Context, preview *Preview) (_ []values.Source, err error) {
	preview.Targets, err = a.GitTargets(a.caller, a.org.Name)
	if err != nil {
		return nil, err
	}
	named, path := preview.Spec.Target, preview.Draft.path
	at := slices.IndexFunc(preview.Targets, func(target config.Target) bool { return named == "" || target.Name == named })
	if at < 0 {
		preview.Problems.AddIn(cluster.InTarget, "must be one of %s's Git targets", a.org.Title)
		return nil, nil
	}
	target := preview.Targets[at]
	preview.cluster = cluster.Cluster{Org: a.org.Name, Target: target.Name, Hub: target.Hub}
	preview.Spec.Target = target.Name

	a.readAt = time.Now()
	preview.found, err = a.findInGit(ctx, preview.Spec, path)
	if err != nil {
		preview.Problems.Add("", "%v", err)
		return nil, nil
	}
	manifests := []values.Source{{Name: path, Bytes: []byte(preview.found.Text)}}
	// Files that Slipway wrote name their revision, and the count goes on from there.
	preview.Draft.ahead.Revision = revisionIn(manifests[0]) - 1
	templates := slices.DeleteFunc(a.orderableTemplates(a.org, target.Hub), func(t cluster.Template) bool {
		return !a.Targets[target.Name].Supports(t.Driver)
	})
	suggestions, _ := plan.SuggestTemplates(templates, a.Drivers, manifests) // The target has parsed the same text.
	for _, suggestion := range suggestions {
		preview.Candidates = append(preview.Candidates, suggestion.Template)
	}
	if len(suggestions) == 0 {
		preview.Problems.Add("", "%s holds no cluster that one of %s's templates can read.", path, a.org.Title)
	}
	return manifests, nil
}

func revisionIn(manifests values.Source) int {
	revision := 1
	documents, _ := values.Read(manifests) // Rendering reports the same problems.
	for _, document := range documents {
		revision = max(revision, driver.RevisionOf(&driver.Object{Object: document.Data(nil)}))
	}
	return revision
}

// fits keeps only a template that takes the files exactly as they are.
func (a *gitAdoption) fits(preview *Preview) bool {
	preview.cluster.Template, preview.cluster.Driver = preview.Template.Name, preview.Template.Driver
	if len(preview.Found) > 1 {
		preview.Problems = cluster.Problems{{Message: preview.Draft.path + " holds several clusters. Give each a file or a folder of its own."}}
	}
	preview.checkAdoptedFiles()
	return !preview.Problems.HasBlocker()
}

func (a *gitAdoption) verify(ctx context.Context, preview *Preview) (err error) {
	if named := preview.Draft.Spec.Name; named != "" && named != preview.Spec.Name {
		preview.Problems.AddIn(cluster.InName, "The cluster at %s is called %s.", preview.Draft.path, preview.Spec.Name)
		return nil
	}
	preview.Draft.Spec = preview.Spec
	preview.Unchecked = "Nothing is written."
	// The files may have been written by a Slipway whose database is gone.
	preview.Plan.CatchUp.RequestID, err = a.UnknownCommit(ctx, preview.Plan, a.readAt)
	if err != nil {
		return err
	}
	return preview.noteConflict(a.matchDiscovered(ctx, preview))
}

// matchDiscovered ties the adoption to the discovered cluster that has the same main object.
// If there is none, the hub must have none of the objects, since they would be someone else's.
func (a *gitAdoption) matchDiscovered(ctx context.Context, preview *Preview) error {
	holder, err := a.Store.ReservedBy(ctx, preview.cluster.Hub, preview.Plan.MainObject().Ref)
	if err != nil && cluster.CodeOf(err) != cluster.NotFound {
		return err
	}
	inOrg := err == nil && holder.Org == preview.cluster.Org
	switch {
	case inOrg && holder.ReadOnly():
		holder.Target = preview.cluster.Target
		preview.cluster = holder
		preview.Draft.discoveredName = holder.Name
	case inOrg:
		return cluster.Refuse(cluster.Conflict, "Slipway already manages %s, or has a request for it.", holder.Name)
	case preview.Plan.IsEntry():
		// A chart's objects bear no sign of their org, but are named after the entry's group, which is the org's.
	case preview.cluster.Hub != "":
		if err := a.checkNotOnHub(ctx, preview); err != nil {
			return err
		}
	}
	_, err = clearSubjectOf(ctx, a.Store.Queries, a.caller, preview.Draft)
	return err
}

func (a *gitAdoption) checkNotOnHub(ctx context.Context, preview *Preview) error {
	ctx, cancel := context.WithTimeout(ctx, platform.ReadTimeout)
	defer cancel()
	hub := preview.cluster.Hub
	err := a.Hubs[hub].Target.Check(ctx, delivery.Job{Plan: preview.Plan})
	if cluster.CodeOf(err) == cluster.Conflict {
		return cluster.Refuse(cluster.Conflict,
			"Hub %s has objects with this cluster's names, and they are not those of a cluster in the org's fleet.", hub)
	}
	if err != nil {
		return platform.HubReadMessage(hub, err)
	}
	preview.Problems.WarnIn(cluster.InTarget, "%s is not on hub %s", preview.Plan.MainObject().Ref, hub)
	return nil
}
