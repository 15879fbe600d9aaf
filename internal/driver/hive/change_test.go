package hive_test

import (
	"strings"
	"testing"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver/drivertest"
	"slipway.dev/slipway/internal/e2e/rig"
	"slipway.dev/slipway/internal/request"
	"slipway.dev/slipway/internal/usecasetest"
)

func TestAnEditThatWouldChangeNoBuiltClusterIsRefused(t *testing.T) {
	const claimed, spare, empty = onAWS + "clusters: [a]\n", onAWS + "size: 1\n", onAWS + "size: 0\n"
	const larger, hasClusters = "workers: {count: 5}\n", "cannot be changed while the pool has clusters"
	upgraded := strings.NewReplacer("4.20.24", "4.20.25").Replace
	for _, c := range []struct{ template, from, to, refusal string }{
		{deployment, onAWS, onAWS + larger, ""},
		{deployment, onAWS, onAWS + private, "installConfig: must stay unset"},
		{deployment, onAWS, onAWS + "workers: {hyperthreading: Disabled}", "workers.hyperthreading: must stay Enabled"},
		{deployment, onAWS, onAWS + "workers: {platform: {aws: {iamRole: a}}}", "workers.platform: cannot be changed"},
		{deployment, onAWS, common + "platform: {aws: {region: us-east-1, userTags: {a: b}}}", "platform: cannot be changed"},
		{deployment, onAWS, common + "platform: {aws: {region: us-east-1, lbType: NLB}}", "platform.aws: must stay"},
		{pool, claimed, claimed + larger, "workers: " + hasClusters},
		{pool, claimed, upgraded(claimed) + larger, "workers: " + hasClusters},
		{pool, spare, spare + "installConfig: {fips: true}", "installConfig.fips: " + hasClusters},
		{pool, spare, upgraded(spare) + larger, ""},
		{pool, empty, spare + larger, ""},
		{pool, claimed, onAWS + "clusters: [a, b]\nsize: 4", ""},
	} {
		running := drivertest.Deliver(t, d, order(t, c.template, cluster.Spec{Values: c.from}))
		spec := running.Spec
		spec.Values = c.to
		blockers := running.Update(spec).Problems.Where(cluster.Problem.Blocks)
		if c.refusal == "" {
			expectProblems(t, blockers)
		} else {
			expectProblems(t, blockers, c.refusal)
		}
	}
}

func TestOnlyNewClaimsCanHaveOtherLabels(t *testing.T) {
	running := drivertest.Deliver(t, d, order(t, pool, cluster.Spec{Values: onAWS + "clusters: [a]"}))
	spec := running.Spec
	spec.Labels = map[string]string{"tier": "gold"}
	expectProblems(t, serious(running.Update(spec).Problems), "labels: cannot be changed while the pool has claims")
	spec.Values = onAWS + "clusters: [b]"
	expectProblems(t, serious(running.Update(spec).Problems), "no longer lists the claim a-acme")
}

func TestAStoppedInstallCannotBeRetried(t *testing.T) {
	running := drivertest.Deliver(t, d, order(t, deployment, cluster.Spec{Values: onAWS}))
	running.Live = rig.Objects(t, hiveObject+cd+"\nstatus: {conditions: [{type: ProvisionStopped, status: 'True'}]}")
	retry, _ := running.Action("retry-install")
	drivertest.ExpectText(t, retry.Unavailable, "order it anew")
}

func TestAPoolIsNotDeletedWithSecretsThatOthersShare(t *testing.T) {
	c := order(t, pool, cluster.Spec{Values: onAWS + "size: 1"})
	running := drivertest.Deliver(t, d, c)
	running.Live = objectsOf(t, c)
	if reason := d.Protection(running.RunningCluster); reason != "" {
		t.Errorf("a pool with Secrets of its own is protected: %s", reason)
	}

	c = withCredential(c, `{"existingSecrets": {"cloud": "aws", "pullSecret": "pull"}}`)
	expectProblems(t, serious(drivertest.Build(d, c).Problems), "credential: warning: names existing Secrets, which ACM deletes")
	running.Live = ofKind(objectsOf(t, c), "ClusterPool")
	for _, read := range d.Info().Reads {
		if read.Kind == "ClusterPool" {
			read.Trim(running.Live[0])
		}
	}
	drivertest.ExpectText(t, d.Protection(running.RunningCluster), "others may need aws and pull")
	running.Live[0].SetAnnotations(map[string]string{"slipway.dev/delete-shared-secrets": "true"})
	if reason := d.Protection(running.RunningCluster); reason != "" {
		t.Errorf("still protected after an operator has agreed: %s", reason)
	}
}

func TestAClusterThatWasHibernatedOnTheHubCanBeResumed(t *testing.T) {
	usecasetest.Run(t, func(t *testing.T, p *usecasetest.Portal) {
		p.Apply(p.Create("shop", usecasetest.HubTarget))
		main := p.Ref("shop", "")
		p.EditOnHub(main, "spec.installed", true)
		p.EditOnHub(main, "spec.hibernateAfter", "1h")
		// The second time, the request already says Running.
		for range 2 {
			p.EditOnHub(main, "spec.powerState", "Hibernating")
			p.Wait(time.Second)
			input := request.ActionInput{Org: usecasetest.Org, Cluster: "shop", Action: "resume"}
			draft, err := p.Requests.DraftOfAction(t.Context(), p.As(usecasetest.Dev), input)
			if err != nil {
				t.Fatal(err)
			}
			p.Apply(draft)
			if state := p.Live(main, "spec.powerState"); state != "Running" {
				t.Fatalf("the power state is %v", state)
			}
		}
	}, "hive")
}
