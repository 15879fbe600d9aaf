package auth_test

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"

	"slipway.dev/slipway/internal/auth"
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/demo/issuer"
)

// demo serves the demo's issuer. It answers 503 until it is started.
type demo struct {
	options auth.Options
	handler atomic.Pointer[http.Handler]
}

func newDemo(t *testing.T) *demo {
	d := &demo{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if handler := d.handler.Load(); handler != nil {
			(*handler).ServeHTTP(w, r)
			return
		}
		w.WriteHeader(http.StatusServiceUnavailable)
	}))
	t.Cleanup(server.Close)
	d.options = auth.Options{Issuer: server.URL + "/demo/issuer", ClientID: "slipway", ClientSecret: "s3cret +/%", RedirectURL: server.URL + "/callback"}
	return d
}

// start gives the issuer a new signing key each time.
func (d *demo) start(t *testing.T) *demo {
	t.Helper()
	handler, err := issuer.New(issuer.Options{
		URL: d.options.Issuer, ClientID: d.options.ClientID, ClientSecret: d.options.ClientSecret, RedirectURL: d.options.RedirectURL,
		Accounts: []issuer.Account{{Name: "acme-dev", Groups: []string{"acme"}}, {Name: "outsider"}},
	})
	if err != nil {
		t.Fatal(err)
	}
	d.handler.Store(&handler)
	return d
}

// pick does the browser's part of a sign-in.
func pick(t *testing.T, provider *auth.Provider, account string) (auth.SignInAttempt, string) {
	t.Helper()
	page, attempt, err := provider.Begin(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	browser := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	reply, err := browser.PostForm(page, url.Values{"account": {account}})
	if err != nil {
		t.Fatal(err)
	}
	defer reply.Body.Close()
	callback, err := reply.Location()
	if err != nil || callback.Query().Get("state") != attempt.State {
		t.Fatalf("the callback %v lacks state %s: %v", callback, attempt.State, err)
	}
	return attempt, callback.Query().Get("code")
}

func wantRefusal(t *testing.T, err error, code cluster.ErrorCode, words string) {
	t.Helper()
	if cluster.CodeOf(err) != code || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want a refusal (%s) with %q", err, code, words)
	}
}

func TestSigningInGivesTheAccountAndItsGroups(t *testing.T) {
	d := newDemo(t).start(t)
	provider := auth.NewProvider(d.options)
	for account, groups := range map[string][]string{"acme-dev": {"acme"}, "outsider": nil} {
		attempt, code := pick(t, provider, account)
		got, _, err := provider.Finish(t.Context(), attempt, code)
		want := cluster.User{Person: cluster.Person{ID: auth.UserID(d.options.Issuer, account), Name: account}, Groups: groups}
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %v, want %+v", got, err, want)
		}
		_, _, err = provider.Finish(t.Context(), attempt, code)
		wantRefusal(t, err, cluster.Unauthenticated, "already used")
	}
}

func TestACodeFromAnotherAttemptIsRefused(t *testing.T) {
	provider := auth.NewProvider(newDemo(t).start(t).options)
	mine, _ := pick(t, provider, "acme-dev")
	_, theirs := pick(t, provider, "outsider")
	_, _, err := provider.Finish(t.Context(), mine, theirs)
	wantRefusal(t, err, cluster.Unauthenticated, "Sign in again")
}

func TestAWrongClientSecretIsNamedAsTheCause(t *testing.T) {
	options := newDemo(t).start(t).options
	options.ClientSecret = "wrong"
	provider := auth.NewProvider(options)
	attempt, code := pick(t, provider, "acme-dev")
	_, _, err := provider.Finish(t.Context(), attempt, code)
	wantRefusal(t, err, cluster.Unauthenticated, "client ID and secret")
}

func TestSignInOutlivesAnOutageAndARotatedKey(t *testing.T) {
	d := newDemo(t)
	provider := auth.NewProvider(d.options)
	if _, _, err := provider.Begin(t.Context()); err == nil {
		t.Fatal("sign-in began while the provider was down")
	}
	for range 2 {
		d.start(t)
		attempt, code := pick(t, provider, "acme-dev")
		if _, _, err := provider.Finish(t.Context(), attempt, code); err != nil {
			t.Fatal(err)
		}
	}
}
