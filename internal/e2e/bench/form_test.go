package bench

import (
	"bufio"
	"encoding/json"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"slipway.dev/slipway/internal/demo"
	"slipway.dev/slipway/internal/demo/demotest"
	"slipway.dev/slipway/internal/e2e/browser"
	"slipway.dev/slipway/internal/e2e/need"
)

const chart = "giantswarm-cluster-aws"

type pageFigures struct {
	UsableMs, JsBytes, KeyP95Ms float64
	PageErrors                  json.RawMessage
}

// BenchmarkForm loads the cluster-aws form in Slipway and in Backstage's form engine, and types in the same field of each.
func BenchmarkForm(b *testing.B) {
	template, peers := need.Corpus(b, "templates", chart), installPeers(b)
	d := demotest.Start(b, demo.Options{Templates: []string{template}, StageTime: time.Second})
	client, page := signIn(b, d.URL), d.URL+"/orgs/acme/new/"+chart
	site, _ := url.Parse(d.URL)
	const field = `[name="values:global.metadata.description"]`

	ours := measure(b, peers, page, "--field", field, "--cookie", client.Jar.Cookies(site)[0].String())
	roundTrip := validationRoundTrip(b, client, d.URL, page, field)
	d.Stop()
	theirs := measure(b, peers, servePeer(b, peers, template), "--field", "#root_global_metadata_description")

	b.Logf("until usable:   %6.0f ms beside %6.0f ms: %.1f times sooner", ours.UsableMs, theirs.UsableMs, theirs.UsableMs/ours.UsableMs)
	b.Logf("JavaScript:     %6.0f B  beside %6.0f B:  %.1f times less", ours.JsBytes, theirs.JsBytes, theirs.JsBytes/ours.JsBytes)
	b.Logf("keystroke p95:  %6.1f ms beside %6.1f ms: %.1f times quicker", ours.KeyP95Ms, theirs.KeyP95Ms, theirs.KeyP95Ms/ours.KeyP95Ms)
	b.Logf("validation:     median %v, p95 %v", percentile(roundTrip, 50), percentile(roundTrip, 95))
	b.Logf("errors in page: %s beside %s", ours.PageErrors, theirs.PageErrors)
}

func installPeers(b *testing.B) string {
	scratch := b.TempDir()
	must(b, os.CopyFS(scratch, os.DirFS(need.Corpus(b, "..", "peers"))))
	run(b, scratch, need.Program(b, "npm"), "install", "--no-audit", "--no-fund")
	return scratch
}

func servePeer(b *testing.B, peers, template string) string {
	server := exec.CommandContext(b.Context(), "node", "rjsf.mjs", filepath.Join(template, "values.schema.json"), filepath.Join(template, "values.yaml"))
	server.Dir = peers
	output, err := server.StdoutPipe()
	must(b, err)
	must(b, server.Start())
	b.Cleanup(func() { _ = server.Wait() })
	address, err := bufio.NewReader(output).ReadString('\n')
	must(b, err)
	return strings.TrimSpace(address)
}

func measure(b *testing.B, peers string, args ...string) (figures pageFigures) {
	must(b, json.Unmarshal(run(b, peers, "node", append([]string{"measure.mjs"}, args...)...), &figures))
	return figures
}

func signIn(b *testing.B, site string) *http.Client {
	jar, _ := cookiejar.New(nil)
	client := &http.Client{Jar: jar}
	picker, err := client.Get(site + "/auth/login")
	must(b, err)
	picker.Body.Close()
	home, err := client.PostForm(picker.Request.URL.String(), url.Values{"account": {"acme-dev"}})
	must(b, err)
	home.Body.Close()
	return client
}

// validationRoundTrip repeats the post that the page's script makes, each time with another character typed.
func validationRoundTrip(b *testing.B, client *http.Client, site, page, field string) (times []time.Duration) {
	tab := browser.Open(b)
	tab.Visit(site)
	tab.ClickThrough("a", "Sign in")
	tab.ClickThrough(`button[value="acme-dev"]`, "")
	tab.Visit(page)
	name := tab.Await(browser.Find(field, "") + "?.name")
	form, err := url.ParseQuery(tab.Eval(`new URLSearchParams([...new FormData(document.getElementById("editor"))].filter(([, v]) => typeof v === "string"))`))
	must(b, err)
	tab.Visit("about:blank")
	for i := range 200 {
		typed := "cluster " + strings.Repeat("x", i)
		form.Set(name, typed)
		request, err := http.NewRequest(http.MethodPost, page, strings.NewReader(form.Encode()))
		must(b, err)
		request.Header = http.Header{"Content-Type": {"application/x-www-form-urlencoded"}, "Slipway-Live": {"1"}}
		start := time.Now()
		reply, err := client.Do(request)
		must(b, err)
		body, err := io.ReadAll(reply.Body)
		times = append(times, time.Since(start))
		reply.Body.Close()
		must(b, err)
		if !strings.Contains(string(body), strings.TrimSpace(typed)) {
			b.Fatalf("the reply (%s) lacks what was typed", reply.Status)
		}
	}
	return times
}

func percentile(times []time.Duration, p int) time.Duration {
	return slices.Sorted(slices.Values(times))[(len(times)-1)*p/100].Round(100 * time.Microsecond)
}

func run(b *testing.B, dir, program string, args ...string) []byte {
	b.Helper()
	command := exec.Command(program, args...)
	var stderr strings.Builder
	command.Dir, command.Stderr = dir, &stderr
	out, err := command.Output()
	if err != nil {
		b.Fatalf("%s: %v\n%s", command, err, &stderr)
	}
	return out
}

func must(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}
