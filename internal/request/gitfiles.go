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

// findInGit reads the cluster at a path of a Spec's target. Its errors can be shown to the user.
func (s *Service) findInGit(ctx context.Context, spec cluster.Spec, path string) (delivery.FoundCluster, error) {
	finder, isGit := s.Targets[spec.Target].(delivery.GitAdoptionSource)
	if !isGit {
		return delivery.FoundCluster{}, cluster.Refuse(cluster.Conflict, "Target %s is not a Git repository.", spec.Target)
	}
	found, err := finder.Find(ctx, s.gitQuery(spec, path))
	if err != nil && cluster.CodeOf(err) == "" {
		return found, cluster.Refuse(cluster.Conflict, "The Git repository could not be read just now. Try again.")
	}
	return found, err
}

func (s *Service) gitQuery(spec cluster.Spec, path string) delivery.GitAdoptionQuery {
	org, _ := s.Config.Org(spec.Org)
	target, _ := s.Config.Target(spec.Target)
	query := delivery.GitAdoptionQuery{Org: spec.Org, Path: path, Name: spec.Name, Env: s.Env(org, target.Hub)}
	for _, other := range s.Config.Orgs {
		if other.Name != spec.Org {
			query.Others = append(query.Others, other.Name)
		}
	}
	return query
}

// checkAdoptedFiles drops a plan whose values differ from those in the files that it was read from, or whose files hold a secret.
func (preview *Preview) checkAdoptedFiles() {
	in := preview.input
	in.Sources = []values.Source{{Bytes: []byte(preview.found.Text)}}
	for _, problem := range plan.CheckUnaltered(in, preview.Result) {
		sameField := func(other cluster.Problem) bool { return other.Blocks() && other.Field() == problem.Field() }
		if !slices.ContainsFunc(preview.Problems, sameField) {
			preview.Problems = append(preview.Problems, problem)
		}
	}
	// What Slipway itself renders from the values holds no secret, although it may name one.
	rendered := plan.Build(preview.input).Plan.Manifests()
	for _, file := range slices.Concat(preview.Plan.Files, preview.Plan.BaseFiles()) {
		safe := preview.Written + "\n" + rendered
		for line := range strings.Lines(file.Content) {
			if strings.Contains(line, "ENC[AES256_GCM,") { // SOPS has encrypted it.
				safe += "\n" + line
			}
		}
		if plan.Redact(preview.Template, file.Content, safe) != file.Content {
			preview.Problems.Add("", holdsSecret+", or encrypt it with SOPS.", file.Path)
		}
	}
	if preview.Problems.HasBlocker() {
		preview.Plan = cluster.Plan{}
	}
}

const holdsSecret = "%s holds what looks like a secret, and Slipway stores none. Take it out in Git"

// checkAcceptedFiles drops a plan that would store a secret from Git. A chart's entry is all values, which planning has searched.
func (preview *Preview) checkAcceptedFiles() {
	safe := preview.Plan.Manifests() + preview.Previous.Manifests()
	for _, file := range preview.Plan.Files {
		if file.Replaces != "" && !file.Entry && plan.Redact(preview.Template, file.Content, safe) != file.Content {
			preview.Problems.AddIn(cluster.InTarget, holdsSecret, file.Path)
			preview.Plan = cluster.Plan{}
		}
	}
}
