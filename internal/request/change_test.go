package request_test

import (
	"strings"
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/expect"
	"slipway.dev/slipway/internal/plan"
	"slipway.dev/slipway/internal/platform"
	"slipway.dev/slipway/internal/request"
	"slipway.dev/slipway/internal/values"
)

func TestAPreviewReservesNothingAndGivesItsCommand(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		draft := withLifetime(prodLabel(p.Create("c1", git, "controlPlane.replicas=3")), "2d")
		draft.Reason = "It's for the shop."
		preview, err := p.Requests.Preview(t.Context(), p.As(dev), draft)
		expect.NoError(t, err)
		expect.Contains(t, preview.Command(), "slipway create c1", "--target git", "--label env=prod", "--lifetime 2d", "replicas: 3")
		expect.Refused(t, expect.Err(p.Store.Cluster(t.Context(), acme, "c1")), cluster.NotFound)

		p.Apply(draft)
		expect.Equal(t, "unchanged", p.Review(p.Update("c1")).Unchanged(), true)
		update := p.Review(withLabel(p.Update("c1", "controlPlane.replicas=5"), "team", "red"))
		expect.Equal(t, "unchanged", update.Unchanged(), false)
		expect.Contains(t, update.Command(), "slipway update c1", "--base-revision 1", "team=red")
		expect.Contains(t, request.Diff(update.Previous, update.Plan), "-      replicas: 3", "+      replicas: 5")
		expect.Contains(t, request.ValuesDiff(update.PreviousSpec, update.Spec), "-  replicas: 3", "+  replicas: 5")
	})
}

func TestAChangeFromAnOlderRevisionIsMergedUnlessItClashes(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		p.Apply(p.Create("c1", hub))
		p.Apply(p.Update("c1", "controlPlane.replicas=3"))
		fromFirst := func(edit string) request.Draft {
			draft, err := p.Requests.DraftOfRevision(t.Context(), p.As(dev), acme, "c1", cluster.Update, 1)
			expect.NoError(t, err)
			return set(edit)(draft)
		}
		_, err := p.TrySubmit(fromFirst("controlPlane.replicas=5"))
		expect.Refused(t, err, cluster.Conflict, "now at revision 2", "controlPlane.replicas")
		expect.Contains(t, p.Apply(fromFirst("variables.environment=staging")).Spec.Values, "replicas: 3", "environment: staging")
	})
}

func takeAction(t *testing.T, p *Portal, action string, answers plan.Answers) (request.Draft, error) {
	return p.Requests.DraftOfAction(t.Context(), p.As(dev), request.ActionInput{Org: acme, Cluster: "c1", Action: action, Answers: answers})
}

func TestQuickActionsAreOrdinaryUpdates(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		main := p.Apply(p.Create("c1", hub, "version=v1.33.5")).Plan.MainObject().Ref
		p.Apply(withValues(p.Update("c1"), "version: v1.33.5\n"+workers("6")))
		expect.Refused(t, expect.Err(takeAction(t, p, "upgrade", nil)), cluster.Conflict, "once all of the cluster runs v1.33.5")
		p.Hub.Apply("manager", `{apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlane, status: {version: v1.33.5},
			metadata: {name: c1, namespace: org-acme, ownerReferences: [{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, name: c1, uid: "1"}]}}`)
		p.Tick()
		expect.Refused(t, expect.Err(takeAction(t, p, "explode", nil)), cluster.NotFound)
		expect.Refused(t, expect.Err(takeAction(t, p, "upgrade", plan.Answers{plan.ChoiceName: "v1.20.0"})), cluster.Invalid)

		back, err := takeAction(t, p, "revert", plan.Answers{plan.ChoiceName: "1"})
		expect.NoError(t, err)
		expect.Contains(t, destructiveChanges(p.Apply(back).Plan), "6 -> 2 nodes")

		upgrade, err := p.Requests.PreviewUpgrade(t.Context(), p.As(dev), acme, "c1", "v1.99.0")
		expect.NoError(t, err)
		expect.Contains(t, upgrade.Refusal, "cannot go to v1.99.0")
		upgrade, err = p.Requests.PreviewUpgrade(t.Context(), p.As(dev), acme, "c1", "")
		expect.NoError(t, err)
		p.Apply(upgrade.Preview.Draft)
		expect.Equal(t, "version", p.Live(main, liveVersion), "v1.34.1")

		upgrade, err = p.Requests.PreviewUpgrade(t.Context(), p.As(dev), acme, "c1", "")
		expect.NoError(t, err)
		expect.Equal(t, "refused", upgrade.Refusal != "", true)
	})
}

func TestAClusterKeepsItsTargetAndTemplate(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		p.Apply(p.Create("c1", hub))
		moved := p.Update("c1")
		moved.Spec.Target = git
		expect.Refused(t, expect.Err(p.TrySubmit(moved)), cluster.Invalid, "cannot be changed from hub")
		expect.Refused(t, expect.Err(p.TrySubmit(withTemplate(p.Update("c1"), "rosa"))), cluster.Invalid, "cannot be changed from capi-starter")

		p.Configure(func(_ *config.Config, org *config.Org) { org.Templates = []string{"rosa"} })
		p.Apply(prodLabel(p.Update("c1")))
	})
}

func TestACopyStartsFromAClusterOrARequest(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		p.Apply(withValues(p.Create("c1", hub), workers("4")))
		pending := p.Submit(withValues(p.Create("c2", hub), workers("5")))
		for _, c := range []struct{ name, request, want string }{{"c1", "", "4"}, {"c2", "", "5"}, {"", pending.ID, "5"}} {
			spec, err := p.Requests.SpecToCopy(t.Context(), p.As(dev2), acme, c.name, c.request)
			expect.NoError(t, err)
			expect.Equal(t, "values", spec.Values, workers(c.want))
		}
		expect.Refused(t, expect.Err(p.Requests.SpecToCopy(t.Context(), p.As(viewer), acme, "c1", "")), cluster.Forbidden)
	})
}

func TestPastedManifestsSuggestTheirTemplate(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		suggestions, _, err := p.Requests.Suggest(p.As(dev), acme, []values.Source{{Bytes: []byte(foreignCluster("old", ""))}})
		expect.NoError(t, err)
		expect.Equal(t, "template", suggestions[0].Template.Name, "capi-starter")
	})
}

func TestAHandEditBlocksChangesUntilItIsAccepted(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		p.Apply(withValues(p.Create("c1", git), workers("4")))
		expect.Refused(t, expect.Err(p.TrySubmit(handEditDraft(t, p, "c1"))), cluster.Conflict, "as Slipway wrote them")
		blocked := p.Submit(prodLabel(p.Update("c1")))
		p.EditInGit("c1", "replicas: 4", "replicas: 6 # for the sale")

		p.Wait(platform.GlanceAge)
		inTheWay, err := p.Fleet.HandEditsInTheWay(t.Context(), p.As(admin), blocked)
		expect.NoError(t, err)
		expect.Contains(t, inTheWay.Files, "replicas: 6")
		expect.State(t, p.Finish(p.Approve(blocked)), cluster.DeliveryFailed)

		previous := p.Revision("c1").Plan
		accepted := p.Apply(handEditDraft(t, p, "c1"))
		expect.Contains(t, accepted.Spec.Values, "replicas: 6")
		expect.Contains(t, request.FileDiffs(previous, accepted.Plan), "# for the sale")
		edits, err := p.Fleet.HandEdits(t.Context(), p.As(dev), acme, "c1")
		expect.NoError(t, err)
		expect.Equal(t, "hand edits", len(edits.Files), 0)
	})
}

func TestASecretInGitIsNotAccepted(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		p.Apply(p.Create("c1", git))
		p.EditInGit("c1", "\nspec:\n", "\nspec:\n  password: hunter2\n")
		expect.Refused(t, expect.Err(p.TrySubmit(handEditDraft(t, p, "c1"))), cluster.Invalid, "looks like a secret")
	})
}

func TestAdoptionIsForAdminsAndChangesNothing(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		p.Hub.Apply("kubectl", foreignCluster("old", ""))
		p.Tick()
		spec := p.Live(mainOf("old"), "spec")
		adoption := adoptionOf("old")
		expect.Refused(t, expect.Err(p.Requests.Submit(t.Context(), p.As(dev), adoption, "")), cluster.Forbidden, "admins")
		expect.Refused(t, expect.Err(p.Requests.DraftOfCluster(t.Context(), p.As(dev), acme, "old", cluster.Update)), cluster.Conflict)
		expect.Refused(t, expect.Err(p.TrySubmit(withTemplate(adoption, "rosa"))), cluster.Invalid, "must be one of")

		p.Apply(adoption)
		expect.Equal(t, "spec", p.Live(mainOf("old"), "spec"), spec)
		expect.Refused(t, expect.Err(p.TrySubmit(adoption)), cluster.Conflict)
	})
}

func TestAClusterAdoptedFromGitIsEditedInPlace(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		const file = "clusters/acme/old.yaml"
		text := "# Ours since May." + foreignCluster("old", "")
		p.Commit(map[string]string{file: text})
		p.Sync()
		adopt := func(path string) request.Draft { return request.DraftOfAdoption(cluster.Spec{Org: acme}, path, "") }
		expect.Refused(t, expect.Err(p.TrySubmit(adopt("clusters/acme/none.yaml"))), cluster.Invalid)
		p.Apply(adopt(file))
		expect.Equal(t, "the file", p.Files()[file], text)
		expect.Refused(t, expect.Err(p.TrySubmit(adopt(file))), cluster.Conflict, "already manages")

		p.Apply(p.Update("old", "controlPlane.replicas=3"))
		expect.Contains(t, p.Files()[file], "# Ours since May.", "controlPlane: {replicas: 3}")
		p.EditInGit("old", "general, replicas: 3", "general, replicas: 5")
		expect.Contains(t, p.Apply(handEditDraft(t, p, "old")).Spec.Values, "replicas: 5")
	})
}

func TestAdoptionNamesWhatPreventsIt(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		adopt := func(name string) error {
			return expect.Err(p.TrySubmit(adoptionOf(name)))
		}
		p.Hub.Apply("kustomize-controller", foreignCluster("synced", ""))
		p.Hub.Apply("kubectl", foreignCluster("preset", ""))
		p.Hub.Apply("kubectl", strings.Replace(foreignCluster("away", ""), "org-acme", "elsewhere, labels: {team: acme}", 1))
		p.Configure(func(_ *config.Config, org *config.Org) {
			org.ClusterSelector = "team=acme"
			org.Presets = []config.ValuesLayer{{Templates: []string{"capi-starter"}, Values: map[string]any{"variables": map[string]any{"environment": "staging"}}}}
		})
		expect.Refused(t, adopt("synced"), cluster.Invalid, "managed by Flux", "Adopt from Git")
		expect.Refused(t, adopt("preset"), cluster.Invalid, "would change at spec.topology.variables")
		expect.Refused(t, adopt("away"), cluster.Invalid, "it is in elsewhere")
		p.Configure(func(_ *config.Config, org *config.Org) { org.Targets = []string{git} })
		expect.Refused(t, adopt("preset"), cluster.Invalid, "no target that does")
	})
}

func TestAdoptionFromGitNamesWhatPreventsIt(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		p.Commit(map[string]string{
			"clusters/acme/one.yaml":    foreignCluster("one", ""),
			"clusters/acme/two.yaml":    foreignCluster("a", "") + "---" + foreignCluster("b", ""),
			"clusters/acme/none.yaml":   "{apiVersion: v1, kind: ConfigMap, metadata: {name: notes, namespace: org-acme}}",
			"clusters/acme/secret.yaml": foreignCluster("secret", "password: hunter2"),
		})
		adopt := func(file string, spec cluster.Spec) (cluster.Request, error) {
			spec.Org = acme
			return p.TrySubmit(request.DraftOfAdoption(spec, "clusters/acme/"+file, ""))
		}
		expect.Refused(t, expect.Err(adopt("two.yaml", cluster.Spec{})), cluster.Invalid, "several clusters")
		expect.Refused(t, expect.Err(adopt("none.yaml", cluster.Spec{})), cluster.Invalid, "none.yaml")
		expect.Refused(t, expect.Err(adopt("secret.yaml", cluster.Spec{})), cluster.Invalid, "looks like a secret")
		expect.Refused(t, expect.Err(adopt("one.yaml", cluster.Spec{Name: "other"})), cluster.Invalid, "is called one")
		expect.Refused(t, expect.Err(adopt("one.yaml", cluster.Spec{Target: hub})), cluster.Invalid, "Git targets")
		expect.Refused(t, expect.Err(adopt("one.yaml", cluster.Spec{Template: "rosa"})), cluster.Invalid, "that can read this cluster")

		r, err := adopt("one.yaml", cluster.Spec{})
		expect.NoError(t, err)
		expect.Contains(t, r.Findings, "is not on hub main")
		expect.Equal(t, "diff", request.Diff(cluster.Plan{}, r.Plan), "")
	})
}

func TestARebaseIsTheWayToAnotherTemplate(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		p.Apply(p.Create("c1", hub, "version=v1.34.1"))
		stale := p.Update("c1", "controlPlane.replicas=3")
		expect.Refused(t, expect.Err(p.TrySubmit(withTemplate(p.Update("c1"), sharedClass(t, p)))), cluster.Invalid, "template")

		class := p.Hub.Get(cluster.Ref{Group: "cluster.x-k8s.io", Kind: "ClusterClass", Namespace: "org-acme", Name: "starter"})
		class.Object["metadata"] = map[string]any{"name": "second", "namespace": "org-acme"}
		p.Hub.Apply("operator", values.Marshal(class.Object))
		p.Tick()
		p.Apply(withValues(withTemplate(p.Update("c1"), "main.org-acme.second"), "version: v1.34.1\n"+workers("2")))
		expect.Equal(t, "class", p.Live(mainOf("c1"), "spec.topology.classRef.name"), "second")
		expect.Refused(t, expect.Err(p.TrySubmit(stale)), cluster.Conflict, "template is now main.org-acme.second")
	})
}

func TestTheCommandSaysAllThatAnEditOrADeletionNeeds(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		p.Apply(p.Create("c1", hub))
		expect.Equal(t, "a deletion", p.Review(p.Delete("c1")).Command(), "slipway delete c1 --org acme --base-revision 1")
		expect.Contains(t, p.Review(p.Update("c1")).Command(), "--reapply")

		r := p.Submit(withValues(p.Create("c2", hub), "# EOF\nversion: v1.34.1"))
		edit, err := p.Requests.DraftOfRequest(t.Context(), p.As(dev), acme, r.ID)
		expect.NoError(t, err)
		expect.Contains(t, p.Review(edit).Command(), "slipway edit "+r.ID, "--name c2", "# EOF\nversion: v1.34.1")
		edit.Operation = cluster.Delete
		expect.Refused(t, expect.Err(p.TrySubmit(edit)), cluster.Conflict, "cannot change the kind")
	})
}
