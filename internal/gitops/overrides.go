package gitops

import (
	"context"
	"regexp"
	"slices"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/delivery"
)

// reviewFetchAge is the age of the oldest fetch that will do in a review, which has just made one.
const reviewFetchAge = 15 * time.Second

// overrides are what an engine does to a folder's objects that Git does not show. The JSON names are Argo CD's.
type overrides struct {
	Namespace  string   `json:"namespace"`
	NamePrefix string   `json:"namePrefix"`
	NameSuffix string   `json:"nameSuffix"`
	Patches    []patch  `json:"patches"`
	Components []string `json:"components"`
}

type patch struct {
	Target struct {
		// Kind is a regular expression.
		Kind string `json:"kind"`
	} `json:"target"`
}

// CheckOverrides finds the settings of the hub's Flux Kustomization or Argo CD Application that would change a Git plan's objects.
// What certainly changes them is a blocking problem, and what may is a warning. It may use what was read from the hub after notBefore.
// unread names what could not be read just now, so that nothing is known.
func (r *Reader) CheckOverrides(
	ctx context.Context, cfg *config.Config, target delivery.Target, plan cluster.Plan, notBefore time.Time,
) (problems cluster.Problems, unread string) {
	engines, err := r.readSince(ctx, notBefore)
	if err != nil {
		return nil, "hub " + engines.hub
	}
	c := newChange(cfg, newCachedHistory(target, time.Now().Add(-reviewFetchAge), nil), plan)
	a, found := engines.findApplier(ctx, c)
	switch {
	case c.history.err != nil:
		return nil, "the Git repository"
	case found == noEvidence && !engines.forbidden.Empty():
		problems.WarnIn(cluster.InTarget, Unchecked+", since Slipway has no right to list %s on hub %s", engines.forbidden, engines.hub)
	case found == noEvidence:
	case found == byFolder && c.hasOwnKustomization() && holds(a.folder, plan.Index):
		// This one applies only the cluster's own Kustomization, which then applies the objects.
	default:
		problems = a.checkOverrides(c, found)
	}
	return problems, ""
}

// Unchecked begins the warning of a review in which CheckOverrides could not tell.
const Unchecked = "it was not checked whether Flux or Argo CD changes these objects"

func (a applier) checkOverrides(c change, found evidence) (problems cluster.Problems) {
	// Refusing a deletion would leave no way to remove the cluster.
	add := problems.AddIn
	if found == bySibling || c.deletes() {
		add = problems.WarnIn
	}
	o := a.overrides
	if o.NamePrefix != "" || o.NameSuffix != "" {
		add(cluster.InTarget, "%s adds a prefix or suffix to every name, so the hub's objects would not be the ones in this request", a.name)
	}
	renamesNamespace := func(object cluster.Object) bool { return object.IsNamespace() && o.changesNamespaceOf(object) }
	if c.deletes() && slices.ContainsFunc(c.plan.Objects, renamesNamespace) {
		problems.AddIn(cluster.InTarget,
			"%s has renamed the cluster's Namespace to %s, so this would delete that namespace with all that is in it", a.name, o.Namespace)
	} else if at := slices.IndexFunc(c.plan.Objects, o.changesNamespaceOf); at >= 0 {
		add(cluster.InTarget, "%s sets the namespace of all that it applies, which would move or rename %s", a.name, c.plan.Objects[at].Ref)
	}
	if !c.deletes() && (len(o.Components) > 0 || slices.ContainsFunc(c.plan.Objects, o.mayPatch)) {
		problems.WarnIn(cluster.InTarget,
			"%s has patches or components of its own, which may change these objects in ways that this review does not show", a.name)
	}
	return problems
}

// changesNamespaceOf also covers Namespace objects, which Kustomize renames.
func (o overrides) changesNamespaceOf(object cluster.Object) bool {
	namespace := object.Namespace
	if object.IsNamespace() {
		namespace = object.Name
	}
	return o.Namespace != "" && namespace != "" && namespace != o.Namespace
}

func (o overrides) mayPatch(object cluster.Object) bool {
	return slices.ContainsFunc(o.Patches, func(p patch) bool {
		matches, err := regexp.MatchString("^(?:"+p.Target.Kind+")$", object.Kind)
		if err != nil {
			return true
		}
		return matches || p.Target.Kind == ""
	})
}
