package git_test

import (
	"crypto/rand"
	"strings"
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery"
)

func inWave(wave int, object cluster.Object) cluster.Object {
	object.Wave = wave
	return object
}

func (r *repo) staggered(created delivery.Job, watched bool) (delivery.Job, cluster.Problems) {
	job := remove(r.Target, created)
	var problems cluster.Problems
	job.Plan, problems = r.LayOut(delivery.LayoutInput{Plan: job.Plan, Previous: job.Previous, Watched: watched})
	return job, problems
}

func nextStage(job delivery.Job) delivery.Job {
	job.RequestID, job.Previous, job.Plan = rand.Text(), job.Plan, job.Plan.NextStage(job.Plan.BaseRevision+1)
	return job
}

func TestEachWaveOfADeletionLeavesATreeThatBuilds(t *testing.T) {
	r := newRepo(t)
	created := create(r.Target, "c1", inWave(1, configMap("network", "1")), inWave(2, configMap("credentials", "1")), inWave(2, shared("set", "1")))
	r.deliver(created, "c1", "network", "credentials", "set")

	unwatched, problems := r.staggered(created, false)
	if len(unwatched.Plan.FilesAfterDelivery()) == 0 || len(problems) != 1 || !strings.Contains(problems[0].Message, "stays in clusters/acme/c1") {
		t.Errorf("with no hub, %v stay in Git, with %v", unwatched.Plan.FilesAfterDelivery(), problems)
	}
	first, problems := r.staggered(created, true)
	atOnce := first
	atOnce.Plan.LaterStages = nil
	if len(problems) > 0 || first.Plan.Digest() == atOnce.Plan.Digest() {
		t.Errorf("got %v, or a digest that does not cover the later commits", problems)
	}
	r.deliver(first, "network", "credentials", "set")
	second := nextStage(first)
	r.deliver(second, "credentials", "set")

	const kept = "clusters/acme/c1/configmap-credentials.yaml"
	written, last := r.show(kept), nextStage(second)
	r.write(kept, written+"# still needed\n")
	r.push()
	r.refuses(last, cluster.Conflict, "was changed in Git")
	r.write(kept, written)
	r.push()
	if once, again := r.deliver(last), r.deliver(last); once.Commit != again.Commit {
		t.Errorf("the last wave was committed as %s and as %s", once.Commit, again.Commit)
	}
}

func TestADeletionInWavesBringsBackNothingThatWasRemovedByHand(t *testing.T) {
	r := newRepo(t)
	created := create(r.Target, "c1", inWave(1, configMap("credentials", "1")))
	r.deliver(created, "c1", "credentials")
	r.git("rm", "-rq", "clusters/acme/c1")
	r.write(indexFile, "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\nresources: []\n")
	r.push()
	first, _ := r.staggered(created, true)
	r.deliver(first)
	if files := r.git("ls-files"); files != indexFile+"\n" {
		t.Errorf("Git has:\n%s", files)
	}
}

func TestADeletionInWavesWarnsOfWhatWasAddedToItsKustomization(t *testing.T) {
	r := newRepo(t)
	created := create(r.Target, "c1", inWave(1, configMap("credentials", "1")))
	added := cluster.File{Path: "clusters/acme/c1/kustomization.yaml"}
	added.Content = created.Plan.Files[len(created.Plan.Files)-1].Content + "components: [../keys]\n"
	plan, _ := r.LayOut(delivery.LayoutInput{Plan: created.Plan, Previous: created.Plan, Accepts: []cluster.File{added}})
	plan.Operation = cluster.Delete
	if _, problems := r.LayOut(delivery.LayoutInput{Plan: plan, Watched: true}); len(problems) != 1 || !strings.Contains(problems[0].Message, "added by hand") {
		t.Errorf("got %v", problems)
	}
}
