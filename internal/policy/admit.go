package policy

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/cost"
	"slipway.dev/slipway/internal/policy/lock"
)

// Input is a request with everything that Admit needs to judge it, as things are now.
type Input struct {
	Config *config.Config
	// Request has no State before it is submitted.
	Request cluster.Request
	// Cluster is the record that the request belongs to.
	Cluster cluster.Cluster
	// OldChoices are those of the cluster's current revision.
	OldChoices map[string]string
	Effect     cluster.Effect
	Template   TemplateFacts

	Requester Actor
	// Approvers gave the request's Approvals.
	Approvers []Actor
	Usage     Usage
	// UsedRanges are the address ranges of all other clusters.
	UsedRanges *cluster.UsedRanges

	// Started is when this process began to serve.
	Started, Now time.Time
}

// TemplateFacts is what the catalog and the operator say of the request's template today.
type TemplateFacts struct {
	Driver string
	// Offered is set if the catalog has it. Unknown, if set, says why that cannot be told just now.
	Offered    bool
	Unknown    string
	Deprecated *cluster.Deprecation
	Locks      lock.Locks
	// CredentialSum is the Checksum of the settings of the request's credential.
	CredentialSum string
}

// Verdict says whether a request may go on, and who must approve it.
type Verdict struct {
	// Problems are faults in what the request asks for. Conflicts are refusals caused by something else, such as a quota that is used
	// up.
	Problems, Conflicts cluster.Problems
	// Wait names what Slipway cannot find out just now, such as an unreachable hub's state. Nothing may be written until it can.
	Wait string
	// Hold does not keep a request from being approved, but only from being written.
	Hold Hold
	// SendBack is set if the request's approvals, or some of them, no longer count.
	SendBack *cluster.Stop

	Needs Requirements
	// Approvers are those whose approvals count.
	Approvers []Actor
	Quota     QuotaStatuses
	Cost      cost.Change
}

// Refusal says in a sentence why the request may not go on, or is empty.
func (v Verdict) Refusal() string {
	refusals := slices.Concat(v.Conflicts, v.Problems)
	if len(refusals) == 0 {
		return ""
	}
	first := refusals[0]
	if len(v.Conflicts) > 0 {
		return first.Message
	}
	subject := first.Field()
	if first.In == cluster.InPolicy {
		subject = ""
	}
	return "It cannot go ahead: " + strings.TrimSuffix(strings.TrimSpace(subject+" "+first.Message), ".") + "."
}

// Admit decides whether a request may go on, and who must approve it. It is called at preview, at submit, at each approval and
// retry, and just before the write.
func Admit(c Input) (v Verdict) {
	org, configured := c.Config.Org(c.Request.Spec.Org)
	if !configured {
		v.Conflicts.AddIn(cluster.InPolicy, "The org %s is no longer configured.", c.Request.Spec.Org)
		return v
	}
	a := admission{Input: c, org: org, plan: c.Request.Plan, verdict: &v}
	a.checkRequester()
	a.checkTarget()
	a.checkLiveState()
	if a.Effect.Altered != "" {
		a.conflict(cluster.InTarget, "%s", a.Effect.Altered)
	}
	if a.plan.Operation != cluster.Delete {
		a.checkTemplate()
		a.checkNamespace()
		a.checkCredential()
		a.checkValues()
		a.checkUnseen()
		a.checkVersion()
		a.checkLifetime()
		a.checkAddresses()
	}
	a.checkQuota()
	a.applyRules()
	a.checkWindows()
	if v.Refusal() == "" {
		a.checkApprovals()
	}
	if v.SendBack != nil {
		v.SendBack.Rule, v.SendBack.ApprovalsNeeded = v.Required(org.Name)
	}
	return v
}

// admission gathers the verdict on one case.
type admission struct {
	Input
	org     config.Org
	plan    cluster.Plan
	verdict *Verdict
}

func (a admission) conflict(in cluster.InputPart, format string, args ...any) {
	a.verdict.Conflicts.AddIn(in, format, args...)
}

func (a admission) checkRequester() {
	name, title := a.Request.Requester.Name, a.org.Title
	switch {
	case a.Requester.MayRequest(a.org.Name) != nil:
		a.conflict(cluster.InPolicy, "%s may no longer make requests in %s, so this one cannot go ahead.", name, title)
	case a.plan.Operation == cluster.Adopt && a.Requester.MayAdopt(a.org.Name) != nil:
		a.conflict(cluster.InPolicy, "%s is no longer an admin of %s, so this adoption cannot go ahead.", name, title)
	}
}

func (a admission) checkTarget() {
	name := a.Request.Spec.Target
	target, _ := a.Config.Target(name)
	hub, _ := a.Config.Hub(target.Hub)
	switch {
	case !slices.Contains(a.org.Targets, name):
		a.conflict(cluster.InTarget, "%s may no longer use target %s, so this request cannot go ahead.", a.org.Title, name)
	case target.Hub != a.Cluster.Hub:
		a.conflict(cluster.InTarget, "Target %s leads to another hub than when this request was made, so it cannot go ahead.", name)
	case !hub.Enables(a.Template.Driver):
		a.conflict(cluster.InTarget, "The driver %s is no longer enabled on hub %s, so this request cannot go ahead.",
			a.Template.Driver, hub.Name)
	}
}

// checkLiveState refuses a request if the hub or Git is ahead of the database, or the cluster is protected from deletion.
func (a admission) checkLiveState() {
	ahead := a.Effect.Ahead
	switch {
	case a.plan.Operation == cluster.Adopt && a.Cluster.Discovered:
		if err := a.Cluster.CheckAdoptable(); err != nil {
			a.conflict(cluster.InName, "%v", err)
		}
	case a.plan.Operation == cluster.Adopt:
	case a.Effect.Unknown != "":
		a.verdict.Wait = a.Effect.Unknown
	case !ahead.IsZero() && ahead != a.plan.CatchUp:
		a.conflict(cluster.InName, "%s Slipway changes nothing until it has caught up: choose Catch up on the cluster's page.",
			ahead.Explain(a.Cluster))
	case a.Effect.Protection != "":
		a.conflict(cluster.InName, "%s", a.Effect.Protection)
	}
}

// checkTemplate lets a cluster go on with a template that has been retired.
func (a admission) checkTemplate() {
	name := a.Request.Spec.Template
	if a.plan.Operation == cluster.Update && name == a.Cluster.Template {
		return
	}
	switch {
	case !config.MatchesTemplate(a.org.Templates, name):
		a.conflict(cluster.InTemplate, "%s may no longer use template %s, so this request cannot go ahead.", a.org.Title, name)
	case a.Template.Unknown != "":
		a.verdict.Wait = cmp.Or(a.verdict.Wait, a.Template.Unknown)
	case !a.Template.Offered:
		a.conflict(cluster.InTemplate, "Template %s is no longer in the catalog, so this request cannot go ahead.", name)
	case a.Template.Deprecated != nil && a.plan.Operation != cluster.Adopt:
		a.conflict(cluster.InTemplate, "%s", a.Template.Deprecated.Explain(name))
	}
}

func (a admission) checkNamespace() {
	for _, namespace := range a.Effect.Namespaces {
		if namespace != a.org.Namespace {
			a.conflict(cluster.InName, "The cluster is in namespace %s, and %s's namespace is now %s, so this request cannot go ahead.",
				namespace, a.org.Title, a.org.Namespace)
			return
		}
	}
}

func (a admission) checkCredential() {
	name := a.Request.Spec.Credential
	at := slices.IndexFunc(a.org.Credentials, func(c config.Credential) bool { return c.Name == name && c.Driver == a.Template.Driver })
	var allowed []string
	switch {
	case name == "":
	case at < 0:
		a.verdict.Problems.AddIn(cluster.InCredential, "%s is no longer one of the org's", name)
		return
	case a.plan.CredentialSum != "" && a.plan.CredentialSum != a.Template.CredentialSum:
		a.verdict.Problems.AddIn(cluster.InCredential, "%s has other settings than when the request was made: edit and resubmit it", name)
		return
	default:
		allowed = append([]string{name}, a.org.Credentials[at].Allows...)
	}
	selectors := a.Effect.Written.Selectors
	for _, path := range slices.Sorted(maps.Keys(selectors)) {
		if !slices.Contains(allowed, selectors[path]) {
			a.verdict.Problems.Add(path, "selects %s, which the request's credential does not allow", selectors[path])
		}
	}
}

func (a admission) checkValues() {
	written, locks := a.Effect.Written, a.Template.Locks
	a.verdict.Problems = slices.Concat(a.verdict.Problems, locks.Check(written), a.Effect.Objections)
	if len(locks.Exposures) > 0 && len(a.plan.Uncounted) > 0 {
		a.verdict.Problems.AddIn(cluster.InPolicy, "%s has no place in the values, and the template closes all that it does not offer",
			a.plan.Uncounted[0])
	}
	for _, key := range slices.Sorted(maps.Keys(written.Labels)) {
		given := slices.ContainsFunc(locks.Allowed, func(state cluster.PolicyFacts) bool {
			value, set := state.Labels[key]
			return set && value == written.Labels[key]
		})
		// A label that the back end derives, such as that of a release, is not one that the user has set.
		_, inSpec := a.Request.Spec.Labels[key]
		if !given && cluster.IsReservedLabel(key, a.Config.ReservedLabels) && (inSpec || hasKey(written.Values, key)) {
			problem := cluster.Problem{In: cluster.InLabels, Path: cluster.Path("").Key(key), Message: "is reserved, and cannot be set"}
			a.verdict.Problems = append(a.verdict.Problems, problem)
		}
	}
}

func hasKey(data map[string]any, wanted string) bool {
	for key, value := range data {
		inner, _ := value.(map[string]any)
		if key == wanted || hasKey(inner, wanted) {
			return true
		}
	}
	return false
}

// checkUnseen refuses values from a source that Slipway cannot read, such as another ConfigMap, if the org has a rule, lock or quota
// that they could bypass.
func (a admission) checkUnseen() {
	guarded := len(a.org.Rules) > 0 || a.Template.Locks.Any() || a.org.Quota.BoundsMachines() || a.org.UserQuota.BoundsMachines()
	if !guarded || a.plan.Operation == cluster.Adopt {
		return
	}
	for _, source := range a.Effect.Written.Unseen {
		inUse := slices.ContainsFunc(a.Effect.Approved.Unseen, func(old cluster.Problem) bool { return old.Message == source.Message })
		if !inUse {
			a.verdict.Problems = append(a.verdict.Problems, source)
		}
	}
}

// checkVersion refuses to give a cluster a version that has expired. One that has it already can still be changed.
func (a admission) checkVersion() {
	version := a.Effect.Written.Shape.Version
	support := a.Config.SupportOf(a.Request.Spec.Template, version, a.Now)
	if support.State == config.Expired && version != a.Effect.Approved.Shape.Version && a.plan.Operation != cluster.Adopt {
		a.verdict.Problems.AddIn(cluster.InPolicy, "version %s %s: pick a later one", version, support)
	}
}

func (a admission) checkLifetime() {
	isNew := a.plan.Operation == cluster.Create
	if err := checkMaxLifetime(a.org.Lifetime, a.plan.Lifetime, isNew, a.Cluster.Expiry); err != nil {
		a.verdict.Problems.AddIn(cluster.InLifetime, "%v", err)
	}
}

func (a admission) checkAddresses() {
	ranges := slices.Clone(a.Effect.Written.Ranges)
	if a.plan.Operation == cluster.Adopt {
		// The cluster runs with its ranges already, and many share a back end's default.
		for i := range ranges {
			ranges[i].Exclusive = false
		}
	}
	overlaps := OverlapProblems(a.org.Name, ranges, a.Effect.Approved.Ranges, a.UsedRanges)
	a.verdict.Problems = append(a.verdict.Problems, overlaps...)
}

func (a admission) applyRules() {
	// Slipway only asks to end a lifetime, and the rules had their say when that was given.
	if a.Request.Requester == cluster.Slipway {
		return
	}
	needs, err := a.requiredApprovals()
	if err != nil {
		a.verdict.Problems.AddIn(cluster.InPolicy, "%v", err)
	}
	a.verdict.Needs = needs
}
