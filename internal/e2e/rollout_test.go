package e2e

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/demo/demotest"
	"slipway.dev/slipway/internal/e2e/browser"
)

func (u user) postRollouts(path string, body fields) response {
	u.t.Helper()
	text, err := json.Marshal(body)
	must(u.t, err)
	return u.send(http.MethodPost, apitypes.Prefix+"/rollouts"+path, string(text))
}

func (u user) startRollout(order fields) apitypes.RolloutDetail {
	u.t.Helper()
	return decode[apitypes.RolloutDetail](u.postRollouts("", order).expect(http.StatusCreated))
}

func (u user) rollout(id string) apitypes.RolloutDetail {
	u.t.Helper()
	return decode[apitypes.RolloutDetail](u.send(http.MethodGet, apitypes.Prefix+"/rollouts/"+id, "").expect(http.StatusOK))
}

func (u user) awaitRollout(id string, state cluster.RolloutState) (r apitypes.RolloutDetail) {
	u.t.Helper()
	eventually(u.t, &r.Clusters, func() bool { r = u.rollout(id); return r.State == state })
	return r
}

// orderOnEveryBackEnd brings up a cluster with the label ring=a for each back end and target.
func orderOnEveryBackEnd(dev, admin user) (names []string) {
	for i, backEnd := range [][2]string{
		{"capi-starter", ""},
		{"giantswarm-starter", "global: {release: {version: 34.4.0}, providerSpecific: {region: eu-west-1}}"},
		{"demo.org-acme.lab-hosted-cp-1-2-0", ""},
		{"hive-deployment", "{openshiftVersion: 4.20.24, baseDomain: example.com, platform: {aws: {region: us-east-1}}}"},
		{"rosa", "{version: 4.19.0, region: us-east-1, rosaNetworkRef: {name: net}, rosaRoleConfigRef: {name: roles}}"},
	} {
		for _, target := range []string{"hub", "git"} {
			name := fmt.Sprint("ring", i, "-", target)
			order := ordering(name, backEnd[0], target, backEnd[1])
			order["labels"] = fields{"ring": "a"}
			admin.deliver(dev.submit(order))
			names = append(names, name)
		}
	}
	for _, name := range names {
		dev.awaitPhase(name, "Ready")
	}
	return names
}

func rolloutOverEveryBackEnd(t *testing.T, d demotest.Demo) {
	dev, admin := user{t, d.URL, d.Token(t, "acme-dev"), "acme"}, user{t, d.URL, d.Token(t, "acme-admin"), "acme"}
	names := orderOnEveryBackEnd(dev, admin)

	tab := browser.Open(t)
	tab.UseToken(dev.token)
	tab.Visit(d.URL + "/clusters?selector=ring%3Da&sort=-name")
	tab.Inspect("rollout-fleet")
	tab.ClickThrough(`a[href^="/rollouts/new"]`, "")
	tab.Type(`[name="labels"]`, "patched=yes")
	tab.Type(`[name="waves"]`, "1, 90%")
	tab.Type(`[name="soak"]`, "2s")
	tab.Inspect("rollout-form")
	tab.ClickThrough("#preview", "")
	tab.See("#order", "10 clusters in 2 waves")
	tab.Inspect("rollout-preview")
	tab.ClickThrough("#start", "")
	id := tab.Eval(`location.pathname.split("/").pop()`)
	tab.UseToken(admin.token)
	tab.Visit(d.URL + "/inbox")
	tab.Inspect("rollout-inbox")
	tab.ClickThrough(`a[href="/rollouts/`+id+`"]`, "")
	tab.ClickThrough("#approve", "")
	tab.See("#state", "Completed")
	equal(t, "clusters done", dev.rollout(id).Counts[cluster.MemberDone], len(names))
	for _, name := range names {
		equal(t, "the label of "+name, dev.cluster(name).Labels["patched"], "yes")
	}

	bad := dev.startRollout(fields{"selector": "ring=a", "change": fields{"labels": fields{"demo/outcome": "fail"}}, "soak": "2s"})
	admin.postRollouts("/"+bad.ID+"/approve", fields{"digest": bad.Digest}).expect(http.StatusOK)
	tab.Visit(d.URL + "/rollouts/" + bad.ID)
	tab.See("#decision", "Too many clusters have failed")
	tab.Inspect("rollout-paused")
	tab.Visit(d.URL + "/rollouts")
	tab.Inspect("rollout-list")
	for _, c := range dev.awaitRollout(bad.ID, cluster.RolloutPaused).Clusters {
		equal(t, c.Name+" was touched", c.Request != "", c.Wave == 1)
		equal(t, c.Name+" has the label", dev.cluster(c.Name).Labels["demo/outcome"] != "", c.Wave == 1)
	}
}

func TestKillsOfTwoReplicasNeitherSkipNorRepeatAClusterNorShortenASoak(t *testing.T) {
	t.Parallel()
	const soak = 5 * time.Second
	binary := install(t)
	first := startSite(t, bareHub(t), onDatabase(t, sharedPostgres(t).Database(t))...)
	names := []string{"c1", "c2", "c3", "c4"}
	for _, name := range names {
		first.as("admin").deliver(first.as("dev").submit(starter(name, "hub", "")))
		first.setAvailable(name, "True", "")
		first.as("dev").awaitPhase(name, "Ready")
	}
	started := first.as("dev").startRollout(fields{"change": fields{"labels": fields{"ring": "a"}}, "waves": []int{1, 3}, "soak": soak.String()})
	first.stop()
	doomed := first.serveBinary(binary)
	dev := first.replica().as("dev")
	first.as("admin").postRollouts("/"+started.ID+"/approve", fields{"digest": started.Digest}).expect(http.StatusOK)
	random := rand.New(rand.NewPCG(17, 17))
	for range 8 {
		time.Sleep(time.Duration(random.IntN(1500)) * time.Millisecond)
		must(t, doomed.Process.Kill())
		_ = doomed.Wait() // It reports the kill.
		doomed = first.serveBinary(binary)
	}

	ended := dev.awaitRollout(started.ID, cluster.RolloutCompleted)
	equal(t, "clusters done", ended.Counts[cluster.MemberDone], len(names))
	requests := decode[apitypes.List[apitypes.Request]](dev.get("/requests")).Items
	equal(t, "requests", len(requests), 2*len(names))
	canary := dev.timeline("c1", "")
	written := canary[slices.IndexFunc(canary, func(e apitypes.Entry) bool {
		return e.RequestID == ended.Clusters[0].Request && strings.EqualFold(e.Type, "delivered")
	})].Time
	for _, c := range ended.Clusters {
		equal(t, "the revision of "+c.Name, dev.cluster(c.Name).Revision, 2)
		if waited := dev.request(c.Request).CreatedAt.Sub(written); c.Wave > 1 && waited < soak {
			t.Errorf("%s was opened %s after the canary was written", c.Name, waited)
		}
	}
}
