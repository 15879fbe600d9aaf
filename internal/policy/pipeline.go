package policy

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
)

// Claims returns a claim of a CI job's token as text, or "" if the token lacks it.
type Claims func(name string) string

// CheckClaims returns an error that names the claim for which a token is not the pipeline's.
func CheckClaims(pipeline config.Pipeline, claim Claims) error {
	for _, name := range slices.Sorted(maps.Keys(pipeline.Claims)) {
		if !pipeline.Claims[name].Allows(claim(name)) {
			return fmt.Errorf("its claim %s is %q", name, claim(name))
		}
	}
	// These traps let another's code pass for the branch that the claims name.
	isNamed := func(name string) bool { return len(pipeline.Claims[name]) > 0 }
	event, source := claim("event_name"), claim("pipeline_source")
	switch {
	case isNamed("ref") && !strings.HasPrefix(claim("ref"), "refs/") && claim("ref_type") == "tag" && !isNamed("ref_type"):
		return fmt.Errorf("its ref %q is a tag, and the pipeline does not name a ref_type", claim("ref"))
	case (strings.HasPrefix(event, "pull_request") || event == "workflow_run") && !isNamed("event_name"):
		return fmt.Errorf("its event_name is %q, which the pipeline does not name", event)
	case strings.HasSuffix(source, "_request_event") && !isNamed("pipeline_source"):
		return fmt.Errorf("its pipeline_source is %q, which the pipeline does not name", source)
	case claim("job_project_id") != "" && claim("job_project_id") != claim("project_id"):
		return fmt.Errorf("it is for a merge request from another project, %q", claim("project_path"))
	}
	return nil
}

var sourceClaims = []string{
	"repository", "repository_id", "repository_owner", "repository_owner_id", "project_id", "project_path", "namespace_id", "namespace_path",
}

// PipelineUser returns who a job is. All runs of one repository are one user, so that a later run owns what an earlier one made.
func PipelineUser(org string, pipeline config.Pipeline, claim Claims) (user cluster.User, run string) {
	// The id holds the claims that say whose job it is, so that they can be checked against a later config.
	source := url.Values{}
	for _, name := range sourceClaims {
		if claim(name) != "" {
			source.Set(name, claim(name))
		}
	}
	if len(source) == 0 {
		source.Set("sub", claim("sub"))
	}
	user.ID = cluster.PipelineRealm + "#" + org + "/" + pipeline.Name + "/" + source.Encode()
	user.Name = cmp.Or(claim("repository"), claim("project_path"), claim("sub")) + " via " + pipeline.Name
	if number := cmp.Or(claim("run_id"), claim("pipeline_id")); number != "" {
		return user, " (run " + number + ")"
	}
	if pod := claim(`["kubernetes.io"].pod.name`); pod != "" {
		return user, " (pod " + pod + ")"
	}
	return user, ""
}

// pipelineActor has no rights once its pipeline has left the config, or no longer names its repository.
func pipelineActor(cfg *config.Config, user cluster.User) Actor {
	_, subject := user.Identity()
	orgName, rest, _ := strings.Cut(subject, "/")
	name, encoded, _ := strings.Cut(rest, "/")
	org, _ := cfg.Org(orgName)
	actor := Actor{User: user}
	pipeline, trusted := org.Pipeline(name)
	source, _ := url.ParseQuery(encoded)
	for claim := range source {
		if allowed, isNamed := pipeline.Claims[claim]; isNamed && !allowed.Allows(source.Get(claim)) {
			trusted = false
		}
	}
	if trusted {
		actor.Memberships = []Membership{{Org: org.Name, Title: org.Title, Role: pipeline.Role, CanRequest: pipeline.Role == "member"}}
	}
	return actor
}
