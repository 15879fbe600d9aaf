package health_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"

	"slipway.dev/slipway/internal/auth"
	"slipway.dev/slipway/internal/catalog"
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/delivery"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/health"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/observe"
	"slipway.dev/slipway/internal/platform"
	"slipway.dev/slipway/internal/policy"
	"slipway.dev/slipway/internal/store"
)

const issuerURL = "https://id.invalid"

var admin = identity.Caller{Actor: policy.Actor{PlatformAdmin: true}}

// remote is the identity provider, or a Git host.
type remote struct {
	delivery.Target
	hangs bool
}

func (r *remote) Probe(ctx context.Context) error {
	if r.hangs {
		<-ctx.Done()
	}
	return ctx.Err()
}

func (r *remote) RoundTrip(request *http.Request) (*http.Response, error) {
	if err := r.Probe(request.Context()); err != nil {
		return nil, err
	}
	reply := httptest.NewRecorder()
	fmt.Fprintf(reply, `{"issuer": %q}`, issuerURL)
	return reply.Result(), nil
}

type observer struct {
	platform.Observer
	status observe.Status
}

func (o *observer) Status() observe.Status { return o.status }

// lenient is a driver that loads any template.
type lenient struct{ driver.Driver }

func (lenient) Load(template cluster.Template, _ fs.FS) (cluster.Template, error) {
	return template, nil
}

// portal starts with all of its parts sound.
type portal struct {
	*health.Service
	t           *testing.T
	hub         *observer
	git, issuer *remote
	reload      health.ConfigStatus
}

func run(t *testing.T, test func(*testing.T, *portal)) {
	t.Helper()
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		db, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "slipway.db"))
		must(t, err)
		defer db.Close()
		p := &portal{t: t, hub: &observer{status: observe.Status{Initialized: true}}, git: &remote{}, issuer: &remote{}}
		p.reload = health.ConfigStatus{File: "slipway.yaml", LoadedAt: time.Now()}
		cfg := &config.Config{
			OIDC: config.OIDC{Issuer: issuerURL},
			Hubs: []config.Hub{{Name: "main"}},
			Targets: []config.Target{
				{Name: "direct", Hub: "main"},
				{Name: "git", Git: &config.Git{URL: "https://git.invalid/fleet", Branch: "live"}},
			},
			Notifications: []config.NotificationReceiver{{Name: "chat"}, {Name: "mail"}},
		}
		p.Service = &health.Service{
			Platform: &platform.Platform{
				Config: cfg, Store: db,
				Hubs:    map[string]platform.Hub{"main": {Observer: p.hub}},
				Targets: map[string]delivery.Target{"git": p.git},
			},
			Provider:     auth.NewProvider(auth.Options{Issuer: issuerURL, Transport: p.issuer}),
			ConfigStatus: func() health.ConfigStatus { return p.reload },
		}
		p.load(map[string]string{"small": "lenient", "large": "lenient"})
		test(t, p)
	})
}

// load makes a catalog from the names of templates and their drivers.
func (p *portal) load(templates map[string]string) {
	p.t.Helper()
	files := fstest.MapFS{}
	for name, driverName := range templates {
		files[name+"/template.yaml"] = &fstest.MapFile{Data: []byte("driver: " + driverName)}
	}
	var err error
	p.Catalog, err = catalog.New(driver.Set{"lenient": lenient{}}, files, nil)
	must(p.t, err)
}

func (p *portal) write(change func(*store.Tx) error) {
	p.t.Helper()
	must(p.t, p.Store.Write(p.t.Context(), change))
}

func (p *portal) checks() []health.DependencyStatus {
	p.t.Helper()
	report, err := p.Report(p.t.Context(), admin)
	must(p.t, err)
	return slices.Concat(report.Config, report.SignIn, report.Hubs, report.Targets, report.Queues, report.Templates)
}

func (p *portal) want(wanted ...health.DependencyStatus) {
	p.t.Helper()
	checks := p.checks()
	for _, want := range wanted {
		got := named(checks, want.Name)
		if got.Summary != want.Summary || got.Cause != want.Cause || !got.Since.Equal(want.Since) {
			p.t.Errorf("got %+v, want %+v", got, want)
		}
	}
}

func named(checks []health.DependencyStatus, name string) health.DependencyStatus {
	for _, check := range checks {
		if check.Name == name {
			return check
		}
	}
	return health.DependencyStatus{}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestReadinessWaitsForAHubOnlyForAWhile(t *testing.T) {
	run(t, func(t *testing.T, p *portal) {
		p.AwaitHubsUntil = time.Now().Add(time.Minute)
		p.hub.status = observe.Status{Initialized: true, Fault: "The hub does not answer"}
		if !p.Ready(t.Context()) {
			t.Error("a hub that is down counts against it")
		}
		p.hub.status = observe.Status{}
		if p.Ready(t.Context()) {
			t.Error("ready before the hub has been read")
		}
		time.Sleep(time.Minute)
		if !p.Ready(t.Context()) {
			t.Error("still waiting for a slow hub")
		}
	})
}

func TestWithNoDatabaseItIsNotReadyAndHasNoReport(t *testing.T) {
	run(t, func(t *testing.T, p *portal) {
		must(t, p.Store.Close())
		if p.Ready(t.Context()) {
			t.Error("it is ready")
		}
		if _, err := p.Report(t.Context(), admin); err == nil {
			t.Error("it has a report")
		}
	})
}

func TestOnlyPlatformAdminsGetTheReport(t *testing.T) {
	run(t, func(t *testing.T, p *portal) {
		orgAdmin := identity.Caller{Actor: policy.Actor{Memberships: []policy.Membership{{Org: "acme", Role: "admin", CanApprove: true}}}}
		if _, err := p.Report(t.Context(), orgAdmin); cluster.CodeOf(err) != cluster.Forbidden {
			t.Errorf("got %v", err)
		}
	})
}

func TestASoundPortalListsEachPartWithNoCause(t *testing.T) {
	run(t, func(t *testing.T, p *portal) {
		all := []health.DependencyStatus{
			{Name: "In force", Summary: "Read from slipway.yaml", Since: time.Now()},
			{Name: "Identity provider", Summary: issuerURL},
			{Name: "Group refresh", Summary: "Slipway holds no refresh token, so groups are those of each user's last sign-in."},
			{Name: "main", Summary: "Watched."},
			{Name: "direct", Summary: "Writes to hub main."},
			{Name: "git", Summary: "Branch live of https://git.invalid/fleet"},
			{Name: "Deliveries", Summary: "Nothing is waiting."},
			{Name: "Notifications to chat", Summary: "Nothing is waiting."},
			{Name: "Notifications to mail", Summary: "Nothing is waiting."},
			{Name: "Loaded", Summary: "large, small"},
		}
		p.want(all...)
		if len(p.checks()) != len(all) {
			t.Errorf("the report has %+v", p.checks())
		}
	})
}

func TestConfigThatIsNotInForceShows(t *testing.T) {
	run(t, func(t *testing.T, p *portal) {
		time.Sleep(time.Hour)
		p.reload.Fault = "line 3"
		p.reload.FaultAt = time.Now()
		p.reload.NeedRestart = []string{"listen", "database"}
		const kept = "The file was refused, so the config from before stays in force."
		p.want(
			health.DependencyStatus{Name: "Reload", Summary: kept, Cause: "line 3", Since: time.Now()},
			health.DependencyStatus{Name: "Restart", Summary: "The other keys are in force.", Cause: "Restart Slipway to apply: listen, database"},
		)
	})
}

func TestABrokenTemplateShowsWithItsCause(t *testing.T) {
	run(t, func(t *testing.T, p *portal) {
		p.load(map[string]string{"small": "lenient", "odd": "missing"})
		p.want(health.DependencyStatus{Name: "Loaded", Summary: "small"})
		odd := named(p.checks(), "odd")
		if !strings.Contains(odd.Cause, `"missing" is not in this build`) {
			t.Errorf("got %+v", odd)
		}
	})
}

func TestAHubsFaultShowsOnItAndOnItsTarget(t *testing.T) {
	run(t, func(t *testing.T, p *portal) {
		p.hub.status = observe.Status{}
		p.want(health.DependencyStatus{Name: "main", Summary: "Being read for the first time."})
		p.hub.status = observe.Status{Initialized: true, Fault: "No answer", Since: time.Now()}
		p.want(health.DependencyStatus{Name: "main", Summary: "No answer.", Cause: "No answer", Since: time.Now()})
		p.hub.status.Cause = "connection refused"
		p.want(
			health.DependencyStatus{Name: "main", Summary: "No answer.", Cause: "connection refused", Since: time.Now()},
			health.DependencyStatus{Name: "direct", Summary: "Writes to hub main.", Cause: "No answer", Since: time.Now()},
		)
	})
}

func TestPartsThatHangShareOneWaitAndHideNoOther(t *testing.T) {
	run(t, func(t *testing.T, p *portal) {
		p.git.hangs = true
		p.want(health.DependencyStatus{Name: "Identity provider", Summary: issuerURL})
		p.issuer.hangs = true
		start := time.Now()
		checks := p.checks()
		if time.Since(start) != 3*time.Second {
			t.Errorf("the report took %v", time.Since(start))
		}
		for _, name := range []string{"git", "Identity provider"} {
			if !strings.Contains(named(checks, name).Cause, "deadline exceeded") {
				t.Errorf("%s: got %+v", name, named(checks, name))
			}
		}
	})
}

func TestQueuesShowWhatWaitsAndWhy(t *testing.T) {
	run(t, func(t *testing.T, p *portal) {
		ctx, start := t.Context(), time.Now()
		chat := store.NotificationCursor{Receiver: "chat", Org: "acme", Fault: "503"}
		r := cluster.Request{ID: "r", ClusterID: "c", State: cluster.Approved, Spec: cluster.Spec{Org: "acme"}}
		r.Plan.Target = "git"
		p.write(func(tx *store.Tx) error {
			must(t, tx.SetCursors(ctx, []store.NotificationCursor{chat}, tx.Now))
			must(t, tx.AddCluster(ctx, cluster.Cluster{ID: "c", Org: "acme"}))
			must(t, tx.PutRequest(ctx, r, cluster.Template{}))
			must(t, tx.RecordTransition(ctx, &r, cluster.Approve, cluster.Person{}, ""))
			return tx.ReleaseCursor(ctx, chat, 0)
		})
		time.Sleep(time.Minute)
		p.want(
			health.DependencyStatus{Name: "Deliveries to git", Summary: "1 waiting.", Since: start},
			health.DependencyStatus{Name: "Notifications to chat", Summary: "1 waiting.", Cause: "503"},
			health.DependencyStatus{Name: "Notifications to mail", Summary: "Nothing is waiting."},
		)
		chat.Sent = 1
		p.write(func(tx *store.Tx) error { return tx.ReleaseCursor(ctx, chat, 0) })
		p.want(health.DependencyStatus{Name: "Notifications to chat", Summary: "A notification was refused, and dropped.", Cause: "503"})
	})
}

func TestUsersWhomTheProviderHasNotConfirmedAreCounted(t *testing.T) {
	run(t, func(t *testing.T, p *portal) {
		ctx, start := t.Context(), time.Now()
		var user cluster.User
		for _, id := range []string{"ann", "bob"} {
			user.ID = id
			p.write(func(tx *store.Tx) error {
				return errors.Join(tx.SaveUser(ctx, user), tx.StartRenewals(ctx, id, "sealed"))
			})
		}
		p.want(health.DependencyStatus{Name: "Group refresh", Summary: "Users whose groups are kept up to date: 2."})
		time.Sleep(time.Minute)
		p.write(func(tx *store.Tx) error {
			return tx.RotateRefreshToken(ctx, store.MembershipRenewal{User: user, Sealed: "sealed"}, "sealed", "timeout")
		})
		p.want(health.DependencyStatus{Name: "Group refresh", Summary: "Users who could not be confirmed: 1 of 2.", Cause: "timeout", Since: start})
	})
}
