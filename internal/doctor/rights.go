package doctor

import (
	"context"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/gitops"
	"slipway.dev/slipway/internal/hub"
	"slipway.dev/slipway/internal/rbac"
)

const parallelAccessChecks = 8

// listSecrets is a right that Slipway never needs, and that an administrator's kubeconfig has.
var listSecrets = rbac.Permission{RBACRight: driver.RBACRight{Verb: "list", Resource: "secrets"}}

func (e checker) rights(ctx context.Context, client *hub.Client, api hub.API, drivers driver.Set) (report Report) {
	part := "rights on hub " + client.Name
	var forAddOns []rbac.Permission
	if loaded, err := e.catalog(); err == nil {
		forAddOns = rbac.AddOnPermissions(e.cfg, client.Name, loaded.All())
	}
	forDrivers := served(rbac.RequiredPermissions(e.cfg, client.Name, drivers), api)
	asked := append(served(slices.Concat(forDrivers, forAddOns), api), listSecrets)
	for _, need := range forAddOns {
		if need.Verb == "get" && len(served([]rbac.Permission{need}, api)) == 0 {
			finding := Finding{Warning, part, "A template has add-ons that need " + resourceOf(need).String() + ", which the hub does not serve.",
				"Install their controller on the hub, or take them out of the template."}
			if !slices.Contains(report, finding) {
				report = append(report, finding)
			}
		}
	}
	allowed := make([]bool, len(asked))
	reviews, ctx := errgroup.WithContext(ctx)
	reviews.SetLimit(parallelAccessChecks)
	for i, need := range asked {
		reviews.Go(func() (err error) {
			allowed[i], err = client.Allows(ctx, need.Verb, resourceOf(need), need.Namespace)
			return err
		})
	}
	if err := reviews.Wait(); err != nil {
		return Report{{Failure, part, "They could not be reviewed: " + err.Error(),
			"Use a credential that may create SelfSubjectAccessReviews, as every signed-in account may."}}
	}

	var missing, addOns, events, engines []rbac.Permission
	for i, need := range asked {
		switch {
		case need == listSecrets && allowed[i]:
			report = append(report, Finding{Warning, part, "Slipway may list every Secret, which it never needs.",
				"Use the chart's service account; see docs/operations.md."})
		case need == listSecrets, allowed[i]:
		case !slices.Contains(forDrivers, need):
			addOns = append(addOns, need)
		case need.Resource == "events":
			events = append(events, need)
		case slices.ContainsFunc(gitops.Kinds, func(kind schema.GroupKind) bool { return kind.Group == need.Group }):
			engines = append(engines, need)
		default:
			missing = append(missing, need)
		}
	}
	remedy := "Apply the chart's RBAC for this config, with rbac.hub=" + client.Name + "; see docs/operations.md."
	if len(events) > 0 {
		report = append(report, Finding{Warning, part, "Timelines get no warnings, as Slipway may not:" + describe(events), remedy})
	}
	if len(engines) > 0 {
		text := "Requests cannot say where a commit is held, as Slipway may not:" + describe(engines)
		report = append(report, Finding{Warning, part, text, remedy})
	}
	if len(addOns) > 0 {
		text := "Add-ons cannot be delivered or shown, as Slipway may not:" + describe(addOns)
		report = append(report, Finding{Failure, part, text, "List their kinds under the chart's rbac.addOns; see docs/operations.md."})
	}
	if len(missing) > 0 {
		return append(report, Finding{Failure, part, "Slipway may not:" + describe(missing),
			remedy + " To leave a back end alone, list the others under the hub's drivers."})
	}
	return append(report, Finding{Verdict: OK, Part: part, Text: "Slipway may do all that its drivers need."})
}

func resourceOf(need rbac.Permission) schema.GroupResource {
	return schema.GroupResource{Group: need.Group, Resource: need.Resource}
}

// served expands wildcards in the needed rights, and drops the kinds that the hub does not serve. Subresources are kept, as one may
// exist only for a webhook's access check.
func served(needs []rbac.Permission, api hub.API) (kept []rbac.Permission) {
	for _, need := range needs {
		if strings.Contains(need.Resource, "/") {
			kept = append(kept, need)
		}
		for kind, offered := range api {
			if kind.Group == need.Group && (offered.Resource == need.Resource || need.Resource == "*" && offered.HasStatus) {
				exact := need
				exact.Resource = offered.Resource
				kept = append(kept, exact)
			}
		}
	}
	slices.SortFunc(kept, rbac.Compare)
	return slices.Compact(kept)
}

// describe gives each resource in each place a line, with its verbs.
func describe(needs []rbac.Permission) string {
	var text strings.Builder
	var verbs []string
	for i, need := range needs {
		verbs = append(verbs, need.Verb)
		if i+1 < len(needs) && resourceOf(needs[i+1]) == resourceOf(need) && needs[i+1].Namespace == need.Namespace {
			continue
		}
		place := " across the hub"
		if need.Namespace != "" {
			place = " in namespace " + need.Namespace
		}
		text.WriteString("\n- " + strings.Join(verbs, ", ") + " " + resourceOf(need).String() + place)
		verbs = nil
	}
	return text.String()
}
