package request

import (
	"context"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery"
	"slipway.dev/slipway/internal/plan"
	"slipway.dev/slipway/internal/values"
)

// find reads the cluster at a path of a Spec's target. Its errors are fit to show.
func (s *Service) find(ctx context.Context, spec cluster.Spec, path string) (delivery.FoundCluster, error) {
	finder, finds := s.Targets[spec.Target].(delivery.Finder)
	if !finds {
		return delivery.FoundCluster{}, cluster.Refuse(cluster.Conflict, "Target %s is not a Git repository.", spec.Target)
	}
	org, _ := s.Config.Org(spec.Org)
	target, _ := s.Config.Target(spec.Target)
	search := delivery.AdoptionQuery{Org: spec.Org, Path: path, Name: spec.Name, Env: s.Env(org, target.Hub)}
	for _, other := range s.Config.Orgs {
		if other.Name != spec.Org {
			search.Others = append(search.Others, other.Name)
		}
	}
	found, err := finder.Find(ctx, search)
	if err != nil && cluster.CodeOf(err) == "" {
		err = cluster.Refuse(cluster.Conflict, "The Git repository could not be read just now. Try again.")
	}
	return found, err
}

// holdToFound drops a plan whose values are not those of the files that it was read from, or whose files hold a secret.
func (preview *Preview) holdToFound() {
	in := preview.input
	in.Sources = []values.Source{{Bytes: []byte(preview.found.Text)}}
	for _, problem := range plan.CheckUnaltered(in, preview.Result) {
		if !slices.ContainsFunc(preview.Problems, func(other cluster.Problem) bool { return other.Blocks() && other.Field() == problem.Field() }) {
			preview.Problems = append(preview.Problems, problem)
		}
	}
	for _, file := range slices.Concat(preview.Plan.Files, preview.Plan.Bases()) {
		safe := preview.Written
		for line := range strings.Lines(file.Content) {
			if strings.Contains(line, "ENC[AES256_GCM,") { // SOPS has encrypted it.
				safe += "\n" + line
			}
		}
		if plan.Redact(preview.Template, file.Content, safe) != file.Content {
			preview.Problems.Add("", "%s holds what looks like a secret, and Slipway stores none. Take it out in Git, or encrypt it with SOPS.", file.Path)
		}
	}
	if preview.Problems.Block() {
		preview.Plan = cluster.Plan{}
	}
}
