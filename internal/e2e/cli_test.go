package e2e

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/cli"
	"slipway.dev/slipway/internal/demo/demotest"
	"slipway.dev/slipway/internal/e2e/browser"
	"slipway.dev/slipway/internal/e2e/need"
)

func wholeJobFromATerminal(t *testing.T, d demotest.Demo) {
	binary := install(t)
	dev, admin := newShell(t, binary), user{t, d.URL, d.Token(t, "acme-admin"), "acme"}.shell(binary)
	dev.run("slipway get", cli.Denied, "slipway login")
	login, tab := dev.start("exec slipway login "+d.URL), browser.Open(t)
	code := login.find(`[A-Z2-7]{4}-[A-Z2-7]{4}`)
	tab.Visit(login.find(`http://\S+`))
	tab.ClickThrough(`button[value="acme-dev"]`, "")
	tab.Type("[name=code]", "AAAA-AAAA")
	tab.ClickThrough("button", "Sign in the terminal")
	tab.See(".notice", "No terminal is waiting")
	tab.Screenshot("terminal-code")
	tab.Type("[name=code]", strings.ToLower(code))
	tab.ClickThrough("button", "Sign in the terminal")
	tab.See("h1", "The terminal is signed in")

	const values = "# It's $HOME's `cluster`\ncontrolPlane:\n  replicas: 1 # odd\n"
	tab.Visit(d.URL + "/orgs/acme/new/capi-starter")
	tab.Type("#name", "typed")
	tab.Paste("#values", values)
	tab.Await(`document.querySelector('[name="values:controlPlane.replicas"]').value === "1"`)
	tab.Type(`[name="values:controlPlane.replicas"]`, "3")
	review(tab, "replicas: 3")
	tab.Screenshot("terminal-review")
	digest := tab.Eval(`document.querySelector("[name=digest]").value`)

	login.ends(0, "Signed in to "+d.URL)
	must(t, os.WriteFile(filepath.Join(dev.dir, "values.yaml"), []byte(values), 0o600))
	const create = "slipway create typed --template capi-starter -f values.yaml --set controlPlane.replicas=3"
	dryRun := dev.run(create+" --dry-run", 0)
	equal(t, "the dry run's digest", dryRun.digest(), digest)
	equal(t, "the dry run's manifests", dryRun.stdout.String(), tab.Eval(`document.querySelector("#manifests").textContent`))
	dev.run("slipway get typed", cli.NotFound)

	dev.run(tab.Eval(`document.querySelector("#command").textContent`), 0, digest, "pending")
	dev.run(create, cli.Conflict, "name is taken")
	admin.run("slipway requests --inbox", 0, "create   typed")
	admin.run("slipway approve typed", cli.Misused, "needs --digest")
	admin.run("slipway approve typed --digest "+digest, 0)
	dev.run("slipway watch typed", 0, "Request Approved", "Provisioning", "Ready")
	dev.run("slipway kubeconfig typed", 0, "kind: Config")

	dev.run("slipway diff typed --set controlPlane.replicas=5", 1, "-      replicas: 3", "+      replicas: 5")
	update := dev.start("exec slipway update typed --set controlPlane.replicas=5 --label team=web --wait")
	admin.run("slipway approve typed --digest "+update.digest(), 0)
	update.ends(0, "Updating", "Ready")
	equal(t, "values", dev.run("slipway get typed -o values", 0).String(), strings.Replace(values, ": 1", ": 5", 1))
	equal(t, "a diff of no change", dev.run("slipway get typed -o values | slipway diff typed -f -", 0).stdout.String(), "")

	dev.run("slipway update typed --set controlPlane.replicas=5 --wait", 0, "is unchanged")

	admin.run("slipway approve typed --wait --digest "+dev.run("slipway delete typed", 0, "Destructive").digest(), 0, "Deleted")
	equal(t, "deleted", dev.run("slipway get --phase deleted -o name", 0).String(), "typed\n")

	dev.run("cp -R . ../copy && slipway logout", 0, "Signed out")
	dev.run("slipway get", cli.Denied, "not signed in")
	dev.run("HOME=$PWD/../copy slipway get", cli.Denied, "does not accept the token")
}

func TestTheCommandLine(t *testing.T) {
	t.Parallel()
	binary := install(t)

	t.Run("a preview's command makes the same request", func(t *testing.T) {
		s := startSite(t, bareHub(t))
		dev := s.as("dev")
		prompt := dev.shell(binary)
		submit := func(path string, body fields) apitypes.RequestDetail {
			preview := decode[apitypes.Preview](dev.post(path+"/preview", body).expect(http.StatusOK))
			prompt.run(preview.Command, 0, preview.Digest)
			r := dev.request(dev.cluster(preview.Cluster).LastRequest)
			equal(t, "values of "+preview.Command, r.Values, preview.Values)
			return r
		}
		const reason = "it's \"$(touch made)\" `touch made`; a \\ and\n* two lines!"
		body := starter("quoted", "git", "# EOF $x 'a' \\\n#\tEOF_\nversion: v1.33.5")
		body["reason"], body["labels"], body["lifetime"] = reason, fields{"example.com/team": "web", "empty": ""}, "7d"
		r := submit("/requests", body)
		equal(t, "reason", r.Reason, reason)
		r = submit("/requests/"+r.ID+"/edit", fields{"cluster": "renamed", "labels": fields{"team": "web"}, "values": ""})
		s.as("admin").deliver(r.Request)
		s.as("admin").deliver(submit("/requests", fields{"kind": "update", "cluster": "renamed", "labels": fields{}, "values": "# $(touch made) \\\n# EOF\n" + workers(3) + "\n"}).Request)
		s.as("admin").deliver(submit("/requests", fields{"kind": "update", "cluster": "renamed"}).Request)
		submit("/requests", fields{"kind": "delete", "cluster": "renamed", "reason": "--help"})
		prompt.run("test ! -e made", 0)
	})

	t.Run("a watch outlasts the portal and leaves the request alone", func(t *testing.T) {
		s := startSite(t, bareHub(t))
		dev, admin := s.as("dev").shell(binary), s.as("admin").shell(binary)
		waiting := dev.start("exec slipway create slow --template capi-starter --wait")
		waiting.find("Request Submitted")
		must(t, waiting.process.Process.Signal(os.Interrupt))
		resume := waiting.ends(cli.Interrupted).find(`slipway watch .*`)
		dev.run(resume+" --timeout 300ms", cli.TimedOut)

		r := s.as("dev").request(s.as("dev").cluster("slow").LastRequest)
		equal(t, "state", r.State, "pending")
		watch := dev.start("exec " + resume)
		s.as("admin").post("/requests/"+r.ID+"/comments", fields{"comment": "Why\x1b[2J so big?"})
		watch.find(`Why\\u001b\[2J so big`)
		s.stop()
		watch.find("connection is lost")
		s.restart()
		s.as("admin").post("/requests/"+r.ID+"/comments", fields{"comment": "Still there?"})
		watch.find("Still there")
		admin.run("slipway reject slow --reason 'Too big'", 0)
		seen := watch.ends(cli.EndedBadly, "rejected: Too big").String()
		equal(t, "entries seen twice in "+seen, strings.Count(seen, "so big") > 1 || strings.Contains(seen, "Submitted"), false)
		equal(t, "escapes printed", strings.Contains(seen+admin.run("slipway requests "+r.ID, 0, "so big").String(), "\x1b"), false)
	})

	t.Run("a lost reply does not lose or repeat a request", func(t *testing.T) {
		dev := startSite(t, bareHub(t)).as("dev")
		portal, err := url.Parse(dev.url)
		must(t, err)
		var lost atomic.Bool
		proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodPost && !lost.Swap(true) {
				w.WriteHeader(http.StatusGatewayTimeout)
				w = httptest.NewRecorder()
			}
			httputil.NewSingleHostReverseProxy(portal).ServeHTTP(w, r)
		}))
		defer proxy.Close()
		var r apitypes.Request
		must(t, json.Unmarshal([]byte(dev.shell(binary).run("SLIPWAY_URL="+proxy.URL+" slipway create once --template capi-starter -o json", 0).stdout.String()), &r))
		equal(t, "the request that was printed", r.ID, dev.cluster("once").LastRequest)
	})

	t.Run("an approval is of what was shown", func(t *testing.T) {
		s := startSite(t, bareHub(t))
		dev, admin := s.as("dev").shell(binary), s.as("admin").shell(binary)
		first := dev.run("slipway create shown --template capi-starter", 0).digest()
		// script gives the command a terminal.
		approve := need.Program(t, "script") + " -qec 'slipway approve shown' /dev/null"
		admin.run("echo n | "+approve, cli.Failed, first, "nothing was approved")
		asked := admin.start("mkfifo keys; exec " + approve + " 0<>keys")
		asked.find("Approve exactly this")
		second := dev.run("slipway edit shown --set controlPlane.replicas=3", 0).digest()
		admin.run("echo y > keys", 0)
		asked.ends(cli.Conflict, "stale")
		admin.run("slipway approve shown --digest "+first, cli.Conflict, "stale")
		admin.run("echo y | "+approve, 0, second, "\x1b[32m+      replicas: 3")
	})

	t.Run("mistakes name their place and have their code", func(t *testing.T) {
		s := startSite(t, bareHub(t))
		dev := s.as("dev").shell(binary)
		const input = `printf 'version: v1.33.5\r\ncontrolPlane:\r\n  replicas: many\r\n' > bad.yaml; `
		const flags = " --org acme --template capi-starter -f bad.yaml --set version=2"
		refused := dev.run(input+"slipway create bad"+flags, cli.Failed, "bad.yaml:3: controlPlane.replicas: must be", "--set: version: ")
		equal(t, "standard output", refused.stdout.String(), "")
		offline := dev.run("slipway render --name bad"+flags, cli.Failed).String()
		equal(t, "render's words, "+offline+", come first", strings.HasPrefix(refused.String(), offline), true)
		dev.run("slipway diff bad"+flags, cli.Misused, "bad.yaml:3")
		dev.run("slipway create bad", cli.Misused, `"template" not set`)
		dev.run("slipway create bad --template capi-starter -o values", cli.Misused, "needs --dry-run")
		dev.run(`slipway get "$UNSET"`, cli.Misused)
		dev.run("slipway create bad --template nothing", cli.NotFound, "no such template")
		s.as("viewer").shell(binary).run("slipway create bad --template capi-starter", cli.Denied)
		s.as("platform").shell(binary).run("slipway templates", cli.Misused, "acme, globex")
		dev.run("slipway templates capi-starter -o values", 0, "opens empty")
		dev.run("slipway __complete create x --template capi", 0, "capi-starter\t")
	})
}
