package fleet_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/expect"
	"slipway.dev/slipway/internal/fleet"
	"slipway.dev/slipway/internal/usecasetest"
)

func troubleOf(t *testing.T, p *usecasetest.Portal, name string) fleet.Trouble {
	t.Helper()
	detail, err := p.Fleet.Cluster(t.Context(), p.As(usecasetest.Dev), usecasetest.Org, name)
	expect.NoError(t, err)
	trouble, err := p.Fleet.Trouble(t.Context(), p.As(usecasetest.Dev), detail)
	expect.NoError(t, err)
	return trouble
}

func TestAFailedClusterHasItsWholeCauseAndTheLikelyField(t *testing.T) {
	usecasetest.Run(t, func(t *testing.T, p *usecasetest.Portal) {
		r := p.Apply(p.Create("c", usecasetest.HubTarget, "version=v1.33.5", "clusterNetwork.serviceDomain=shop"))
		expect.Equal(t, "a ready cluster has trouble", troubleOf(t, p, "c").Exists, false)
		for cause, field := range map[string]cluster.Path{
			"spec.topology.controlPlane.replicas: Invalid value": "controlPlane.replicas",
			"no image was found for v1.33.5.":                    "version",
			"the service domain is taken":                        "clusterNetwork.serviceDomain",
			"the workers are out of quota":                       "",
		} {
			message := strings.Repeat("while reconciling: ", 200) + cause
			p.SetCondition(r.Plan.MainObject().Ref, "TopologyReconciled", "False", "ReconcileFailed", message)
			trouble := troubleOf(t, p, "c")
			expect.Contains(t, trouble.Causes, message)
			expect.Equal(t, "the field for "+cause, trouble.Field, field)
			expect.Equal(t, "it can be edited", trouble.CanEdit, true)
		}
	})
}

func TestTheListFindsStuckClusters(t *testing.T) {
	usecasetest.Run(t, func(t *testing.T, p *usecasetest.Portal) {
		p.Apply(p.Create("fine", usecasetest.HubTarget))
		p.Finish(p.Approve(p.Submit(p.Create("slow", usecasetest.HubTarget))))
		p.Restart(24 * time.Hour)
		p.Wait(time.Minute)
		page, err := p.Fleet.List(t.Context(), p.As(usecasetest.Dev), "", fleet.Query{Filter: fleet.Filter{Stuck: true}, Limit: 10})
		expect.NoError(t, err)
		expect.Equal(t, "stuck", fmt.Sprint(page.Facets.Stuck, len(page.Items), page.Items[0].Name), "1 1slow")
		expect.Equal(t, "it has trouble", troubleOf(t, p, "slow").Exists, true)
	})
}

func TestADeletedClustersHistoryStaysWhenItsNameIsUsedAgain(t *testing.T) {
	usecasetest.Run(t, func(t *testing.T, p *usecasetest.Portal) {
		dev := p.As(usecasetest.Dev)
		p.Apply(p.Create("c", usecasetest.HubTarget))
		deletion := p.Apply(p.Delete("c"))
		p.Apply(p.Create("c", usecasetest.HubTarget))
		live, err := p.Fleet.Cluster(t.Context(), dev, usecasetest.Org, "c")
		expect.NoError(t, err)
		name := live.Namesakes[0].LastingName()
		entries, err := p.Fleet.Timeline(t.Context(), dev, usecasetest.Org, name, 0, 100)
		expect.NoError(t, err)
		expect.Contains(t, entries, deletion.ID)
		expect.Refused(t, expect.Err(p.Fleet.Cluster(t.Context(), dev, usecasetest.Org, "c~"+live.ID)), cluster.NotFound)
		expect.Refused(t, expect.Err(p.Fleet.Cluster(t.Context(), p.As(usecasetest.GlobexAdmin), "globex", name)), cluster.NotFound)
	})
}

func TestAuditRowsSayWhoDidWhatAndWhy(t *testing.T) {
	usecasetest.Run(t, func(t *testing.T, p *usecasetest.Portal) {
		for _, name := range []string{"shop", "shop-2"} {
			draft := p.Create(name, usecasetest.HubTarget)
			draft.Reason = "For the Café"
			p.Apply(draft)
		}
		search := func(words string) (rows []string) {
			page, err := p.Fleet.Audit(t.Context(), p.As(usecasetest.Admin), "", fleet.AuditQuery{Cluster: "shop", Search: words, Limit: 10})
			expect.NoError(t, err)
			for _, row := range page.Items {
				rows = append(rows, fmt.Sprintf("%s %s %s %s", row.ActorName(), row.Action, row.Operation, row.Detail))
			}
			return rows
		}
		expect.Equal(t, "rows", search("CAFÉ"), []string{"dev Submitted create For the Café"})
		expect.Equal(t, "rows", search("slipway"), []string{"Slipway Delivered create "})
	})
}
