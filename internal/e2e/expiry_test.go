package e2e

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"slipway.dev/slipway/internal/apitypes"
)

func lifetimeUpdate(name string, revision int, lifetime string) fields {
	return fields{"kind": "update", "cluster": name, "baseRevision": revision, "lifetime": lifetime}
}

func TestAClusterIsWarnedExtendedAndThenDeletedBySlipway(t *testing.T) {
	t.Parallel()
	s := withPolicy(t, "lifetime: {default: 7d, max: 10d}\nrules: [{name: extend, when: extension, approvals: 0}]")
	dev, admin := s.as("dev"), s.as("admin")
	dev.post("/requests", having(starter("lab", "git", ""), "lifetime", "11d")).expect(http.StatusUnprocessableEntity, `"path":"lifetime"`, "at most 10d")
	r := dev.submit(having(starter("lab", "hub", ""), "lifetime", "1h"))
	edited := decode[apitypes.Request](dev.post("/requests/"+r.ID+"/edit", fields{"lifetime": "7d"}).expect(http.StatusOK))
	admin.approve(r).expect(http.StatusConflict, "stale")
	admin.deliver(edited)
	equal(t, "default", dev.submit(starter("other", "hub", "")).Lifetime, "7d")

	const day = 24 * time.Hour
	end := dev.cluster("lab").ExpiresAt
	equal(t, "lifetime from delivery", end.Sub(dev.timeline("lab", "Delivered")[0].Time), 7*day)
	for _, before := range []time.Duration{day + time.Second, day, time.Second} {
		s.meetDeadlines(end.Add(-before))
		equal(t, "warned once", len(dev.timeline("lab", "Expiring")) == 1, before <= day)
	}

	dev.post("/requests", lifetimeUpdate("lab", 1, "never")).expect(http.StatusUnprocessableEntity, "at most 10d")
	sly := dev.submit(having(lifetimeUpdate("lab", 1, "10d"), "values", workers(9)))
	equal(t, "an extension that changes more", sly.State, "pending")
	dev.post("/requests/"+sly.ID+"/withdraw", fields{}).expect(http.StatusOK)
	dev.awaitState(dev.submit(lifetimeUpdate("lab", 1, "10d")), "delivered")
	s.meetDeadlines(end)
	end = end.Add(3 * day)
	equal(t, "new end", dev.cluster("lab").ExpiresAt, end)

	s.meetDeadlines(end.Add(-day))
	s.meetDeadlines(end)
	deletion := dev.request(dev.awaitPhase("lab", "Deleted").LastRequest)
	equal(t, "deletion", deletion.Requester+": "+deletion.Reason, "Slipway: Its lifetime of 10d has ended.")
	equal(t, "clusters on the hub", len(s.clustersOnHub(s.namespace)), 0)
}

func TestAfterDowntimeAWarningGetsItsTimeAndAPendingRequestCannotHoldOut(t *testing.T) {
	t.Parallel()
	s := withPolicy(t, "lapseAfter: 99d")
	dev := s.as("dev")
	s.as("admin").deliver(dev.submit(having(starter("lab", "git", ""), "lifetime", "7d")))
	extension := dev.submit(lifetimeUpdate("lab", 1, "never"))
	back := dev.cluster("lab").ExpiresAt.Add(30 * 24 * time.Hour)
	s.stop()
	s.restart()

	s.meetDeadlines(back)
	s.meetDeadlines(back.Add(23 * time.Hour))
	c := dev.cluster("lab")
	equal(t, "time given", c.ExpiresAt.Sub(back), 24*time.Hour)
	equal(t, "last request", c.LastRequest, extension.ID)

	s.meetDeadlines(c.ExpiresAt)
	dev.get("/requests/"+extension.ID).expect(http.StatusOK, `"state":"withdrawn"`, "lifetime ended")
	dev.awaitState(apitypes.Request{ID: dev.cluster("lab").LastRequest}, "delivered")
	equal(t, "last author", runGit(t, s.repository(), "log", "-1", "--format=%an", "main"), "Slipway")
	equal(t, "the cluster's files", runGit(t, s.repository(), "ls-tree", "main", "clusters/acme/lab"), "")
}

func TestAProtectedClusterDoesNotExpire(t *testing.T) {
	t.Parallel()
	s := withPolicy(t, "approvals: 0\ncredentials: [{name: default, driver: giantswarm, settings: {kind: identity}}]", "hub: hub, git:", "git:")
	dev := s.as("dev")
	const values = "global: {release: {version: 34.5.0}, metadata: {preventDeletion: %t}}"
	order := having(starter("vault", "git", fmt.Sprintf(values, true)), "template", "giantswarm-starter")
	dev.awaitState(dev.submit(having(order, "lifetime", "2d")), "delivered")
	end := dev.cluster("vault").ExpiresAt
	s.meetDeadlines(end.Add(-24 * time.Hour))
	s.meetDeadlines(end)
	equal(t, "warnings", len(dev.timeline("vault", "Expiring")), 0)

	dev.awaitState(dev.submit(fields{"kind": "update", "cluster": "vault", "baseRevision": 1, "values": fmt.Sprintf(values, false)}), "delivered")
	s.meetDeadlines(end)
	equal(t, "notice once it is unprotected", dev.cluster("vault").ExpiresAt.Sub(end), 24*time.Hour)
	s.meetDeadlines(end.Add(24 * time.Hour))
	dev.awaitPhase("vault", "Deleted")
}
