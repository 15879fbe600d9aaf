package e2e

import (
	"net/http"
	"testing"
)

func TestAClusterThatHasLostItsLabelsIsNotDeletedAround(t *testing.T) {
	t.Parallel()
	s := startSite(t, bareHub(t))
	dev := s.as("dev")
	s.as("admin").deliver(dev.submit(starter("stripped", "hub", "")))
	s.patch("stripped", "", `{"metadata":{"labels":{"slipway.dev/cluster":null}}}`)
	dev.post("/requests", dev.deletion("stripped")).expect(http.StatusConflict, "first take it back")
}

func TestADeleteIsNotApprovedOnceItsNamespaceHoldsAnotherCluster(t *testing.T) {
	t.Parallel()
	s := startSite(t, bareHub(t))
	dev := s.as("dev")
	s.as("admin").deliver(dev.submit(starter("host", "hub", "")))
	// As after the adoption of a cluster that has a namespace of its own.
	_, err := s.database().Exec(`UPDATE requests SET plan = replace(plan, '"objects":[', $1)`, `"objects":[{"kind":"Namespace","name":"`+s.namespace+`","manifest":"{apiVersion: v1, kind: Namespace}"},`)
	must(t, err)
	r := dev.submit(dev.deletion("host"))
	dev.submit(starter("guest", "hub", ""))
	s.as("admin").approve(r).expect(http.StatusConflict, "also holds another cluster")
}
