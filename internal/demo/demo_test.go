package demo_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"slipway.dev/slipway/internal/app"
	"slipway.dev/slipway/internal/demo"
	"slipway.dev/slipway/internal/demo/demotest"
)

// user calls a demo with a token, or with the cookies of a sign-in.
type user struct {
	*testing.T
	url, token string
	client     *http.Client
}

func withToken(t *testing.T, d demotest.Demo, account string) user {
	return user{t, d.URL, d.Token(t, account), http.DefaultClient}
}

func signIn(t *testing.T, d demotest.Demo, account string) user {
	t.Helper()
	jar, _ := cookiejar.New(nil)
	client := &http.Client{Jar: jar}
	picker, err := client.Get(d.URL + "/auth/login")
	if err != nil {
		t.Fatal(err)
	}
	defer picker.Body.Close()
	home, err := client.PostForm(picker.Request.URL.String(), url.Values{"account": {account}})
	if err != nil {
		t.Fatal(err)
	}
	defer home.Body.Close()
	return user{t, d.URL, "", client}
}

func (u user) call(method, path, body string, wantStatus int) string {
	u.Helper()
	request, err := http.NewRequestWithContext(u.Context(), method, u.url+path, strings.NewReader(body))
	if err != nil {
		u.Fatal(err)
	}
	request.Header.Set("Content-Type", "application/json")
	if u.token != "" {
		request.Header.Set("Authorization", "Bearer "+u.token)
	}
	response, err := u.client.Do(request)
	if err != nil {
		u.Fatal(err)
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != wantStatus {
		u.Fatalf("%s %s gave %s, want %d: %s %v", method, path, response.Status, wantStatus, reply, err)
	}
	return string(reply)
}

func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func (u user) phases(org string) map[string]string {
	u.Helper()
	phases := map[string]string{}
	list := u.call(http.MethodGet, "/api/v1/orgs/"+org+"/clusters", "", http.StatusOK)
	for _, item := range decode[struct {
		Items []struct{ Name, Phase string }
	}](u.T, list).Items {
		phases[item.Name] = item.Phase
	}
	return phases
}

type request struct{ org, ID, Digest string }

func (u user) submit(org, body string) request {
	u.Helper()
	made := decode[request](u.T, u.call(http.MethodPost, "/api/v1/orgs/"+org+"/requests", body, http.StatusCreated))
	made.org = org
	return made
}

func (u user) approve(r request, wantStatus int) string {
	u.Helper()
	return u.call(http.MethodPost, "/api/v1/orgs/"+r.org+"/requests/"+r.ID+"/approve", fmt.Sprintf(`{"digest":%q}`, r.Digest), wantStatus)
}

func (u user) await(org, name, phase string) {
	u.Helper()
	var last string
	err := wait.PollUntilContextTimeout(u.Context(), 50*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) {
		last = decode[struct{ Phase string }](u.T, u.call(http.MethodGet, "/api/v1/orgs/"+org+"/clusters/"+name, "", http.StatusOK)).Phase
		return last == phase, nil
	})
	if err != nil {
		u.Fatalf("%s is %s, want %s", name, last, phase)
	}
}

// run is for a start that has to be refused. It has no hub's programs, and could not download any.
func run(t *testing.T, options demo.Options) error {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	options.Assets, options.Log, options.Ready = t.TempDir(), slog.New(slog.DiscardHandler), func(demo.Running) { cancel() }
	return demo.Run(ctx, options)
}

func TestTheDemoStartsFurnishedAndKeepsItsState(t *testing.T) {
	d := demotest.Start(t, demo.Options{})
	user{t, d.URL, "", http.DefaultClient}.call(http.MethodGet, "/readyz", "", http.StatusOK)
	samples := map[string]string{"storefront": "Ready", "payments-staging": "Ready", "analytics": "Provisioning", "load-test": "Failed", "search-preview": "Requested", "warehouse": "Ready"}
	if got := withToken(t, d, "acme-dev").phases("acme"); !maps.Equal(got, samples) {
		t.Errorf("acme starts with %v, want %v", got, samples)
	}
	dev, admin := withToken(t, d, "globex-dev"), withToken(t, d, "globex-admin")
	if got := dev.phases("globex"); len(got) > 0 {
		t.Errorf("globex starts with %v", got)
	}
	if _, err := app.LoadConfig(d.Data.Config()); err != nil {
		t.Errorf("serve would refuse the config: %v", err)
	}
	for _, file := range []string{d.Data.Kubeconfig(), d.Data.Token("outsider")} {
		if info, err := os.Stat(file); err != nil || info.Mode().Perm() != 0o600 {
			t.Errorf("%s: %v, %v", file, info, err)
		}
	}
	dev.submit("globex", `{"kind":"create","cluster":"edge","template":"demo.fleet-classes.edge-site","target":"git","values":"version: v1.34.1"}`)
	dev.await("globex", "edge", "Ready")

	d.Stop()
	d = demotest.Start(t, demo.Options{Data: string(d.Data)})
	dev.url, admin.url = d.URL, d.URL
	if got := withToken(t, d, "acme-dev").phases("acme"); !maps.Equal(got, samples) {
		t.Errorf("after a restart acme has %v, want %v", got, samples)
	}
	admin.approve(dev.submit("globex", `{"kind":"delete","cluster":"edge","baseRevision":1}`), http.StatusOK)
	dev.await("globex", "edge", "Deleted")
}

func TestWithoutTheHubsProgramsTheDemoSaysSoAndOffersGit(t *testing.T) {
	d := demotest.Start(t, demo.Options{Assets: t.TempDir(), Log: slog.New(slog.DiscardHandler)})
	dev := withToken(t, d, "acme-dev")
	if page := dev.call(http.MethodGet, "/clusters", "", http.StatusOK); d.NoHub == nil || !strings.Contains(page, "KUBEBUILDER_ASSETS") {
		t.Errorf("the reason is %v, and the page is %s", d.NoHub, page)
	}
	dev.call(http.MethodPost, "/api/v1/orgs/acme/requests", `{"kind":"create","cluster":"c1","template":"capi-starter","target":"hub"}`, http.StatusUnprocessableEntity)
	dev.submit("acme", `{"kind":"create","cluster":"c1","template":"capi-starter","target":"git"}`)
}

func TestAnAccountIsTheSamePersonOnAnotherPort(t *testing.T) {
	options := demo.Options{Data: t.TempDir(), Assets: t.TempDir(), Log: slog.New(slog.DiscardHandler)}
	d := demotest.Start(t, options)
	own := signIn(t, d, "acme-admin").submit("acme", `{"kind":"create","cluster":"c1","template":"capi-starter","target":"git"}`)
	d.Stop()

	d = demotest.Start(t, options)
	signIn(t, d, "acme-admin").approve(own, http.StatusForbidden)
	withToken(t, d, "acme-admin").approve(own, http.StatusForbidden)
	signIn(t, d, "acme-admin2").approve(own, http.StatusOK)
}

func TestAFirstStartThatWasCutShortMakesNoSampleTwice(t *testing.T) {
	options := demo.Options{Data: t.TempDir(), Assets: t.TempDir(), Log: slog.New(slog.DiscardHandler)}
	demotest.Start(t, options).Stop()
	if err := os.Remove(filepath.Join(options.Data, "furnished")); err != nil {
		t.Fatal(err)
	}
	if got := withToken(t, demotest.Start(t, options), "acme-dev").phases("acme"); len(got) != 2 || got["search-preview"] != "Requested" {
		t.Errorf("acme has %v", got)
	}
}

func TestAStartThatWouldDoHarmIsRefused(t *testing.T) {
	running := demotest.Start(t, demo.Options{Assets: t.TempDir(), Log: slog.New(slog.DiscardHandler)})
	link, foreign := filepath.Join(t.TempDir(), "link"), t.TempDir()
	if err := os.Symlink(string(running.Data), link); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(foreign, "slipway.yaml"), []byte("url: https://slipway.example.com\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	const free = "127.0.0.1:0"
	for _, c := range []struct {
		options demo.Options
		want    string
	}{
		{demo.Options{Listen: free, Data: link}, "another demo is using"},
		{demo.Options{Listen: free, Data: foreign}, "was not made by the demo"},
		{demo.Options{Listen: strings.TrimPrefix(running.URL, "http://"), Data: t.TempDir()}, "choose another address"},
		{demo.Options{Listen: free, Data: t.TempDir(), Templates: []string{filepath.Join(foreign, "missing")}}, "--templates"},
		// These have no data folder, so not even a broken guard would get as far as listening.
		{demo.Options{Listen: ":0"}, "not on loopback"},
		{demo.Options{Listen: "0.0.0.0:0"}, "not on loopback"},
		{demo.Options{Listen: "8080"}, "not HOST:PORT"},
	} {
		if err := run(t, c.options); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v gives %v, want %q", c.options, err, c.want)
		}
	}
}
