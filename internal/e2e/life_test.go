package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/e2e/rig"
)

const lifeCredentials = `approvals: 1
    credentials:
      - {name: cloud, driver: k0rdent}
      - {name: cloud, driver: rosa}
      - {name: cloud, driver: giantswarm, allows: [default]}
      - {name: cloud, driver: hive, allows: [secret/data/hub/aws, secret/data/hub/openshiftPullSecret, secret/data/hub/privatekey]}
`

// The hub has the back ends' real CRDs. The tests write what their controllers would.
func TestConformance_LifeOnRealCRDs(t *testing.T) {
	t.Parallel()
	var dirs []string
	for _, dir := range []string{"capi", "giantswarm", "hive", "k0rdent", "rosa"} {
		dirs = append(dirs, corpus(t, "crds", dir))
	}
	hub := rig.StartHub(t, dirs...)
	hub.Apply(t, ocmWebhook)
	for _, number := range []string{"34.4.0", "34.5.0", "36.0.0"} {
		addAWSRelease(t, hub, number, "active")
	}
	t.Run("with one driver enabled", func(t *testing.T) { leaveOtherBackEndsAlone(t, hub) })
	for name, life := range map[string]func(*site, user, user){
		"Giant Swarm": liveWithGiantSwarm, "Hive": liveWithHive, "k0rdent": liveWithK0rdent, "ROSA": liveWithROSA,
		"Git that is not pruned": finishOnTheHub, "Git that is pruned": deleteInTwoCommits, "Validated Patterns": liveInAPattern,
		"An entry that is adopted": adoptAnEntry, "A second commit that is retried": retryTheSecondCommit, "A second commit that is withdrawn": withdrawTheSecondCommit,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := startSite(t, hub, "approvals: 1\n", lifeCredentials, "targets: [hub, git]", "targets: [hub, git, pattern]",
				"orgs:\n", "  - {name: pattern, hub: hub, git: {url: gitops.git, layout: patterns}}\norgs:\n")
			life(s, s.as("dev"), s.as("admin"))
		})
	}
	t.Run("Git by pull request", func(t *testing.T) {
		t.Parallel()
		deleteInTwoPullRequests(t, hub)
	})
}

// awaitSubmitted submits as soon as the portal has seen what the request needs on the hub.
func (u user) awaitSubmitted(body fields) apitypes.Request {
	u.t.Helper()
	var reply response
	eventually(u.t, &reply, func() bool { reply = u.post("/requests", body); return reply.status != http.StatusUnprocessableEntity })
	return decode[apitypes.Request](reply.expect(http.StatusCreated))
}

func ordering(name, template, target, values string) fields {
	return fields{"kind": "create", "cluster": name, "template": template, "target": target, "values": values}
}

const giantSwarmValues = `global:
  release: {version: 34.4.0}
  metadata:
    preventDeletion: true
  providerSpecific: {region: eu-west-1}
  nodePools:
    general: {instanceType: m6i.xlarge, minSize: 2, maxSize: 5}
`

func liveWithGiantSwarm(s *site, dev, admin user) {
	t := s.t
	admin.deliver(dev.submit(ordering("swarm", "giantswarm-starter", "hub", giantSwarmValues)))
	app, config := s.object("application.giantswarm.io/v1alpha1", "App", s.namespace, "swarm"), s.object("v1", "ConfigMap", s.namespace, "swarm-userconfig")
	app.hold()
	app.patch("metadata: {labels: {app.kubernetes.io/name: cluster-aws}}")
	written := func(text string) bool { return strings.Contains(config.field("data.values"), text) }

	r := dev.act("swarm", "scale", fields{"general.max": "8"})
	equal(t, "summary", summaryOf(r), "pool general: 2 to 5 -> 2 to 8 nodes")
	admin.deliver(r)
	equal(t, "scaled", written("maxSize: 8"), true)

	dev.post("/requests", dev.deletion("swarm")).expect(http.StatusConflict, "protected from deletion")
	admin.deliver(dev.submit(dev.rewrite("swarm", "    preventDeletion: true\n", "")))
	equal(t, "the removed value is there", written("preventDeletion"), false)
	app.expect(`metadata.labels.giantswarm\.io/prevent-deletion`, "<nil>")

	equal(t, "upgrades, with no major one skipped", fmt.Sprint(dev.awaitAction("swarm", "upgrade").Options()), "[{34.5.0 34.5.0  }]")
	admin.deliver(dev.act("swarm", "upgrade", nil))
	equal(t, "upgraded", written("version: 34.5.0"), true)
	app.expect(`metadata.labels.app\.kubernetes\.io/name`, "cluster-aws")

	admin.approve(dev.awaitDeletable("swarm")).expect(http.StatusOK)
	app.awaitDeleting()
	dev.awaitPhase("swarm", "Deleting")
	config.expectUntouched()
	app.release()
	dev.awaitPhase("swarm", "Deleted")
	equal(t, "the ConfigMap is gone", config.live() == nil, true)
}

// awaitDeletable asks for a deletion as soon as the portal has seen the protection go.
func (u user) awaitDeletable(name string) apitypes.Request {
	u.t.Helper()
	var reply response
	eventually(u.t, &reply, func() bool { reply = u.post("/requests", u.deletion(name)); return reply.status != http.StatusConflict })
	return decode[apitypes.Request](reply.expect(http.StatusCreated))
}

func liveWithK0rdent(s *site, dev, admin user) {
	t := s.t
	const apiVersion, first, next = "k0rdent.mirantis.com/v1beta1", "aws-standalone-cp-1-0-43", "aws-standalone-cp-1-0-44"
	for _, name := range []string{first, next} {
		s.hub.Apply(t, fmt.Sprintf(`{apiVersion: %s, kind: ClusterTemplate, metadata: {name: %s, namespace: %s}, spec: {helm: {chartRef: {kind: HelmChart, name: aws}}},
  status: {valid: true, providers: [infrastructure-aws], config: {region: "", controlPlaneNumber: 3, workersNumber: 2, k0s: {version: v1.36.4+k0s.0},
  publicIP: false, worker: {instanceType: "", rootVolumeSize: 8}, controlPlane: {instanceType: "", rootVolumeSize: 8}}}}`, apiVersion, name, s.namespace))
	}
	s.hub.Apply(t, fmt.Sprintf(`{apiVersion: %s, kind: Credential, metadata: {name: cloud, namespace: %s},
  spec: {identityRef: {kind: AWSClusterStaticIdentity, name: cloud}}, status: {ready: true}}`, apiVersion, s.namespace))
	admin.deliver(dev.awaitSubmitted(ordering("kord", "k0rdent-aws", "hub", "region: us-east-2\nbastion: {enabled: true}\ncontrolPlane: {instanceType: t3.medium}\nworker: {instanceType: t3.medium}\n")))
	deployment := s.object(apiVersion, "ClusterDeployment", s.namespace, "kord")
	deployment.hold()
	deployment.patch("metadata: {labels: {k0rdent.mirantis.com/component: kcm}}")

	admin.deliver(dev.act("kord", "scale", fields{"workers.nodes": "5"}))
	deployment.expect("spec.config.workersNumber", "5")
	admin.deliver(dev.submit(dev.rewrite("kord", "bastion: {enabled: true}\n", "")))
	deployment.expect("spec.config.bastion", "<nil>")

	discovered := "hub." + s.namespace + "." + next
	dev.post("/requests", fields{"kind": "update", "cluster": "kord", "baseRevision": 3, "template": discovered}).expect(http.StatusUnprocessableEntity, "no upgrade or rebase offers")
	deployment.patch(fmt.Sprintf("status: {observedGeneration: %s, availableUpgrades: [%s]}", deployment.field("metadata.generation"), next), "status")
	r := dev.act("kord", "upgrade", fields{"to": next})
	equal(t, "summary", summaryOf(r), "template: k0rdent-aws -> "+discovered+"; version: v1.36.3+k0s.2 -> v1.36.4+k0s.0")
	admin.deliver(r)
	deployment.expect("spec.template", next)
	deployment.expect("spec.config.workersNumber", "5")
	deployment.expect(`metadata.labels.k0rdent\.mirantis\.com/component`, "kcm")
	equal(t, "the cluster's template", dev.cluster("kord").Template, discovered)

	admin.deliver(dev.submit(dev.deletion("kord")))
	equal(t, "phase while the finalizer holds", dev.cluster("kord").Phase, "Deleting")
	deployment.release()
	dev.awaitPhase("kord", "Deleted")
}

func liveWithHive(s *site, dev, admin user) {
	t := s.t
	const apiVersion, name = "hive.openshift.io/v1", "bee-acme"
	order := ordering("bee", "hive-deployment", "hub", "openshiftVersion: 4.20.24\nbaseDomain: example.com\nplatform: {aws: {region: us-east-1}}\n")
	order["labels"] = fields{"tier": "gold", "team": "search"}
	s.hub.Apply(t, `{apiVersion: hive.openshift.io/v1, kind: ClusterImageSet, metadata: {name: img4.20.24-multi-appsub, labels: {visible: "true"}}, spec: {releaseImage: example.com/release}}`)
	admin.deliver(dev.awaitSubmitted(order))
	deployment, workers := s.object(apiVersion, "ClusterDeployment", name, name), s.object(apiVersion, "MachinePool", name, name+"-worker")
	managed, credentials := s.object("cluster.open-cluster-management.io/v1", "ManagedCluster", "", name), s.object("external-secrets.io/v1", "ExternalSecret", name, name+"-creds")
	deployment.hold()

	deployment.patch(`status: {installRestarts: 1, conditions: [{type: ProvisionStopped, status: "True", reason: InstallAttemptsLimitReached}]}`, "status")
	dev.awaitPhase("bee", "Failed")
	dev.tryAction("bee", "retry-install", nil).expect(http.StatusConflict, "order it anew")
	deployment.patch("spec: {installed: true, clusterMetadata: {clusterID: one, infraID: bee-x1, adminKubeconfigSecretRef: {name: admin}}}")
	deployment.patch("status: {conditions: []}", "status")

	admin.deliver(dev.act("bee", "scale", fields{"worker.nodes": "6"}))
	workers.expect("spec.replicas", "6")
	admin.deliver(dev.submit(fields{"kind": "update", "cluster": "bee", "baseRevision": 2, "labels": fields{"team": "search"}}))
	managed.expect("metadata.labels.tier", "<nil>")
	admin.deliver(dev.act("bee", "hibernate", nil))
	deployment.expect("spec.powerState", "Hibernating")
	admin.deliver(dev.act("bee", "resume", nil))
	deployment.expect("spec.powerState", "Running")
	admin.deliver(dev.act("bee", "revert", fields{"to": "1"}))
	deployment.expect("spec.powerState", "<nil>")
	workers.expect("spec.replicas", "3")
	dev.tryAction("bee", "upgrade", nil).expect(http.StatusConflict, "Hive does not upgrade")
	deployment.expect("spec.installed", "true")
	deployment.expect("spec.clusterMetadata.infraID", "bee-x1")

	deployment.patch(`metadata: {annotations: {hive.openshift.io/protected-delete: "true"}}`)
	eventually(t, "a page without the protection", func() bool {
		return strings.Contains(dev.send(http.MethodGet, "/orgs/acme/clusters/bee", "").body, "Protected from deletion")
	})
	dev.post("/requests", dev.deletion("bee")).expect(http.StatusConflict, "protected-delete")
	deployment.patch(`metadata: {annotations: {hive.openshift.io/protected-delete: null}}`)

	admin.approve(dev.awaitDeletable("bee")).expect(http.StatusOK)
	deployment.awaitDeleting()
	equal(t, "the cluster was detached first", managed.live() == nil, true)
	credentials.expectUntouched()
	equal(t, "phase between the steps", dev.cluster("bee").Phase, "Deleting")
	deployment.release()
	namespace := s.object("v1", "Namespace", "", name)
	var c apitypes.ClusterDetail
	eventually(t, &c, func() bool { c = dev.cluster("bee"); return len(c.Leftovers) == 1 && c.Leftovers[0].Going })
	equal(t, "phase while only the namespace is left", c.Phase, "Deleting")
	namespace.finalize()
	dev.awaitPhase("bee", "Deleted")
	dev.submit(order)
}

const rosaValues = `version: 4.19.0
region: us-east-1
rosaNetworkRef: {name: network}
rosaRoleConfigRef: {name: roles}
machinePools:
  gpu:
    instanceType: g4dn.xlarge
    replicas: 1
    version: 4.19.0
    volumeSize: 200
    tuningConfigs: [hugepages]
    taints: [{key: gpu, effect: NoSchedule}]
`

func liveWithROSA(s *site, dev, admin user) {
	t := s.t
	const namespace, infrastructure = "rosa-acme-rose", "infrastructure.cluster.x-k8s.io/v1beta2"
	admin.deliver(dev.submit(ordering("rose", "rosa", "hub", rosaValues)))
	plane := s.object("controlplane.cluster.x-k8s.io/v1beta2", "ROSAControlPlane", namespace, "rose-control-plane")
	pool, size := s.object(infrastructure, "ROSAMachinePool", namespace, "rose-gpu"), s.object("cluster.x-k8s.io/v1beta2", "MachinePool", namespace, "rose-gpu")
	plane.hold()
	plane.patch("spec: {controlPlaneEndpoint: {host: api.example.com, port: 443}}")
	plane.patch("status: {ready: true, id: one, version: 4.19.0, availableUpgrades: [4.19.1, 4.20.0]}", "status")
	pool.patch("spec: {providerIDList: [aws-1]}")

	admin.deliver(dev.act("rose", "scale", fields{"gpu.nodes": "3"}))
	size.expect("spec.replicas", "3")
	noTaints := dev.rewrite("rose", "    taints: [{key: gpu, effect: NoSchedule}]\n", "")
	dev.post("/requests", noTaints).expect(http.StatusUnprocessableEntity, "must keep one taint")
	admin.deliver(dev.submit(dev.rewrite("rose", "    tuningConfigs: [hugepages]\n", "")))
	pool.expect("spec.tuningConfigs", "[]")
	dev.post("/requests", dev.rewrite("rose", "volumeSize: 200", "volumeSize: 300")).expect(http.StatusUnprocessableEntity, "machinePools.gpu.volumeSize")

	spare := s.object(infrastructure, "ROSAMachinePool", namespace, "rose-spare")
	admin.deliver(dev.act("rose", "add-pool", fields{"name": "spare", "machine": "m5.xlarge", "nodes": "2"}))
	spare.expect("spec.instanceType", "m5.xlarge")
	r := dev.act("rose", "remove-pool", fields{"to": "spare"})
	equal(t, "summary", summaryOf(r), "!pool spare: removed, with its 2 nodes")
	admin.deliver(r)
	equal(t, "the removed pool is gone", spare.live() == nil, true)

	dev.tryAction("rose", "upgrade", fields{"to": "4.21.0"}).expect(http.StatusUnprocessableEntity, "must be one of: 4.20.0, 4.19.1")
	admin.deliver(dev.act("rose", "upgrade", fields{"to": "4.20.0"}))
	plane.expect("spec.version", "4.20.0")
	plane.expect("spec.versionGate", "Acknowledge")
	pool.expect("spec.version", "4.19.0")
	plane.patch("status: {version: 4.20.0}", "status")
	admin.deliver(dev.act("rose", "upgrade-pools", nil))
	pool.expect("spec.version", "4.20.0")
	plane.expect("spec.versionGate", "WaitForAcknowledge")
	plane.expect("spec.controlPlaneEndpoint.host", "api.example.com")
	pool.expect("spec.providerIDList", "[aws-1]")
	pool.expect("spec.tuningConfigs", "[]")

	admin.approve(dev.submit(dev.deletion("rose"))).expect(http.StatusOK)
	plane.awaitDeleting()
	dev.awaitPhase("rose", "Deleting")
	s.object(infrastructure, "ROSARoleConfig", namespace, "roles").expectUntouched()
	plane.release()
	s.object("v1", "Namespace", "", namespace).finalize()
	dev.awaitPhase("rose", "Deleted")
}

func finishOnTheHub(s *site, dev, admin user) {
	t := s.t
	created := admin.deliver(dev.submit(ordering("kept", "giantswarm-starter", "git", strings.Replace(giantSwarmValues, "true", "false", 1))))
	s.hub.Apply(t, created.Manifests) // As an engine that never prunes would.
	app, config := s.object("application.giantswarm.io/v1alpha1", "App", s.namespace, "kept"), s.object("v1", "ConfigMap", s.namespace, "kept-userconfig")
	app.hold()
	admin.post("/clusters/kept/finish-deletion", fields{}).expect(http.StatusConflict)

	admin.deliver(dev.submit(dev.deletion("kept")))
	var c apitypes.ClusterDetail
	eventually(t, &c, func() bool { c = dev.cluster("kept"); return len(c.Leftovers) == 2 })
	equal(t, "the order", c.Leftovers[0].Kind+", "+c.Leftovers[1].Kind, "App, ConfigMap")
	page := dev.send(http.MethodGet, "/orgs/acme/clusters/kept", "").expect(http.StatusOK, "files are out of Git", "Goes later", "ConfigMap/kept-userconfig")
	equal(t, "a member has the button", strings.Contains(page.body, "Finish on the hub"), false)
	admin.send(http.MethodGet, "/orgs/acme/clusters/kept", "").expect(http.StatusOK, "Finish on the hub")
	dev.post("/clusters/kept/finish-deletion", fields{}).expect(http.StatusForbidden)
	app.patch(`metadata: {labels: {giantswarm.io/prevent-deletion: "true"}}`)
	eventually(t, "no refusal to delete what is now protected", func() bool {
		return strings.Contains(admin.send(http.MethodGet, "/orgs/acme/clusters/kept", "").body, "is protected")
	})
	admin.post("/clusters/kept/finish-deletion", fields{}).expect(http.StatusConflict, "is protected")
	app.expectUntouched()
	app.patch("metadata: {labels: {giantswarm.io/prevent-deletion: null}}")
	eventually(t, "the button missing", func() bool {
		return strings.Contains(admin.send(http.MethodGet, "/orgs/acme/clusters/kept", "").body, "Finish on the hub")
	})

	admin.send(http.MethodPost, "/orgs/acme/clusters/kept/finish-deletion", "").expect(http.StatusSeeOther)
	app.awaitDeleting()
	s.stop()
	config.expectUntouched()
	app.release()
	s.restart()
	dev.awaitPhase("kept", "Deleted")
	equal(t, "the ConfigMap is gone", config.live() == nil, true)
	var actor string
	must(t, s.database().QueryRow(`SELECT actor_name FROM audit WHERE action = 'FinishedOnHub' AND subject = 'kept'`).Scan(&actor))
	equal(t, "who the audit log names", actor, "admin")
}
