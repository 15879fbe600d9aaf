package access_test

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"slipway.dev/slipway/internal/access"
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/expect"
	"slipway.dev/slipway/internal/usecasetest"
)

const (
	acme               = usecasetest.Org
	dev, viewer, sre   = usecasetest.Dev, usecasetest.Viewer, usecasetest.SRE
	admin, admin2      = usecasetest.Admin, usecasetest.Admin2
	platform, outsider = usecasetest.PlatformAdmin, usecasetest.GlobexAdmin
)

// workload is a cluster in memory. The end-to-end tests use a real one.
type workload struct {
	mu       sync.Mutex
	down     bool
	accounts map[string]bool
	bindings map[string]bool
}

func (w *workload) do(change func()) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.down {
		return errors.New("no route")
	}
	change()
	return nil
}

func (*workload) Server() cluster.ServerAddress {
	return cluster.ServerAddress{URL: "https://web.invalid"}
}
func (*workload) Close() {}

func (w *workload) Bind(_ context.Context, account string, roles []string) error {
	return w.do(func() {
		w.accounts[account] = true
		for _, role := range roles {
			w.bindings[account+" "+role] = true
		}
	})
}

func (w *workload) Unbind(_ context.Context, account string, roles []string) error {
	return w.do(func() {
		for _, role := range roles {
			delete(w.bindings, account+" "+role)
		}
	})
}

func (w *workload) Delete(_ context.Context, account string) error {
	return w.do(func() { delete(w.accounts, account) })
}

func (w *workload) Token(_ context.Context, account string, lifetime time.Duration) (cluster.Credential, error) {
	return cluster.Credential{Token: account, ExpiresAt: time.Now().Add(lifetime)}, w.do(func() {})
}

type portal struct {
	*usecasetest.Portal
	t       *testing.T
	cluster *workload
}

var web = access.Entry{Org: acme, Name: "web"}

func run(t *testing.T, test func(*testing.T, portal)) {
	usecasetest.Run(t, func(t *testing.T, p *usecasetest.Portal) {
		p.Configure(func(_ *config.Config, org *config.Org) {
			org.Access = []config.AccessRule{
				{Role: "viewer", ClusterRole: "view"},
				{Role: "member", ClusterRole: "edit", Selector: "env!=prod"},
				{Role: config.Owner, ClusterRole: "own"},
				{Role: "member", ClusterRole: "root", OnRequest: cluster.Day / 6},
			}
		})
		p.Apply(p.Create("web", usecasetest.HubTarget))
		p.Hub.Apply("capi", "{apiVersion: v1, kind: Secret, metadata: {name: web-kubeconfig, namespace: org-acme}, data: {value: eA==}}")
		test(t, portal{p, t, &workload{accounts: map[string]bool{}, bindings: map[string]bool{}}})
	})
}

func (p portal) service() *access.Service {
	open := func([]byte) (access.Cluster, error) { return p.cluster, nil }
	return &access.Service{Platform: p.Requests.Platform, Requests: p.Requests, Open: open}
}

func (p portal) tryToken(who string) (string, error) {
	credential, err := p.service().Token(p.t.Context(), p.As(who), web, time.Hour)
	return credential.Token, err
}

func (p portal) token(who string) string {
	p.t.Helper()
	token, err := p.tryToken(who)
	expect.NoError(p.t, err)
	return token
}

// expect reconciles, and compares what a token can then do.
func (p portal) expect(token, want string) {
	p.t.Helper()
	expect.NoError(p.t, errors.Join(p.service().Reconcile(p.t.Context(), false), p.service().Reconcile(p.t.Context(), true)))
	var roles []string
	for _, binding := range slices.Sorted(maps.Keys(p.cluster.bindings)) {
		if role, matches := strings.CutPrefix(binding, token+" "); matches {
			roles = append(roles, role)
		}
	}
	expect.Equal(p.t, "the roles of "+token, strings.Join(roles, " "), want)
	expect.Equal(p.t, token+" exists", p.cluster.accounts[token], want != "")
}

func (p portal) overview(who string) access.Overview {
	p.t.Helper()
	o, err := p.service().Overview(p.t.Context(), p.As(who), acme, "web")
	expect.NoError(p.t, err)
	return o
}

func TestRolesOwnershipAndLabelsDecideWhatIsBound(t *testing.T) {
	run(t, func(t *testing.T, p portal) {
		owner, other := p.token(dev), p.token(admin)
		p.expect(owner, "edit own view")
		p.expect(other, "edit view")
		p.expect(p.token(viewer), "view")
		expect.Refused(t, expect.Err(p.tryToken(outsider)), cluster.NotFound)
		expect.Refused(t, expect.Err(p.tryToken(platform)), cluster.Forbidden, "no access")
		earlier := access.Entry{Org: acme, Name: "web", ID: "other"}
		expect.Refused(t, expect.Err(p.service().Target(t.Context(), p.As(dev), earlier)), cluster.NotFound, "earlier cluster")

		p.EditOnHub(p.Ref("web", "Cluster"), "metadata.labels.env", "prod")
		p.Tick()
		p.expect(other, "view")
		p.SetGroups(dev, "acme-viewers")
		p.expect(owner, "view")
		p.SetGroups(dev)
		p.expect(owner, "")
		p.Configure(func(_ *config.Config, org *config.Org) { org.Access = nil })
		p.expect(other, "")
		expect.Refused(t, expect.Err(p.tryToken(admin)), cluster.Forbidden, "no personal access")
	})
}

func TestARevocationIsRetriedShownAndLastsUntilItIsLifted(t *testing.T) {
	run(t, func(t *testing.T, p portal) {
		set := func(by, user string, revoked bool) error {
			return p.service().SetRevoked(t.Context(), p.As(by), acme, "web", user, revoked)
		}
		token := p.token(dev)
		expect.Refused(t, set(dev, admin, true), cluster.Forbidden)
		expect.Refused(t, set(admin, outsider, true), cluster.Invalid, "0 users")
		p.cluster.down = true
		expect.NoError(t, set(admin, dev, true))
		p.expect(token, "edit own view")
		shown := p.overview(viewer).Accounts[0]
		expect.Equal(t, "shown", []any{shown.Ending, shown.Fault}, []any{true, "no route"})
		p.cluster.down = false
		p.expect(token, "")
		expect.Equal(t, "holders", len(p.overview(admin).Accounts), 0)
		expect.Refused(t, expect.Err(p.tryToken(dev)), cluster.Forbidden, "revoked")
		expect.NoError(t, set(admin, dev, false))
		p.expect(p.token(dev), "edit own view")
		expect.NoError(t, set(admin, admin2, true))
		expect.Refused(t, set(admin2, admin2, false), cluster.Forbidden, "another admin")
	})
}

func TestParallelCallersShareAnAccountThatEndsWithItsLastToken(t *testing.T) {
	run(t, func(t *testing.T, p portal) {
		ctx, stop := context.WithCancel(t.Context())
		var running, callers sync.WaitGroup
		running.Go(func() { p.service().Run(ctx, slog.New(slog.DiscardHandler)) })
		for range 8 {
			callers.Go(func() { expect.NoError(t, expect.Err(p.service().Token(ctx, p.As(dev), web, time.Minute))) })
		}
		callers.Wait()
		expect.Equal(t, "holders", len(p.overview(dev).Accounts), 1)
		p.Wait(70 * time.Second)
		stop()
		running.Wait()
		expect.Equal(t, "what is left", len(p.cluster.accounts)+len(p.cluster.bindings), 0)
	})
}

func TestMoreAccessNeedsTheRulesApprovalsAndEnds(t *testing.T) {
	run(t, func(t *testing.T, p portal) {
		p.SetRules(
			config.ApprovalRule{Name: "never", When: `clusterRole == "root" && lifetime > duration("3h")`, Refuse: "Too long."},
			config.ApprovalRule{Name: "long", When: `kind == "access" && lifetime > duration("1h")`, Approvals: new(2)},
			config.ApprovalRule{Name: "small", When: `nodes < 100 && has(values.version)`, Approvals: new(0)},
		)
		ask := func(who, duration string) (access.Request, error) {
			return p.service().Request(t.Context(), p.As(who), acme, "web", access.Order{ClusterRole: "root", Duration: duration, Reason: "Outage"})
		}
		approve := func(who string, r access.Request) error {
			return p.service().Approve(t.Context(), p.As(who), acme, "web", r.ID)
		}
		expect.Refused(t, expect.Err(ask(viewer, "1h")), cluster.Forbidden, "does not let")
		expect.Refused(t, expect.Err(ask(dev, "5h")), cluster.Forbidden, "does not let")
		expect.Refused(t, expect.Err(ask(dev, "4h")), cluster.Forbidden, "Too long")
		expect.Refused(t, expect.Err(ask(dev, "soon")), cluster.Invalid)

		token := p.token(dev)
		short, err := ask(dev, "1m")
		expect.NoError(t, err)
		expect.Refused(t, expect.Err(ask(dev, "1m")), cluster.Conflict, "still pending")
		p.expect(token, "edit own view")
		awaiting, err := p.service().Awaiting(t.Context(), p.As(admin))
		expect.NoError(t, err)
		expect.Equal(t, "in the inbox", len(awaiting), 1)
		news, err := p.Requests.Notifications(t.Context(), p.As(admin), "", 10)
		expect.NoError(t, err)
		expect.Contains(t, news.Items, "asks for root on web for 1m")
		expect.Refused(t, approve(dev, short), cluster.Forbidden)
		expect.NoError(t, approve(admin, short))
		p.expect(token, "edit own root view")
		p.Wait(61 * time.Second)
		p.expect(token, "edit own view")

		long, err := ask(dev, "2h")
		expect.NoError(t, err)
		expect.NoError(t, approve(admin, long))
		expect.Refused(t, approve(admin, long), cluster.Forbidden)
		expect.Refused(t, approve(sre, long), cluster.CodeOf(p.As(sre).MayApprove(acme)))
		p.expect(token, "edit own view")
		expect.NoError(t, approve(admin2, long))
		p.expect(token, "edit own root view")
		expect.Equal(t, "state", p.overview(dev).Requests[0].State, cluster.Approved)
		expect.Refused(t, p.service().End(t.Context(), p.As(viewer), acme, "web", long.ID), cluster.Forbidden)
		expect.NoError(t, p.service().End(t.Context(), p.As(admin), acme, "web", long.ID))
		p.expect(token, "edit own view")
	})
}

func TestAKubeconfigNamesTheClusterAndGrantsNothing(t *testing.T) {
	run(t, func(t *testing.T, p portal) {
		target, err := p.service().Target(t.Context(), p.As(dev), web)
		expect.NoError(t, err)
		expect.Equal(t, "target", []string{target.Context(), target.ID, target.Server.URL}, []string{"acme_web", p.Cluster("web").ID, "https://web.invalid"})
		expect.Equal(t, "accounts", len(p.cluster.accounts), 0)
		expect.Refused(t, expect.Err(p.service().Target(t.Context(), p.As(dev), access.Entry{Org: acme, Name: "other"})), cluster.NotFound)
		expect.Contains(t, p.overview(platform).Obstacle, "no access")
		expect.Refused(t, p.service().Approve(t.Context(), p.As(admin), acme, "web", "unknown"), cluster.NotFound)
		p.cluster.down = true
		expect.Contains(t, expect.Err(p.tryToken(dev)).Error(), "no route")
		p.cluster.down = false
		p.expect(p.token(dev), "edit own view")
	})
}
