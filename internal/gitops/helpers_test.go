package gitops_test

import (
	"fmt"
	"strings"
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/expect"
	"slipway.dev/slipway/internal/usecasetest"
)

// fixture is a portal whose hub has the Flux or Argo CD objects that a test writes. No engine runs.
type fixture struct {
	*usecasetest.Portal
	t *testing.T
	// request has been delivered to Git. The commits are the one before its own, and one after it.
	request        cluster.Request
	earlier, later string
}

// run delivers the creation of the cluster shop or, for a Delete, its deletion.
func run(t *testing.T, operation cluster.Operation, test func(*fixture)) {
	usecasetest.Run(t, func(t *testing.T, p *usecasetest.Portal) {
		f := &fixture{Portal: p, t: t}
		draft := p.Create("shop", usecasetest.GitTarget)
		if operation == cluster.Delete {
			p.Apply(draft)
			draft = p.Delete("shop")
		}
		f.earlier = p.Tip()
		r := p.Approve(p.Submit(draft))
		p.Deliver()
		f.request = p.Stored(r)
		expect.State(t, f.request, cluster.Delivered)
		p.Commit(map[string]string{"README.md": "Someone else's change.\n"})
		f.later = p.Tip()
		test(f)
	})
}

// put replaces an object of the hub. In its text, URL is the repository's, and EARLIER, OURS and LATER are commits.
func (f *fixture) put(group, kind, name, fields string) {
	target, _ := f.Requests.Config.Target(usecasetest.GitTarget)
	fields = strings.NewReplacer("'URL'", "'"+target.Git.URL+"'", "EARLIER", f.earlier, "OURS", f.request.Commit, "LATER", f.later).Replace(fields)
	if ref := (cluster.Ref{Group: group, Kind: kind, Namespace: "ops", Name: name}); f.Hub.Get(ref) != nil {
		f.Hub.Remove(ref)
	}
	f.Hub.Apply("engine", fmt.Sprintf("{apiVersion: %s/v1, kind: %s, metadata: {name: %s, namespace: ops}, %s}", group, kind, name, fields))
}

func (f *fixture) source(spec, status string) {
	f.put("source.toolkit.fluxcd.io", "GitRepository", "fleet", "spec: {"+spec+"}, status: {"+status+"}")
}

func (f *fixture) kustomization(name, spec, status string) {
	f.put("kustomize.toolkit.fluxcd.io", "Kustomization", name, "spec: {sourceRef: {kind: GitRepository, name: fleet}, "+spec+"}, status: {"+status+"}")
}

func (f *fixture) application(spec, status string) {
	f.put("argoproj.io", "Application", "fleet", "spec: {destination: {name: in-cluster}, "+spec+"}, status: {"+status+"}")
}

// Parts of Flux's objects.
const (
	onMain       = "url: 'URL', ref: {branch: main}"
	fetchedLater = "artifact: {revision: 'main@sha1:LATER'}"
	triedLater   = "lastAttemptedRevision: 'main@sha1:LATER', "
	appliedLater = triedLater + "lastAppliedRevision: 'main@sha1:LATER', "
	hasShop      = "inventory: {entries: [{id: org-acme_shop_cluster.x-k8s.io_Cluster}]}, "
)

func ready(status, reason, message string) string {
	return fmt.Sprintf("conditions: [{type: Ready, status: %q, reason: %s, message: %q, observedGeneration: 1}]", status, reason, message)
}

// expectAt has Slipway read the engines, and compares the first hop that the request has not passed with a pattern of the form
// "hop state: part of the message | engine's whole message".
func (f *fixture) expectAt(what, want string) {
	f.t.Helper()
	f.FollowCommits()
	detail := f.Detail(f.request, usecasetest.Dev)
	var at cluster.HopStatus
	for _, at = range detail.Cluster.HopsOf(detail.Request) {
		if at.State != cluster.HopDone {
			break
		}
	}
	place, words, _ := strings.Cut(want, ": ")
	message, engineMessage, _ := strings.Cut(words, " | ")
	if fmt.Sprint(at.Hop, " ", at.State) != place || !strings.Contains(at.Message, message) || at.EngineMessage != engineMessage {
		f.t.Errorf("%s: the request is at %+v, want %s", what, at, want)
	}
}

// steps lists the request's history after its delivery.
func (f *fixture) steps() string {
	var types []string
	for _, entry := range f.Detail(f.request, usecasetest.Dev).History {
		types = append(types, entry.Type)
	}
	_, after, _ := strings.Cut(strings.Join(types, " "), "Delivered ")
	return after
}
