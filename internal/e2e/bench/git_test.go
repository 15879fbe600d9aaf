package bench

import (
	"bufio"
	"crypto/rand"
	"encoding/pem"
	"fmt"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery"
	"slipway.dev/slipway/internal/delivery/git"
	"slipway.dev/slipway/internal/e2e/need"
)

const (
	gitClusters  = 5000
	gitRevisions = 4
	gitRounds    = 21
)

// BenchmarkGitDelivery times single deliveries to an empty repository and to one with 5,000 clusters
// in one folder and 20,000 commits, in turns. Git's own HTTP server is the host, as it adds the least time of its own.
func BenchmarkGitDelivery(b *testing.B) {
	program, fleet := need.Program(b, "git"), fleetRepository(b)
	for _, remote := range []string{"local", "https"} {
		b.Run(remote, func(b *testing.B) {
			folder := b.TempDir()
			run(b, folder, program, "init", "--bare", "-b", "main", "empty.git")
			run(b, folder, program, "clone", "--bare", fleet, "large.git")
			options := git.Options{URL: folder}
			if remote == "https" {
				options = hostFolder(b, folder)
			}
			open := func(name string) *git.Target {
				options := options
				options.URL += "/" + name
				target, err := git.New(options)
				must(b, err)
				return target
			}
			empty, large := open("empty.git"), open("large.git")

			timeDelivery(b, empty, gitJob(empty, cluster.Create, "first", 1))
			before := liveHeap()
			first := timeDelivery(b, large, gitJob(large, cluster.Create, "first", 1))
			b.Logf("first delivery, with the fetch: %v; memory held: %.0f MiB", first.Round(time.Millisecond), liveHeap()-before)

			// A second target stands for another replica, whose commit has to be fetched first.
			rivals := []*git.Target{open("empty.git"), open("large.git")}
			steps, times := []string{"create", "update", "delete", "create after another's push"}, map[string][2][]time.Duration{}
			for i := range gitRounds {
				for side, target := range []*git.Target{empty, large} {
					note := func(step int, job delivery.Job) {
						both := times[steps[step]]
						both[side] = append(both[side], timeDelivery(b, target, job))
						times[steps[step]] = both
					}
					// The large repository's update and delete are of a cluster that has long been there.
					fresh := fmt.Sprint("new-", i)
					old, revision := []string{fresh, fleetName(i * gitClusters / gitRounds)}[side], []int{1, gitRevisions}[side]
					note(0, gitJob(target, cluster.Create, fresh, 1))
					note(1, gitJob(target, cluster.Update, old, revision+1))
					note(2, gitJob(target, cluster.Delete, old, revision+1))
					timeDelivery(b, rivals[side], gitJob(target, cluster.Create, "theirs", 1))
					note(3, gitJob(target, cluster.Create, "ours", 1))
					timeDelivery(b, target, gitJob(target, cluster.Delete, "theirs", 1))
					timeDelivery(b, target, gitJob(target, cluster.Delete, "ours", 1))
				}
			}
			for _, step := range steps {
				small, big := percentile(times[step][0], 50), percentile(times[step][1], 50)
				b.Logf("%-28s median %v beside %v when empty: %.1f times as long (p95 %v beside %v)", step+":", big, small,
					float64(big)/float64(small), percentile(times[step][1], 95), percentile(times[step][0], 95))
			}
			b.Logf("memory held after %d more commits: %.0f MiB", 7*gitRounds, liveHeap()-before)
			runtime.KeepAlive([]*git.Target{empty, large})
			index := run(b, folder, program, "-C", "large.git", "show", "main:clusters/acme/kustomization.yaml")
			if listed := strings.Count(string(index), "\n  - "); listed != gitClusters+1 {
				b.Errorf("the index lists %d clusters", listed)
			}
		})
	}
}

func timeDelivery(b *testing.B, target *git.Target, job delivery.Job) time.Duration {
	start := time.Now()
	_, err := target.Deliver(b.Context(), job)
	must(b, err)
	return time.Since(start)
}

func liveHeap() (mebibytes float64) {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // The second empties the pools.
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc) / (1 << 20)
}

func fleetName(i int) string { return fmt.Sprintf("cluster-%04d", i*7919%gitClusters) }

// gitJob brings a cluster to a revision, or deletes that revision.
func gitJob(target *git.Target, operation cluster.Operation, name string, revision int) delivery.Job {
	at := func(revision int) cluster.Plan {
		plan, _ := target.LayOut(delivery.LayoutInput{Plan: cluster.Plan{Operation: cluster.Create, Org: "acme", Cluster: name, Objects: []cluster.Object{{
			Ref: cluster.Ref{Group: "cluster.x-k8s.io", Kind: "Cluster", Namespace: "org-acme", Name: name},
			Manifest: fmt.Sprintf("apiVersion: cluster.x-k8s.io/v1beta2\nkind: Cluster\nmetadata:\n  name: %s\n  namespace: org-acme\n"+
				"spec:\n  topology:\n    classRef:\n      name: starter\n    version: v1.34.%d\n", name, revision),
		}}}})
		return plan
	}
	job := delivery.Job{RequestID: rand.Text(), Plan: at(revision), Requester: cluster.Person{Name: "acme-dev"}}
	switch operation {
	case cluster.Update:
		job.Previous = at(revision - 1)
	case cluster.Delete:
		job.Previous = job.Plan
	}
	job.Plan.Operation = operation
	return job
}

// fleetRepository has Git write the history that creating each cluster and updating it three times leaves, and pack it.
func fleetRepository(b *testing.B) string {
	program, dir := need.Program(b, "git"), b.TempDir()
	run(b, dir, program, "init", "--bare", "-b", "main")
	layout, err := git.New(git.Options{URL: dir})
	must(b, err)
	importer := exec.Command(program, "-C", dir, "fast-import", "--quiet")
	input, err := importer.StdinPipe()
	must(b, err)
	must(b, importer.Start())
	stream := bufio.NewWriter(input)
	data := func(text string) { fmt.Fprintf(stream, "data %d\n%s\n", len(text), text) }
	var index strings.Builder
	index.WriteString("apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\nresources:\n")
	for i := range gitClusters {
		for revision := 1; revision <= gitRevisions; revision++ {
			job := gitJob(layout, cluster.Create, fleetName(i), revision)
			fmt.Fprintf(stream, "commit refs/heads/main\ncommitter Slipway <slipway@slipway.invalid> %d +0000\n", 1_700_000_000+60*(i*gitRevisions+revision))
			data(fmt.Sprintf("Change cluster acme/%s\n\nSlipway-Request: %s\nSlipway-Digest: %s\n", job.Plan.Cluster, job.RequestID, job.Plan.Digest()))
			if revision == 1 {
				fmt.Fprintf(&index, "  - %s\n", job.Plan.Cluster)
				job.Plan.Files = append(job.Plan.Files, cluster.File{Path: job.Plan.Index, Content: index.String()})
			}
			for _, file := range job.Plan.Files {
				fmt.Fprintf(stream, "M 644 inline %s\n", file.Path)
				data(file.Content)
			}
		}
	}
	must(b, stream.Flush())
	must(b, input.Close())
	must(b, importer.Wait())
	run(b, dir, program, "gc", "--quiet")
	return dir
}

func hostFolder(b *testing.B, folder string) git.Options {
	server := httptest.NewTLSServer(&cgi.Handler{
		Path: need.Program(b, "git"), Args: []string{"http-backend"},
		Env: []string{"GIT_PROJECT_ROOT=" + folder, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=slipway"},
	})
	b.Cleanup(server.Close)
	caFile := filepath.Join(b.TempDir(), "ca.pem")
	must(b, os.WriteFile(caFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600))
	return git.Options{URL: server.URL, CAFile: caFile}
}
