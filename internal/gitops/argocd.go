package gitops

import (
	"context"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"slipway.dev/slipway/internal/cluster"
)

// application has the fields of an Argo CD Application that Slipway reads.
type application struct {
	Metadata metav1.ObjectMeta `json:"metadata"`
	Spec     struct {
		Source      argoSource   `json:"source"`
		Sources     []argoSource `json:"sources"`
		Destination struct {
			Server string `json:"server"`
			Name   string `json:"name"`
		} `json:"destination"`
		SyncPolicy struct {
			Automated *struct {
				Enabled *bool `json:"enabled"`
				Prune   bool  `json:"prune"`
			} `json:"automated"`
		} `json:"syncPolicy"`
	} `json:"spec"`
	Status struct {
		Sync       argoRevisions  `json:"sync"`
		Resources  []argoResource `json:"resources"`
		Conditions []struct {
			Type    string `json:"type"`
			Message string `json:"message"`
		} `json:"conditions"`
		OperationState struct {
			Phase      string        `json:"phase"`
			Message    string        `json:"message"`
			SyncResult argoRevisions `json:"syncResult"`
			Operation  struct {
				Sync struct {
					DryRun bool `json:"dryRun"`
				} `json:"sync"`
			} `json:"operation"`
		} `json:"operationState"`
	} `json:"status"`
}

type argoSource struct {
	RepoURL        string    `json:"repoURL"`
	TargetRevision string    `json:"targetRevision"`
	Path           string    `json:"path"`
	Kustomize      overrides `json:"kustomize"`
}

// argoRevisions is the outcome of a comparison or of a sync. An Application with several sources has a revision for each.
type argoRevisions struct {
	Status    string         `json:"status"`
	Revision  string         `json:"revision"`
	Revisions []string       `json:"revisions"`
	Resources []argoResource `json:"resources"`
}

func (r argoRevisions) commitOfSource(index int) string {
	if index < len(r.Revisions) {
		return r.Revisions[index]
	}
	return r.Revision
}

type argoResource struct {
	cluster.Ref     `json:",inline"`
	Status          string `json:"status"`
	Message         string `json:"message"`
	RequiresPruning bool   `json:"requiresPruning"`
}

// argoAppliers leaves out the Applications that apply to another cluster.
func argoAppliers(applications []application) (appliers []applier) {
	for _, app := range applications {
		if to := app.Spec.Destination; to.Name != "in-cluster" && !strings.HasPrefix(to.Server, "https://kubernetes.default.svc") {
			continue
		}
		var objects []string
		for _, resource := range app.Status.Resources {
			objects = append(objects, objectID(resource.Ref))
		}
		sources := app.Spec.Sources
		if len(sources) == 0 {
			sources = []argoSource{app.Spec.Source}
		}
		name := "Argo CD Application " + nameOf(app.Metadata)
		for i, source := range sources {
			a := applier{
				name: name, sourceName: name, url: source.RepoURL, fetched: app.Status.Sync.commitOfSource(i),
				objects: objects, overrides: source.Kustomize, report: argoStatus{app, i}.report,
			}
			if source.TargetRevision != "HEAD" {
				a.ref = strings.TrimPrefix(source.TargetRevision, "refs/heads/")
			}
			if source.Path != "" {
				a.folder = cleanFolder(source.Path)
			}
			appliers = append(appliers, a)
		}
	}
	return appliers
}

// argoStatus is an Application's status, for one of its sources.
type argoStatus struct {
	app    application
	source int
}

func (s argoStatus) report(ctx context.Context, a applier, c change) report {
	status := s.app.Status
	operation := status.OperationState
	compared := c.isIn(ctx, a.fetched)
	tried := !operation.Operation.Sync.DryRun && c.isIn(ctx, operation.SyncResult.commitOfSource(s.source))
	fault, broken := s.condition("ComparisonError", "InvalidSpecError")
	switch {
	case compared && status.Sync.Status == "Synced":
		return a.applied(c)
	case tried && operation.Phase == "Succeeded" && c.deletes() && s.awaitsPruning(c):
		return a.notPruned()
	case tried && operation.Phase == "Succeeded" && s.passedOver(c):
		return s.reportNoOperation(a, c)
	case tried && operation.Phase == "Succeeded":
		return a.applied(c)
	case broken && compared:
		return a.failure(c, held(cluster.HopApplied, "%s cannot build its folder.", a.name), fault)
	case broken:
		// Argo CD does not name the commit that it fails to build.
		return a.failure(c, held(cluster.HopFetched, "%s cannot fetch the branch or build its folder.", a.name), fault)
	case tried:
		return s.reportOperation(a, c)
	case !compared:
		return a.notFetched(c)
	}
	return s.reportNoOperation(a, c)
}

func (s argoStatus) condition(types ...string) (message string, found bool) {
	for _, condition := range s.app.Status.Conditions {
		if slices.Contains(types, condition.Type) {
			return condition.Message, true
		}
	}
	return "", false
}

// passedOver reports whether the last sync left out one of the cluster's objects that needs one, as a selective sync does.
func (s argoStatus) passedOver(c change) bool {
	return slices.ContainsFunc(s.app.Status.Resources, func(r argoResource) bool {
		synced := slices.ContainsFunc(s.app.Status.OperationState.SyncResult.Resources, func(done argoResource) bool {
			return done.Ref == r.Ref
		})
		return c.plan.HasObject(r.Ref) && r.Status != "Synced" && !synced
	})
}

// awaitsPruning reports whether the hub has one of the cluster's objects that Git no longer has.
func (s argoStatus) awaitsPruning(c change) bool {
	return slices.ContainsFunc(s.app.Status.Resources, func(r argoResource) bool {
		skipped := slices.ContainsFunc(s.app.Status.OperationState.SyncResult.Resources, func(synced argoResource) bool {
			return synced.Ref == r.Ref && synced.Status == "PruneSkipped"
		})
		automated := s.app.Spec.SyncPolicy.Automated
		return r.RequiresPruning && c.plan.HasObject(r.Ref) && (skipped || automated != nil && !automated.Prune)
	})
}

// reportOperation reads a sync of the change that has not succeeded. One that is being retried is Running, and has failed objects.
func (s argoStatus) reportOperation(a applier, c change) report {
	operation := s.app.Status.OperationState
	var refused *argoResource
	for _, resource := range operation.SyncResult.Resources {
		if resource.Status == "SyncFailed" && (refused == nil || c.plan.HasObject(resource.Ref)) {
			refused = &resource
		}
	}
	switch {
	case refused != nil:
		return a.refused(c, refused.Ref, refused.Message)
	case operation.Phase == "Failed", operation.Phase == "Error":
		return a.failure(c, held(cluster.HopApplied, "%s failed to sync.", a.name), operation.Message)
	}
	return a.running()
}

// reportNoOperation says why a change that Argo CD has compared is not being synced.
func (s argoStatus) reportNoOperation(a applier, c change) report {
	automated := s.app.Spec.SyncPolicy.Automated
	fault, failed := s.condition("SyncError")
	switch {
	case automated == nil, automated.Enabled != nil && !*automated.Enabled:
		return held(cluster.HopApplied, "%s does not sync by itself. Someone has to sync it.", a.name)
	case c.deletes() && s.awaitsPruning(c):
		return a.notPruned()
	case failed:
		return a.failure(c, held(cluster.HopApplied, "%s has stopped syncing by itself.", a.name), fault)
	}
	return waiting(cluster.HopApplied, "%s has not synced it yet.", a.name)
}
