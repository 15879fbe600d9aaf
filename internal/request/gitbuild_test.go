package request_test

import (
	"cmp"
	"slices"
	"strings"
	"testing"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/expect"
	"slipway.dev/slipway/internal/request"
)

const orgKustomization = "clusters/acme/kustomization.yaml"

func configMapNamed(name string) string {
	return "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: " + name + ", namespace: org-acme}\n"
}

// addToKustomization appends fields to the org's kustomization, as a person would.
func addToKustomization(p *Portal, fields string) {
	p.Commit(map[string]string{orgKustomization: cmp.Or(p.Files()[orgKustomization], "resources: []\n") + fields})
}

func TestAKustomizationThatAltersTheClusterIsRefusedByFileAndLine(t *testing.T) {
	t.Parallel()
	const scale = "patches:\n- target: {kind: Cluster}\n  patch: '- {op: replace, path: /spec/topology/controlPlane/replicas, value: 5}'\n"
	for name, c := range map[string]struct{ driver, file, text, want string }{
		"namespace":  {"rosa", orgKustomization, "resources: []\nnamespace: org-acme\n", "`namespace:` at clusters/acme/kustomization.yaml:2 would rename Namespace/"},
		"prefix":     {"capi", orgKustomization, "commonAnnotations: {a: b}\nresources: []\nnamePrefix: x-\n", "`namePrefix:` at clusters/acme/kustomization.yaml:3 would rename Cluster/c1 to x-c1"},
		"patch":      {"capi", orgKustomization, "resources: []\n" + scale, "`patches:` at clusters/acme/kustomization.yaml:2 would change spec.topology.controlPlane.replicas of Cluster/c1"},
		"from above": {"capi", "kustomization.yaml", "resources: [clusters/acme]\nnamespace: other\n", "`namespace:` at kustomization.yaml:2 would move Cluster/c1 to the namespace other"},
		"a list":     {"capi", "clusters/kustomization.yaml", "resources: [acme, https://git.invalid/other]\npatches:\n- patch: |\n    {apiVersion: v1, kind: List, items: [{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, metadata: {name: c1, namespace: org-acme}, spec: {paused: true}}]}\n", "would change spec.paused of Cluster/c1"},
		"our label":  {"capi", orgKustomization, "commonLabels: {slipway.dev/org: globex}\n", "`commonLabels:` at clusters/acme/kustomization.yaml:1 would change metadata.labels"},
		"skipped":    {"capi", orgKustomization, "commonAnnotations: {kustomize.toolkit.fluxcd.io/reconcile: disabled}\n", "would change metadata.annotations"},
		"a plugin":   {"capi", orgKustomization, "resources: []\ntransformers: [t.yaml]\n", "clusters/acme/kustomization.yaml:2 uses transformers"},
		"hidden":     {"capi", ".sourceignore", "cluster-*.yaml\n", "clusters/acme/c1/cluster-c1.yaml is hidden from Flux"},
		"broken":     {"capi", orgKustomization, "# Ours\nresources:\n- gone.yaml\n", "clusters/acme/kustomization.yaml:3 lists gone.yaml, which does not build"},
		"malformed":  {"capi", "clusters/acme/app.yaml", "kind: A\nmetadata: [\n", "clusters/acme/app.yaml cannot be read at line"},
		"JSON":       {"capi", "clusters/acme/app.json", `{"apiVersion": "v1", "kind": "ConfigMap"}`, "app.json is a manifest that Argo CD applies and Flux does not"},
	} {
		t.Run(name, func(t *testing.T) {
			run(t, func(t *testing.T, p *Portal) {
				p.Commit(map[string]string{c.file: c.text})
				_, err := p.TrySubmit(p.Create("c1", git))
				expect.Refused(t, err, cluster.Conflict, c.want)
			}, c.driver)
		})
	}
}

func TestAKustomizationThatChangesAfterTheApprovalStopsThePush(t *testing.T) {
	t.Parallel()
	for fields, want := range map[string]string{"nameSuffix: -x\n": "`nameSuffix:` at", "bases: [gone]\n": "which does not build"} {
		t.Run(fields, func(t *testing.T) {
			run(t, func(t *testing.T, p *Portal) {
				r := p.Approve(p.Submit(p.Create("c1", git)))
				addToKustomization(p, fields)
				files := p.Files()
				expect.State(t, p.Finish(r), cluster.DeliveryFailed, want)
				expect.Equal(t, "files", p.Files(), files)
			})
		})
	}
}

func TestADeletionThatWouldPruneTheOrgsNamespaceIsRefused(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		p.Apply(p.Create("c1", git))
		addToKustomization(p, "namespace: org-acme\n")
		_, err := p.TrySubmit(p.Delete("c1"))
		expect.Refused(t, err, cluster.Conflict, "`namespace:` at", "delete Namespace/org-acme from the hub")
	}, "rosa")
}

func TestLabelsThatTheRepositoryAddsAreShownAndJudged(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		p.SetRules(production)
		addToKustomization(p, "namespace: org-acme\ncommonAnnotations: {team: a}\n")
		r := p.Submit(p.Create("c1", git))
		expect.Contains(t, r.Plan.Changes, "the repository adds the annotation team=a")
		r = p.Approve(r)

		addToKustomization(p, "labels: [{pairs: {env: prod}}]\n")
		r = p.Finish(r)
		expect.State(t, r, cluster.Pending, "adds other labels")
		expect.Contains(t, r.Plan.Changes, "the repository adds the label env=prod")
		expect.Equal(t, "rule", r.Rule, production.Name)
		expect.State(t, p.Finish(p.Approve(r, admin, admin2)), cluster.Delivered)
		expect.State(t, p.Finish(p.Approve(p.Submit(p.Delete("c1")), admin, admin2)), cluster.Delivered)
	})
}

func TestAFirstKustomizationListsWhatFluxBuiltAndIsShown(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		p.Commit(map[string]string{
			"clusters/.sourceignore": "draft-*\n", "clusters/acme/.sourceignore": "# Not now\r\nparked/\r\n",
			"clusters/acme/parked/kustomization.yaml": "resources: [a.yaml]\n", "clusters/acme/parked/a.yaml": configMapNamed("a"),
			"clusters/acme/draft-b.yaml": configMapNamed("b"), "clusters/acme/.local/c.yml": configMapNamed("c"),
			"clusters/acme/flow.yaml":     `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "d"}}`,
			"clusters/acme/renovate.json": `{"extends": []}`, "clusters/acme/c1/README.md": "Left from the last c1.\n",
		})
		r := p.Apply(p.Create("c1", git))
		written := p.Files()[orgKustomization]
		expect.Contains(t, written, "resources:\n  - .local/c.yml\n  - flow.yaml\n  - c1\n")
		expect.Equal(t, "the review's file", r.Plan.Build.FirstKustomization, cluster.File{Path: orgKustomization, Content: written})
		expect.Equal(t, "the next review's file", p.Review(p.Create("c2", git)).Plan.Build.FirstKustomization, cluster.File{})
	})
}

func TestAnEntryThatSlipwayCannotBuildIsNamedAndStopsNothing(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		p.Commit(map[string]string{
			orgKustomization: "resources:\n- https://token@git.invalid/base\n- chart\n", "clusters/acme/chart/kustomization.yaml": "helmCharts: [{name: a}]\n",
		})
		r := p.Apply(p.Create("c1", git))
		expect.Equal(t, "skipped", r.Plan.Build.Skipped, []string{orgKustomization + ":2", orgKustomization + ":3"})
	})
}

func sharedFiles(p *Portal) (names []string) {
	for name := range p.Files() {
		if strings.Contains(name, "/_shared/") {
			names = append(names, name)
		}
	}
	return names
}

func TestASharedObjectThatTheTeamHasIsUsedAndNeverRemoved(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		objects := p.Review(p.Create("c1", git)).Plan.Objects
		set := objects[slices.IndexFunc(objects, func(object cluster.Object) bool { return object.Shared })]
		theirs := "apiVersion: cluster.open-cluster-management.io/v1beta2\nkind: ManagedClusterSet\nmetadata: {name: " + set.Name + "}\n"
		p.Commit(map[string]string{orgKustomization: "resources:\n- set.yaml\n", "clusters/acme/set.yaml": theirs})

		r := p.Apply(p.Create("c1", git))
		expect.Contains(t, r.Plan.Changes, "uses "+set.String()+" as the repository has it")
		edits, err := p.Fleet.HandEdits(t.Context(), p.As(dev), acme, "c1")
		expect.NoError(t, err)
		expect.Equal(t, "hand edits", len(edits.Files), 0)
		p.Apply(p.Update("c1", "workers.count=4"))
		expect.Equal(t, "shared files", sharedFiles(p), nil)
		deleteWholly(p, "c1")
		expect.Equal(t, "the kustomization", p.Files()[orgKustomization], "resources:\n- set.yaml\n")
	}, "hive")
}

// deleteWholly deletes a cluster, and lets every later commit of its teardown follow.
func deleteWholly(p *Portal, name string) {
	p.Apply(p.Delete(name))
	for range 3 {
		p.Sync()
		p.Wait(10 * time.Second)
		p.Deliver()
	}
}

func TestASharedObjectLeavesGitWithItsLastUser(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		p.Apply(p.Create("c1", git))
		p.Apply(p.Create("c2", git))
		onlyAskedFor := p.Submit(p.Create("c3", git))
		deleteWholly(p, "c1")
		expect.Equal(t, "shared files while c2 is there", len(sharedFiles(p)), 1)
		deleteWholly(p, "c2")
		expect.Equal(t, "shared files", sharedFiles(p), nil)

		expect.State(t, p.Finish(p.Approve(onlyAskedFor)), cluster.Delivered)
		expect.Equal(t, "shared files once c3 is there", len(sharedFiles(p)), 1)
	}, "hive")
}

func TestFluxIsToldToLeaveTextThatLooksLikeAVariable(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		const off = "kustomize.toolkit.fluxcd.io/substitute: disabled"
		const file = "clusters/acme/c1/clusterdeployment-c1.yaml"
		p.Apply(p.Create("c1", git))
		expect.Equal(t, "marked with no such text", strings.Contains(p.Files()[file], off), false)
		p.Apply(p.Update("c1", "clusterAnnotations.note=costs $$5"))
		expect.Contains(t, p.Files()[file], off)
	}, "k0rdent")
}

func TestAClusterIsAdoptedWithItsParentsNamespaceAndInEitherVersion(t *testing.T) {
	t.Parallel()
	for _, version := range []string{"v1beta1", "v1alpha1"} {
		t.Run(version, func(t *testing.T) {
			run(t, func(t *testing.T, p *Portal) {
				const file = "clusters/acme/lab/cluster.yaml"
				manifest := strings.NewReplacer("  namespace: org-acme\n", "", "/v1beta1", "/"+version).Replace(unmarked(p, p.Create("lab", hub)))
				p.Commit(map[string]string{
					orgKustomization: "namespace: org-acme\nresources: [lab]\n", file: manifest, "clusters/acme/lab/kustomization.yaml": "resources: [cluster.yaml]\n",
				})
				adoption := p.Submit(request.DraftOfAdoption(cluster.Spec{Org: acme, Target: git}, "clusters/acme/lab", ""))
				expect.State(t, p.Finish(p.Approve(adoption, admin2)), cluster.Delivered)

				expect.State(t, p.Finish(p.Approve(p.Submit(p.Update("lab", "workersNumber=7")))), cluster.Delivered)
				edited := p.Files()[file]
				expect.Contains(t, edited, "workersNumber: 7", "/"+version)
				expect.Equal(t, "names a namespace", strings.Contains(edited, "namespace:"), false)
			}, "k0rdent")
		})
	}
}

func TestARefusalQuotesNoSecretOfANeighbour(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		p.Commit(map[string]string{"clusters/acme/app/kustomization.yaml": "secretGenerator: [{name: s, literals: [password=hunter2, oops]}]\n"})
		_, err := p.TrySubmit(p.Create("c1", git))
		expect.Refused(t, err, cluster.Conflict, "lists app, which does not build", "loading KV pairs")
		expect.Equal(t, "quotes the secret", strings.Contains(expect.Explain(err), "hunter2"), false)
	})
}

func TestAnObjectThatIsBuiltBesideTheOrgsFolderIsNotWrittenTwice(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		p.Commit(map[string]string{
			"clusters/kustomization.yaml": "resources: [acme, für alle]\n", orgKustomization: "resources: []\n",
			"clusters/für alle/kustomization.yaml": "resources: [c1.yaml]\n", "clusters/für alle/c1.yaml": unmarked(p, p.Create("c1", hub)),
		})
		_, err := p.TrySubmit(p.Create("c1", git))
		expect.Refused(t, err, cluster.Conflict, "clusters/kustomization.yaml builds Cluster/c1 too")
		expect.Equal(t, "names the other folder", strings.Contains(err.Error(), "alle"), false)
	})
}

func TestAClusterThatAKustomizationHasRenamedCanStillBeDeleted(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		p.Apply(p.Create("c1", git))
		addToKustomization(p, "namePrefix: x-\ncommonAnnotations: {kustomize.toolkit.fluxcd.io/prune: disabled}\n")
		r := p.Apply(p.Delete("c1"))
		expect.Contains(t, r.Plan.Changes, "Cluster/x-c1 stays on the hub")
	})
}
