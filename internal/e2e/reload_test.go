package e2e

import (
	"bufio"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/web/api"
)

func (s *site) changedConfig(changes ...string) []byte {
	text, err := os.ReadFile(s.configFile())
	must(s.t, err)
	return []byte(strings.NewReplacer(changes...).Replace(string(text)))
}

// reloading waits for the reload that a step leads to.
func (s *site) reloading(step func() error) {
	s.t.Helper()
	before := s.app.Config()
	must(s.t, step())
	eventually(s.t, "the old config", func() bool { return s.app.Config() != before })
}

// reconfigure changes the config file by pairs of old and new text, and waits until that is in force.
func (s *site) reconfigure(changes ...string) {
	s.t.Helper()
	changed := s.changedConfig(changes...)
	s.grant(changed)
	s.reloading(func() error { return os.WriteFile(s.configFile(), changed, 0o600) })
}

// faults returns the admin page's causes by name. A hub goes before a target of the same name.
func (s *site) faults() map[string]string {
	s.t.Helper()
	h, causes := decode[api.Health](s.as("platform").send(http.MethodGet, apitypes.Prefix+"/health", "").expect(http.StatusOK)), map[string]string{}
	for _, check := range slices.Concat(h.Config, h.Database, h.SignIn, h.Hubs, h.Targets, h.Queues, h.Templates) {
		if check.Cause != "" && causes[check.Name] == "" {
			causes[check.Name] = check.Cause
		}
	}
	return causes
}

func (s *site) awaitFault(name, cause string) {
	s.t.Helper()
	var faults map[string]string
	eventually(s.t, &faults, func() bool { faults = s.faults(); return strings.Contains(faults[name], cause) })
}

func TestAReloadKeepsSessionsRequestsUnderWayAndTimelines(t *testing.T) {
	t.Parallel()
	p, link := newProvider(t), proxyTo(t, bareHub(t))
	s := startSite(t, bareHub(t), noProvider, p.config(), "KUBECONFIG", link.kubeconfig)
	browser, dev := p.signIn(s, developer("u1")), s.as("dev")
	s.as("admin").deliver(dev.submit(starter("steady", "hub", "")))
	viewing := s.as("viewer").open(http.MethodGet, "/live", "")

	// The server says Continue once the handler is reading the body, which it gets only after the reload.
	body := `{"kind":"create","cluster":"slow","template":"capi-starter","target":"git"}`
	connection, err := net.Dial("tcp", s.address)
	must(t, err)
	defer connection.Close()
	fmt.Fprintf(connection, "POST %s HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\nContent-Type: application/json\r\nContent-Length: %d\r\nExpect: 100-continue\r\n\r\n",
		dev.api("/requests"), s.address, dev.token, len(body))
	replies := bufio.NewReader(connection)
	nextStatus := func() int {
		reply, err := http.ReadResponse(replies, nil)
		must(t, err)
		defer reply.Body.Close()
		return reply.StatusCode
	}
	equal(t, "the first reply", nextStatus(), http.StatusContinue)

	// The reload comes while a delivery is at the hub's door.
	arrived, reloaded := make(chan struct{}), make(chan struct{})
	link.atWrite.Store(new(func(pass func(http.ResponseWriter), w http.ResponseWriter) {
		close(arrived)
		<-reloaded
		pass(w)
	}))
	r := dev.submit(starter("midway", "hub", ""))
	s.as("admin").approve(r).expect(http.StatusOK)
	<-arrived
	s.reconfigure("viewer: [acme-viewers], ", "")
	close(reloaded)

	fmt.Fprint(connection, body)
	equal(t, "the request under way", nextStatus(), http.StatusCreated)
	awaitEnd(t, viewing)
	s.as("viewer").get("/clusters").expect(http.StatusNotFound)
	browser.visit("/clusters").expect(http.StatusOK, "steady")
	dev.awaitState(r, "delivered")
	equal(t, "revision", dev.cluster("midway").Revision, 1)
	s.setAvailable("steady", "True", "")
	dev.awaitPhase("steady", "Ready")
	equal(t, "gaps in the timeline", len(dev.gaps("steady")), 0)

	// A hub that is reached another way gets a new observer.
	s.reconfigure(link.kubeconfig, s.hub.Account(t).Kubeconfig)
	link.setDown(true)
	s.setAvailable("steady", "False", "seen directly")
	equal(t, "message", dev.awaitEntries("steady", "Available", 2)[1].Message, "seen directly")
}

func TestABadConfigLeavesTheOldOneInForceAndSaysWhy(t *testing.T) {
	t.Parallel()
	useEngine(t, "sqlite") // It relies on the SQLite file.
	s := startSite(t, bareHub(t))
	must(t, os.WriteFile(s.configFile(), s.changedConfig("acme-devs", "others", "approvals: 1", "aprovals: 1"), 0o600))
	s.awaitFault("Reload", "orgs[0].aprovals: unknown key")
	s.as("dev").get("/clusters").expect(http.StatusOK)

	s.reconfigure("aprovals", "approvals", "listen: "+s.address, "listen: 127.0.0.1:0\ndatabase: {path: other.db}")
	s.awaitFault("Restart", "listen, database")
	equal(t, "the cause after a good file", s.faults()["Reload"], "")
	s.as("dev").get("/clusters").expect(http.StatusNotFound)
}

func TestAConfigMapsSwapAndASignalEachReload(t *testing.T) {
	t.Parallel()
	s := startSite(t, bareHub(t))
	at := func(name string) string { return filepath.Join(s.dir, name) }
	relink := func(name, to string) error {
		must(t, os.Symlink(to, at("..tmp")))
		return os.Rename(at("..tmp"), at(name))
	}
	for folder, text := range map[string][]byte{"..1": s.changedConfig(), "..2": s.changedConfig("acme-devs", "others", "hubs:", "templates: [extra]\nhubs:")} {
		must(t, os.Mkdir(at(folder), 0o700))
		must(t, os.WriteFile(at(folder+"/slipway.yaml"), text, 0o600))
	}
	must(t, os.Mkdir(at("extra"), 0o700))
	must(t, relink("..data", "..1"))
	must(t, relink("slipway.yaml", "..data/slipway.yaml"))
	s.reloading(func() error { return relink("..data", "..2") })
	s.as("dev").get("/clusters").expect(http.StatusNotFound)

	must(t, os.Mkdir(at("extra/half-made"), 0o700))
	s.app.ReloadOn(syscall.SIGHUP)
	self, err := os.FindProcess(os.Getpid())
	must(t, err)
	s.reloading(func() error { return self.Signal(syscall.SIGHUP) })
	s.awaitFault("half-made", "template.yaml")
}
