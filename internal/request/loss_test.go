package request_test

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/delivery"
	"slipway.dev/slipway/internal/expect"
	"slipway.dev/slipway/internal/hub/hubtest"
	"slipway.dev/slipway/internal/request"
	"slipway.dev/slipway/internal/store"
)

var (
	marks     = regexp.MustCompile(`(?m)^ *` + cluster.MarkPrefix + `.*\n`)
	labelKeys = regexp.MustCompile(`^( *)(labels|clusterLabels|annotations):\n$`)
)

// unmarked returns the manifests of a draft as someone would have applied them without Slipway.
func unmarked(p *Portal, draft request.Draft) string {
	lines := slices.Collect(strings.Lines(marks.ReplaceAllString(p.Review(draft).Plan.Manifests(), "") + "\n"))
	for i, line := range lines {
		key := labelKeys.FindStringSubmatch(line)
		if key != nil && !strings.HasPrefix(lines[i+1], key[1]+" ") {
			lines[i] = ""
		}
	}
	return strings.Join(lines, "")
}

// discover puts a draft's cluster on the hub without Slipway, and returns the name that it is found under.
func discover(t *testing.T, p *Portal, draft request.Draft) string {
	t.Helper()
	p.Configure(func(_ *config.Config, org *config.Org) { org.ClusterSelector = "!example.com/not-ours" })
	name := p.Review(draft).Plan.MainObject().Name
	p.Hub.Apply("kubectl", unmarked(p, draft))
	p.Tick()
	return name
}

func TestDeletingAnAdoptedClusterKeepsItsNamespace(t *testing.T) {
	t.Parallel()
	for _, driver := range []string{"hive", "rosa"} {
		t.Run(driver, func(t *testing.T) {
			run(t, func(t *testing.T, p *Portal) {
				found := discover(t, p, p.Create("old", hub))
				main := p.Apply(adoptionOf(found)).Plan.MainObject().Ref
				notes := cluster.Ref{Kind: "ConfigMap", Namespace: main.Namespace, Name: "notes"}
				p.Hub.Apply("kubectl", "{apiVersion: v1, kind: ConfigMap, metadata: {name: notes, namespace: "+main.Namespace+"}}")

				p.Apply(p.Delete("old"))
				expect.Equal(t, "the cluster", p.Hub.Get(main), nil)
				expect.Equal(t, "phase", p.Cluster("old").Phase, cluster.Deleted)
				if p.Hub.Get(notes) == nil {
					t.Error("what others kept in the namespace is gone")
				}

				made := p.Apply(p.Create("new", hub)).Plan.MainObject().Namespace
				expect.Contains(t, p.Apply(p.Delete("new")).Plan.Changes, "namespace "+made+": deleted")
				expect.Equal(t, "the namespace", p.Hub.Get(cluster.Ref{Kind: "Namespace", Name: made}), nil)
			}, driver)
		})
	}
}

func TestAWithdrawalFindsOutWhetherTheWriteArrived(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		fault error
		want  cluster.State
	}{
		"it did":     {hubtest.ErrAnswerLost, cluster.Delivered},
		"it did not": {errors.New("connection reset"), cluster.Withdrawn},
	} {
		t.Run(name, func(t *testing.T) {
			run(t, func(t *testing.T, p *Portal) {
				r := p.Approve(p.Submit(p.Create("c1", hub)))
				p.Hub.Intercept(func(hubtest.Call) error { return c.fault })
				p.Deliver()
				p.Hub.Intercept(nil)

				expect.State(t, withdraw(t, p, r), cluster.Approved)
				expect.Refused(t, expect.Err(p.TrySubmit(p.Create("c1", git))), cluster.Conflict, "The name is taken")
				expect.State(t, p.Finish(r), c.want)
				expect.Equal(t, "on the hub", p.Hub.Get(r.Plan.MainObject().Ref) != nil, c.want == cluster.Delivered)
				expect.Equal(t, "the name is taken", p.Review(p.Create("c1", git)).Problems.HasBlocker(), c.want == cluster.Delivered)
			})
		})
	}
}

func TestAWithdrawalFindsOutWhetherThePushArrived(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		limitNodes(p, 3)
		r := p.Approve(p.Submit(p.Create("c1", git)))
		// A worker pushes, and is killed before it can record that.
		expect.NoError(t, p.Store.Write(t.Context(), func(tx *store.Tx) error {
			leases, err := tx.LeaseDeliveries(t.Context(), git, "", 1, time.Second)
			if err != nil {
				return err
			}
			return tx.MarkAttempted(t.Context(), leases[0])
		}))
		_, err := p.Requests.Targets[git].Deliver(t.Context(), delivery.Job{RequestID: r.ID, Plan: r.Plan, Requester: r.Requester})
		expect.NoError(t, err)

		withdraw(t, p, r)
		expect.Refused(t, expect.Err(p.TrySubmit(p.Create("c2", git))), cluster.Conflict, "Over quota")
		expect.State(t, p.Finish(r), cluster.Delivered, "The withdrawal came too late")
	})
}

func TestAPlanThatTheHubRefusesHalfWayLeavesNothing(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		before := p.Hub.All()
		r := p.Approve(p.Submit(p.Create("c1", hub)))
		refuseWrites(p, "Cluster")

		expect.State(t, p.Finish(r), cluster.DeliveryFailed, "the webhook says no")
		expect.Contains(t, p.Hub.Writes(), "apply ROSAControlPlane")
		expect.Equal(t, "objects", p.Hub.All(), before)
	}, "rosa")
}

func TestAWithdrawalThatRacesWithAFailureStands(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		r := p.Approve(p.Submit(p.Create("c1", hub)))
		p.Hub.Intercept(func(hubtest.Call) error {
			withdraw(t, p, r)
			return apierrors.NewBadRequest("the webhook says no")
		})
		expect.State(t, p.Finish(r), cluster.Withdrawn)
		p.Hub.Intercept(nil)
		p.Submit(p.Create("c1", hub))
	})
}

func TestAWriteThatIsCancelledIsNotTakenForDone(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		r := p.Approve(p.Submit(p.Create("c1", hub)))
		p.Hub.Intercept(func(hubtest.Call) error { return context.DeadlineExceeded })
		p.Deliver()
		expect.State(t, p.Stored(r), cluster.Approved)
		p.Hub.Intercept(nil)
		expect.State(t, p.Finish(r), cluster.Delivered)
	})
}

func TestAWorkerWhoseLeaseHasLapsedNeitherCreatesNorDeletes(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		lapsed := errors.New("lapsed")
		deliver := func(r cluster.Request) error {
			job := delivery.Job{RequestID: r.ID, Plan: r.Plan, Lease: func() error { return lapsed }}
			return expect.Err(p.Requests.Targets[hub].Deliver(t.Context(), job))
		}
		create := p.Submit(p.Create("c1", hub))
		main := create.Plan.MainObject().Ref
		expect.Equal(t, "the create was refused", errors.Is(deliver(create), lapsed), true)
		expect.Equal(t, "the cluster", p.Hub.Get(main), nil)

		p.Approve(create)
		p.Deliver()
		expect.Equal(t, "the deletion was refused", errors.Is(deliver(p.Submit(p.Delete("c1"))), lapsed), true)
		expect.Equal(t, "the cluster is there", p.Hub.Get(main) != nil, true)
	})
}
