package gitops

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
)

// applier is a Flux Kustomization with its GitRepository, or one source of an Argo CD Application.
type applier struct {
	// name and sourceName say, for people, which objects apply and fetch.
	name, sourceName string
	url              string
	// ref is the branch, tag or commit that is fetched. It is empty for the repository's default branch.
	ref string
	// folder is empty for a source that has no manifests of its own.
	folder string
	// fetched is the commit that was fetched last.
	fetched string
	// objects has the objectID of all that the engine counts as the applier's. These are the objects that it marks as its own.
	objects   []string
	overrides overrides
	// report reads the engine's status.
	report func(context.Context, applier, change) report
}

// objectID names an object as Flux's inventory does.
func objectID(ref cluster.Ref) string {
	return strings.Join([]string{ref.Namespace, ref.Name, ref.Group, ref.Kind}, "_")
}

func (a applier) hasMainObject(c change) bool {
	return slices.Contains(a.objects, objectID(c.plan.MainObject().Ref))
}

// hasSibling reports whether the applier has another cluster of the same kind in the org's namespace.
func (a applier) hasSibling(c change) bool {
	main := c.plan.MainObject()
	return slices.ContainsFunc(a.objects, func(id string) bool {
		return strings.HasPrefix(id, c.org.namespace+"_") && strings.HasSuffix(id, "_"+main.Group+"_"+main.Kind)
	})
}

func (a applier) followsBranch(c change) bool { return a.ref == "" || a.ref == c.branch }

// evidence is the reason for thinking that an applier is the one for a change. A stronger reason has a higher number.
type evidence int

const (
	noEvidence evidence = iota
	bySibling
	byFolder
	byMainObject
)

func (a applier) evidenceFor(c change) evidence {
	orgFolder := path.Dir(c.plan.Index)
	switch {
	case c.deletes() && a.folder != orgFolder && holds(orgFolder, a.folder) && c.hasOwnKustomization():
		return noEvidence // A cluster's own Kustomization goes with it, so the one above applies the deletion.
	case a.hasMainObject(c):
		return byMainObject
	case !a.followsBranch(c):
		return noEvidence
	case c.isUnder(a.folder):
		return byFolder
	case a.hasSibling(c) && !c.hasOwnKustomization():
		return bySibling
	}
	return noEvidence
}

// findApplier returns the applier with the strongest evidence and, among equals, the innermost folder.
func (s snapshot) findApplier(ctx context.Context, c change) (best applier, strongest evidence) {
	depth := func(a applier) int { return len(strings.TrimPrefix(a.folder, ".")) }
	for _, a := range s.appliers {
		found := a.evidenceFor(c)
		if found == noEvidence || found < strongest || found == strongest && depth(a) <= depth(best) {
			continue
		}
		// A mirror has another URL, and the same commits.
		if sameRepository(a.url, c.url) || c.history.hasCommit(ctx, a.fetched) {
			best, strongest = a, found
		}
	}
	return best, strongest
}

// report is what an engine says of a change.
type report struct {
	cluster.HopStatus
	// running is set while the engine works on a commit that has the change.
	running bool
	// mayBeRetry is set if that work cannot be told from another try at what has failed before.
	mayBeRetry bool
	// ownObject is set if the engine has failed at one of the cluster's objects.
	ownObject bool
}

func waiting(hop cluster.Hop, format string, args ...any) report {
	return report{HopStatus: cluster.HopStatus{Hop: hop, State: cluster.HopWaiting, Message: fmt.Sprintf(format, args...)}}
}

func held(hop cluster.Hop, format string, args ...any) report {
	return report{HopStatus: cluster.HopStatus{Hop: hop, State: cluster.HopHeld, Message: fmt.Sprintf(format, args...)}}
}

func (a applier) running() report {
	r := waiting(cluster.HopApplied, "%s is applying it.", a.name)
	r.running = true
	return r
}

// notFetched is the report for a source that has no fault, and not the change either.
func (a applier) notFetched(c change) report {
	if !a.followsBranch(c) {
		return held(cluster.HopFetched, "%s follows %s, and not branch %s.", a.sourceName, a.ref, c.branch)
	}
	return waiting(cluster.HopFetched, "%s has not fetched it yet.", a.sourceName)
}

// applied is the report for an engine that has applied a commit with the change. That does not mean that the cluster was part of it.
func (a applier) applied(c change) report {
	if !c.deletes() && !a.hasMainObject(c) {
		return held(cluster.HopApplied, "%s has applied the commit, but %s is not among its objects. "+
			"Check that it builds the cluster's folder, and renames nothing.", a.name, c.plan.MainObject().Ref)
	}
	return report{HopStatus: cluster.HopStatus{Hop: cluster.HopReady, State: cluster.HopWaiting}}
}

func (a applier) notPruned() report {
	return held(cluster.HopApplied, "%s does not prune, so the cluster stays on the hub until an admin finishes the deletion there.", a.name)
}

// refused is the report for an object that the hub did not accept.
func (a applier) refused(c change, object cluster.Ref, message string) report {
	own := slices.ContainsFunc(c.plan.Objects, func(o cluster.Object) bool {
		return o.Kind == object.Kind && o.Namespace == object.Namespace && o.Name == object.Name
	})
	var r report
	if own || object.Namespace == c.org.namespace {
		r = c.org.quote(held(cluster.HopApplied, "%s is blocked, because the hub refused %s.", a.name, object), message)
	} else {
		r = withhold(held(cluster.HopApplied, "%s is blocked, because the hub refused someone else's object.", a.name))
	}
	r.ownObject = own
	return r
}

// failure is the report for a fault that could lie in any file or object that the applier has.
func (a applier) failure(c change, r report, message string) report {
	if holds(c.org.folder, a.folder) || c.org.isSubjectOf(message) && !c.namesOthersObject(message) {
		return c.org.quote(r, message)
	}
	return withhold(r)
}
