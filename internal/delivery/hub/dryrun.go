package hub

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/hub"
)

// DryRunResult is what a dry run found.
type DryRunResult struct {
	Problems cluster.Problems
	// Unchecked says why some object could not be tried. It is empty if all were.
	Unchecked string
}

// DryRun sends the job's objects through the hub's validation and admission without storing them.
func (t *Target) DryRun(ctx context.Context, job delivery.Job, locator driver.Renderer) (result DryRunResult) {
	for _, object := range job.Plan.Objects {
		w, err := t.prepare(ctx, job, object)
		if err == nil && !w.foreign {
			err = t.try(ctx, job, w, locator, &result)
		}
		switch {
		case errors.Is(err, hub.ErrNotServed):
			result.missing(job, fmt.Sprintf("hub %s does not serve %s %s", t.client.Name, w.desired.GetAPIVersion(), object.Kind))
		case apierrors.IsForbidden(err):
			result.Unchecked = fmt.Sprintf("Slipway has no right to write a %s on hub %s, which a dry run needs.", object.Kind, t.client.Name)
		case err != nil:
			result.Unchecked = fmt.Sprintf("Hub %s could not answer a dry run.", t.client.Name)
			return result
		}
	}
	return result
}

func (t *Target) try(ctx context.Context, job delivery.Job, w write, locator driver.Renderer, result *DryRunResult) error {
	report := func(severity cluster.Severity, field, message string) {
		problem := cluster.Problem{Severity: severity, Message: "the hub says: " + message}
		var located bool
		problem.Path, located = locator.Locate(w.desired, field)
		if !located || field == "" {
			problem.Path, problem.Message = "", fmt.Sprintf("The hub says of %s: %s", strings.TrimSpace(w.Ref.String()+" "+field), message)
		}
		result.Problems = append(result.Problems, problem)
	}

	var warnings []string
	options := metav1.ApplyOptions{DryRun: []string{metav1.DryRunAll}}
	err := w.apply(hub.CollectWarnings(ctx, &warnings), options)
	if apierrors.HasStatusCause(err, metav1.CauseTypeFieldManagerConflict) {
		// Through Git, every field belongs to the GitOps engine, so a conflict with it is expected.
		if !job.Plan.InGit {
			for _, cause := range causesOf(err) {
				report(cluster.Warning, strings.TrimPrefix(cause.Field, "."), "this overwrites a change made there ("+cause.Message+")")
			}
		}
		warnings, options.Force = nil, true
		err = w.apply(hub.CollectWarnings(ctx, &warnings), options)
	}
	for _, warning := range warnings {
		field, message := splitField(warning)
		report(cluster.Warning, field, message)
	}

	switch {
	case err == nil:
	case lacksOwnNamespace(job, w, err):
		result.Unchecked = "Objects in namespace " + w.Namespace + " cannot be tried before it has been created."
	case apierrors.IsNotFound(err):
		result.missing(job, fmt.Sprintf("namespace %s does not exist on hub %s", w.Namespace, t.client.Name))
	case !t.refused(ctx, w, err):
		return err
	case len(causesOf(err)) == 0 && needsNewObject(job, w, locator):
		result.Unchecked = "The hub cannot judge " + w.Ref.String() + " before the objects that it refers to have been created."
	case len(causesOf(err)) == 0:
		field, message := splitField(err.Error())
		report(cluster.Blocker, field, message)
	default:
		for _, cause := range causesOf(err) {
			field, message := cause.Field, cause.Message
			if field == "" || field == "<nil>" {
				field, message = splitField(message)
			}
			report(cluster.Blocker, field, message)
		}
	}
	return nil
}

// lacksOwnNamespace reports whether a dry run failed only because the plan's namespace is still to be created.
func lacksOwnNamespace(job delivery.Job, w write, err error) bool {
	return apierrors.IsNotFound(err) && job.Plan.HasObject(cluster.Ref{Kind: "Namespace", Name: w.Namespace})
}

// needsNewObject reports whether a webhook would miss an object that only the real delivery creates.
func needsNewObject(job delivery.Job, w write, renderer driver.Renderer) bool {
	dependent, ok := renderer.(driver.DependencyLister)
	return ok && slices.ContainsFunc(dependent.Needs(w.desired), func(ref cluster.Ref) bool { return !job.Previous.HasObject(ref) })
}

// missing stops a delivery to the hub. Through Git, another commit may still bring what is missing.
func (result *DryRunResult) missing(job delivery.Job, what string) {
	if job.Plan.InGit {
		result.Unchecked = "For now, " + what + "."
	} else {
		result.Problems.AddIn(cluster.InTarget, "%s", what)
	}
}

func causesOf(err error) []metav1.StatusCause {
	if status, ok := errors.AsType[*apierrors.StatusError](err); ok && status.ErrStatus.Details != nil {
		return status.ErrStatus.Details.Causes
	}
	return nil
}

var fieldThenMessage = regexp.MustCompile(`(?s)(?:^|: \.?)(spec[.\[]\S+): (.+)`)

// splitField finds the field in a warning or a schema error, which have no structure but a convention.
func splitField(text string) (field, message string) {
	if match := fieldThenMessage.FindStringSubmatch(text); match != nil {
		return match[1], match[2]
	}
	return "", text
}
