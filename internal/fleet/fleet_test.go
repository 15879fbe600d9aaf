package fleet_test

import (
	"context"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/expect"
	"slipway.dev/slipway/internal/fleet"
	"slipway.dev/slipway/internal/request"
	"slipway.dev/slipway/internal/store"
	"slipway.dev/slipway/internal/usecasetest"
)

type Portal = usecasetest.Portal

var run = usecasetest.Run

const (
	acme, hub, git     = usecasetest.Org, usecasetest.HubTarget, usecasetest.GitTarget
	dev, viewer, admin = usecasetest.Dev, usecasetest.Viewer, usecasetest.Admin
	outsider           = usecasetest.GlobexAdmin
)

func TestAnotherOrgsClusterIsNotFound(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		id := p.Apply(p.Create("c1", git)).ClusterID
		ctx, s, caller := t.Context(), p.Fleet, p.As(outsider)
		for _, err := range []error{
			expect.Err(s.List(ctx, caller, acme, fleet.Query{})),
			expect.Err(s.Cluster(ctx, caller, acme, "c1")),
			expect.Err(s.Timeline(ctx, caller, acme, "c1", 0, 10)),
			expect.Err(s.History(ctx, caller, acme, "c1", 0)),
			expect.Err(s.WatchGaps(ctx, caller, acme, "c1")),
			expect.Err(s.Drift(ctx, caller, acme, "c1")),
			expect.Err(s.HandEdits(ctx, caller, acme, "c1")),
			expect.Err(s.Kubeconfig(ctx, caller, acme, "c1", "")),
			expect.Err(s.DeletionProgress(ctx, caller, acme, "c1")),
			expect.Err(s.Audit(ctx, caller, acme, fleet.AuditQuery{})),
			expect.Err(s.FollowTimeline(ctx, caller, acme, "c1", 0)),
			expect.Err(s.FollowChanges(ctx, caller, acme, id)),
			expect.Err(s.FollowChanges(ctx, caller, "globex", id)),
			s.FinishDeletion(ctx, caller, acme, "c1"),
		} {
			expect.Refused(t, err, cluster.NotFound)
		}
		page, err := s.List(ctx, caller, "", fleet.Query{Limit: 10})
		expect.NoError(t, err)
		expect.Equal(t, "clusters", len(page.Items), 0)
	})
}

func TestAnUnreachableHubShowsTheLastKnownStateAndLeavesAGap(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		p.Apply(p.Create("c1", hub))
		listed := func() fleet.Cluster {
			page, err := p.Fleet.List(t.Context(), p.As(viewer), acme, fleet.Query{Limit: 10})
			expect.NoError(t, err)
			expect.Equal(t, "targets", page.Facets.Targets, []string{git, hub})
			return page.Items[0]
		}
		expect.Equal(t, "stale", listed().Stale(), false)

		p.SetHubReachable(false)
		expect.Equal(t, "stale", listed().Stale(), true)
		expect.Equal(t, "phase", listed().Phase, cluster.Ready)
		drift, err := p.Fleet.Drift(t.Context(), p.As(viewer), acme, "c1")
		expect.NoError(t, err)
		expect.Contains(t, drift.Unchecked, "cannot see")
		gaps, err := p.Fleet.WatchGaps(t.Context(), p.As(viewer), acme, "c1")
		expect.NoError(t, err)
		expect.Contains(t, gaps, "cannot reach hub main")

		p.SetHubReachable(true)
		history, err := p.Fleet.History(t.Context(), p.As(viewer), acme, "c1", 0)
		expect.NoError(t, err)
		expect.Contains(t, history.Entries, "Available")
		expect.Equal(t, "gaps that have ended", len(history.Gaps) == 1 && !history.Gaps[0].To.IsZero(), true)
	})
}

func TestAClusterSaysWhatItsViewerMayDo(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		p.Configure(func(_ *config.Config, org *config.Org) {
			org.Lifetime = config.Lifetime{Default: cluster.Day, Max: 5 * cluster.Day}
		})
		p.Apply(p.Create("c1", hub))
		detail := func(person string) fleet.ClusterDetail {
			detail, err := p.Fleet.Cluster(t.Context(), p.As(person), acme, "c1")
			expect.NoError(t, err)
			return detail
		}
		expect.Equal(t, "extensions", detail(dev).Extensions, []cluster.Duration{2 * cluster.Day, 5 * cluster.Day})
		expect.Equal(t, "a member may change it", detail(dev).CanChange, true)
		expect.Equal(t, "a viewer may change it", detail(viewer).CanChange, false)
		p.Submit(p.Delete("c1"))
		expect.Equal(t, "it may be changed during a request", detail(dev).CanChange, false)
	})
}

func TestAKubeconfigIsForTheAllowedRolesAndIsAudited(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		p.Apply(p.Create("c1", hub))
		download := func(person string) ([]byte, error) {
			return p.Fleet.Kubeconfig(t.Context(), p.As(person), acme, "c1", "")
		}
		expect.Refused(t, expect.Err(download(admin)), cluster.Forbidden, "kubeconfigRoles")
		p.Configure(func(_ *config.Config, org *config.Org) { org.KubeconfigRoles = []string{"admin"} })
		expect.Refused(t, expect.Err(download(dev)), cluster.Forbidden)
		expect.Refused(t, expect.Err(download(admin)), cluster.Conflict, "no kubeconfig")

		p.Hub.Apply("manager", "{apiVersion: v1, kind: Secret, metadata: {name: c1-kubeconfig, namespace: org-acme}, stringData: {value: config}}")
		kubeconfig, err := download(admin)
		expect.NoError(t, err)
		expect.Equal(t, "kubeconfig", string(kubeconfig), "config")

		rows, err := p.Fleet.Audit(t.Context(), p.As(usecasetest.PlatformAdmin), "", fleet.AuditQuery{Search: "KubeconfigDownloaded", Limit: 10})
		expect.NoError(t, err)
		expect.Equal(t, "audit rows", len(rows.Items), 1)
		expect.Refused(t, expect.Err(p.Fleet.Audit(t.Context(), p.As(dev), acme, fleet.AuditQuery{})), cluster.Forbidden)
	})
}

func TestAFeedResumesAfterAnIDAndSendsEachEntryOnce(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		r := p.Submit(p.Create("c1", hub))
		timeline, err := p.Fleet.FollowTimeline(ctx, p.As(viewer), acme, "c1", 1)
		expect.NoError(t, err)
		changes, err := p.Fleet.FollowChanges(ctx, p.As(viewer), "", "")
		expect.NoError(t, err)
		var sent []cluster.Entry
		var wakes int
		go func() {
			expect.NoError(t, timeline(ctx, func(entries []cluster.Entry) error {
				sent = append(sent, entries...)
				return nil
			}))
		}()
		go func() {
			expect.NoError(t, changes(ctx, func(bool) error {
				wakes++
				return nil
			}))
		}()
		p.Tick()

		p.Finish(p.Approve(r))
		stored, err := p.Fleet.Timeline(ctx, p.As(viewer), acme, "c1", 1, 100)
		expect.NoError(t, err)
		expect.Equal(t, "entries", sent, stored)
		expect.Equal(t, "woken by the changes", wakes > 1, true)
		cancel()
		p.Tick()
	})
}

func TestAnAdminFinishesADeletionThatGitLeavesOnTheHub(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		ctx, main := t.Context(), p.Apply(p.Create("c1", git)).Plan.MainObject().Ref
		finish := func(person string) error { return p.Fleet.FinishDeletion(ctx, p.As(person), acme, "c1") }
		expect.Refused(t, finish(admin), cluster.Conflict, "no deletion to finish")
		p.Approve(p.Submit(p.Delete("c1")))
		p.Deliver() // The engine does not prune.
		p.Wait(time.Second)

		removal, err := p.Fleet.DeletionProgress(ctx, p.As(admin), acme, "c1")
		expect.NoError(t, err)
		expect.Contains(t, removal.Left, "App/c1")
		expect.Equal(t, "can finish", removal.CanFinish, true)
		expect.Refused(t, finish(dev), cluster.Forbidden)

		const protection = "giantswarm.io/prevent-deletion"
		p.EditOnHub(main, cluster.Path("metadata.labels").Key(protection), "true")
		expect.Refused(t, finish(admin), cluster.Conflict, "is protected")
		removal, err = p.Fleet.DeletionProgress(ctx, p.As(admin), acme, "c1")
		expect.NoError(t, err)
		expect.Contains(t, removal.Trouble, "is protected")
		p.SetHubReachable(false)
		expect.Refused(t, finish(admin), cluster.Conflict, "no telling")
		p.SetHubReachable(true)
		p.Hub.Edit("kubectl", main, func(app *unstructured.Unstructured) {
			unstructured.RemoveNestedField(app.Object, "metadata", "labels", protection)
		})
		p.Tick()

		expect.NoError(t, finish(admin))
		p.Wait(10 * time.Second)
		expect.Equal(t, "the App", p.Hub.Get(main), nil)
	}, "giantswarm")
}

func TestAFeedEndsWhenItsCallerLeavesTheOrg(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		id := p.Submit(p.Create("c1", hub)).ClusterID
		token, err := p.Fleet.Identity.IssueToken(t.Context(), p.As(viewer).User, "script", time.Hour)
		expect.NoError(t, err)
		caller, err := p.Fleet.Identity.ByToken(t.Context(), token)
		expect.NoError(t, err)
		feed, err := p.Fleet.FollowChanges(t.Context(), caller, acme, id)
		expect.NoError(t, err)
		ended := make(chan error, 1)
		go func() { ended <- feed(t.Context(), func(bool) error { return nil }) }()

		p.Wait(20 * time.Second)
		expect.Equal(t, "ended", len(ended), 0)
		p.SetGroups(viewer)
		p.Wait(20 * time.Second)
		expect.Equal(t, "ended", len(ended), 1)
	})
}

func TestALongHistoryIsReadInStretches(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		ctx, id := t.Context(), p.Apply(p.Create("c1", hub)).ClusterID
		expect.NoError(t, p.Store.Write(ctx, func(tx *store.Tx) error {
			for range 1500 {
				if err := tx.AppendEntries(ctx, id, cluster.Entry{Kind: cluster.WarningEntry, Message: "Again."}); err != nil {
					return err
				}
			}
			return nil
		}))
		latest, err := p.Fleet.History(ctx, p.As(viewer), acme, "c1", 0)
		expect.NoError(t, err)
		expect.Equal(t, "more", latest.More, true)
		earlier, err := p.Fleet.History(ctx, p.As(viewer), acme, "c1", latest.Entries[0].ID)
		expect.NoError(t, err)
		expect.Equal(t, "more", earlier.More, false)
		expect.Equal(t, "the last id", earlier.Entries[len(earlier.Entries)-1].ID, latest.Entries[0].ID-1)
	})
}

func TestHandEditsSayWhyTheyAreUnchecked(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		p.Apply(p.Create("on-hub", hub))
		p.Apply(p.Create("in-git", git))
		p.SetGitReachable(false)
		for name, want := range map[string]string{"on-hub": "keeps no files", "in-git": "could not be read"} {
			edits, err := p.Fleet.HandEdits(t.Context(), p.As(dev), acme, name)
			expect.NoError(t, err)
			expect.Contains(t, edits.Unchecked, want)
		}
	})
}

func TestADeletedClusterKeepsItsHistoryAndGainsNoGaps(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		p.Apply(p.Create("c1", hub))
		detail, err := p.Fleet.Cluster(t.Context(), p.As(viewer), acme, "c1")
		expect.NoError(t, err)
		expect.Equal(t, "the first of several objects", detail.Objects[0].Ref, p.Ref("c1", ""))

		p.Apply(p.Delete("c1"))
		p.Wait(5 * time.Second)
		p.Restart(time.Hour)
		history, err := p.Fleet.History(t.Context(), p.As(viewer), acme, "c1", 0)
		expect.NoError(t, err)
		expect.Contains(t, history.Entries, "Deleted")
		expect.Equal(t, "gaps", len(history.Gaps), 0)
		rows, err := p.Fleet.Audit(t.Context(), p.As(admin), acme, fleet.AuditQuery{Search: "Approved", Limit: 10})
		expect.NoError(t, err)
		expect.Equal(t, "approvals in the audit log", len(rows.Items), 2)
	}, "rosa")
}

func TestDriftFromAHandEditInGitIsOfferedNeitherRestoreNorAccept(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		main := p.Apply(p.Create("c1", git)).Plan.MainObject().Ref
		offered := func() (handEdits int, resolutions []request.DriftResolution) {
			found, err := p.Fleet.Drift(t.Context(), p.As(dev), acme, "c1")
			expect.NoError(t, err)
			edits, err := p.Fleet.HandEditsBesideDrift(t.Context(), p.As(dev), acme, "c1", found)
			expect.NoError(t, err)
			resolutions, err = p.Requests.ResolutionsOf(t.Context(), p.As(dev), acme, "c1", found, edits.HandEdits)
			expect.NoError(t, err)
			return len(edits.Files), resolutions
		}
		handEdits, resolutions := offered()
		expect.Equal(t, "offers with no drift", handEdits+len(resolutions), 0)

		p.EditOnHub(main, "spec.topology.controlPlane.replicas", int64(3))
		_, resolutions = offered()
		expect.Contains(t, resolutions, string(request.AcceptDrift))

		// The page's last fetch is only a moment old, and does not have this commit.
		p.EditInGit("c1", "replicas: 1", "replicas: 3")
		handEdits, resolutions = offered()
		expect.Equal(t, "hand edits", handEdits, 1)
		expect.Equal(t, "resolutions", resolutions, nil)
	})
}

func TestOnlyAClusterThatIsBeingDeletedHasADeletionToShowOrFinish(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		p.Apply(p.Create("c1", git))
		progress, err := p.Fleet.DeletionProgress(t.Context(), p.As(admin), acme, "c1")
		expect.NoError(t, err)
		expect.Equal(t, "progress", progress, fleet.DeletionProgress{})
		expect.Refused(t, p.Fleet.FinishDeletion(t.Context(), p.As(admin), acme, "c1"), cluster.Conflict, "no deletion to finish")
	})
}

func TestAnEarlierPageOfAHistoryHasOnlyWhatCameBefore(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		p.Apply(p.Create("c1", hub))
		p.Restart(time.Hour)
		before := func(id int64) cluster.History {
			history, err := p.Fleet.History(t.Context(), p.As(viewer), acme, "c1", id)
			expect.NoError(t, err)
			return history
		}
		expect.Equal(t, "gaps until now", len(before(0).Gaps), 1)
		expect.Equal(t, "entries before the third", len(before(3).Entries), 2)
		expect.Equal(t, "gaps before the first entry", before(1), cluster.History{})
	})
}
