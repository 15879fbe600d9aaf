package e2e

import (
	"bufio"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"slipway.dev/slipway/internal/app"
	"slipway.dev/slipway/internal/e2e/rig"
	"slipway.dev/slipway/internal/store"
)

// replica starts another portal on the site's config and database, at an address of its own.
func (s *site) replica() *site {
	s.t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(s.t, err)
	other := *s
	other.address = listener.Addr().String()
	other.serve(listener)
	return &other
}

func (u user) messages(name, entryType string) string {
	u.t.Helper()
	var messages []string
	for _, entry := range u.timeline(name, entryType) {
		messages = append(messages, entry.Message)
	}
	return strings.Join(messages, " ")
}

func TestOnPostgreSQL(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]func(*testing.T){
		"quota":      TestFiftyRequestsAtOnceAgainstAQuotaOfThreeGiveThreeClusters,
		"pool":       TestOrgsThatRaceForOnePoolEmptyItWithNoOverlap,
		"inbox":      TestEachPersonGetsTheirOwnNotifications,
		"fleet":      TestTheFleetIsSearchedFilteredAndPaged,
		"audit":      TestTheAuditLogIsSearchedAndExportedSafely,
		"usual time": TestATemplatesUsualTimeIsLearnt,
		"expiry":     TestAClusterIsWarnedExtendedAndThenDeletedBySlipway,
	} {
		t.Run(name, func(t *testing.T) {
			useEngine(t, "postgres")
			test(t)
		})
	}
}

func TestTwoReplicasServeAsOneAndHandOverTheHub(t *testing.T) {
	t.Parallel()
	first := startSite(t, bareHub(t), onDatabase(t, sharedPostgres(t).Database(t))...)
	second := first.replica()
	r := first.as("dev").submit(starter("shared", "hub", ""))
	second.as("admin").deliver(r)
	second.as("dev").send(http.MethodGet, "/orgs/acme/new/capi-starter", "").expect(http.StatusOK)

	// The first replica records the hub, so only a notification can wake a stream on the second.
	first.setAvailable("shared", "False", "1")
	first.as("dev").awaitEntries("shared", "Available", 1)
	for _, reader := range []*site{first, second} {
		entries := reader.as("dev").timeline("shared", "")
		last := entries[len(entries)-1].ID
		stream := reader.as("dev").open(http.MethodGet, reader.as("dev").api("/clusters/shared/events"), "", "Last-Event-ID", fmt.Sprint(last))
		writer := map[*site]*site{first: second, second: first}[reader]
		writer.as("admin").post("/requests/"+r.ID+"/comments", fields{"comment": "to " + reader.address}).expect(http.StatusNoContent)
		awaitEventBeforeHeartbeat(t, stream, "to "+reader.address)
	}
	first.setAvailable("shared", "True", "2")
	first.setAvailable("shared", "False", "3")
	second.as("dev").awaitEntries("shared", "Available", 3)

	first.stop()
	dev := second.as("dev")
	first.setAvailable("shared", "True", "4")
	dev.awaitPhase("shared", "Ready")
	equal(t, "the changes", dev.messages("shared", "Available"), "1 2 3 4")
	if gaps := dev.gaps("shared"); len(gaps) != 1 || !strings.Contains(gaps[0].Cause, "taking over") {
		t.Errorf("the gaps are %+v", gaps)
	}
	equal(t, "deliveries", len(dev.timeline("shared", "Delivered")), 1)
}

// awaitEventBeforeHeartbeat fails if a stream gives the text only once it has polled.
func awaitEventBeforeHeartbeat(t *testing.T, stream *http.Response, text string) {
	t.Helper()
	defer stream.Body.Close()
	defer time.AfterFunc(14*time.Second, func() { stream.Body.Close() }).Stop()
	for lines := bufio.NewScanner(stream.Body); lines.Scan(); {
		if strings.Contains(lines.Text(), text) {
			return
		}
	}
	t.Errorf("the stream was not woken for %q", text)
}

func TestARecorderThatWasDeposedWritesNothingUntilItHasListedAgain(t *testing.T) {
	t.Parallel()
	s := startSite(t, bareHub(t), onDatabase(t, sharedPostgres(t).Database(t))...)
	dev := s.as("dev")
	s.as("admin").deliver(dev.submit(starter("fenced", "hub", "")))
	s.setAvailable("fenced", "False", "1")
	dev.awaitEntries("fenced", "Available", 1)

	_, err := s.database().Exec(`UPDATE recorders SET term = 'another', lapses_at = lapses_at + 3600000`)
	must(t, err)
	s.setAvailable("fenced", "True", "2")
	s.setAvailable("fenced", "False", "3")
	eventually(t, "no word of it in the log", func() bool {
		log, _ := os.ReadFile(s.logFile())
		return strings.Contains(string(log), "no longer records")
	})
	equal(t, "the changes while deposed", dev.messages("fenced", "Available"), "1")

	// The other recorder has died, so its term lapses.
	_, err = s.database().Exec(`UPDATE recorders SET lapses_at = 0`)
	must(t, err)
	dev.awaitEntries("fenced", "Available", 2)
	equal(t, "the changes", dev.messages("fenced", "Available"), "1 3")
}

func TestARecorderThatLosesTheHubMakesWayEvenWhileWorkComesIn(t *testing.T) {
	t.Parallel()
	link := proxyTo(t, bareHub(t))
	s := startSite(t, bareHub(t), append(onDatabase(t, sharedPostgres(t).Database(t)), "KUBECONFIG", link.kubeconfig)...)
	dev := s.as("dev")
	s.as("admin").deliver(dev.submit(starter("unseen", "hub", "")))
	rival, err := app.OpenStore(t.Context(), s.app.Config(), slog.New(slog.DiscardHandler))
	must(t, err)
	defer rival.Close()

	link.setDown(true)
	var term *store.LeaderEpoch
	for i := 0; term == nil; i++ {
		time.Sleep(time.Second)
		if i == 30 {
			t.Fatal("the recorder keeps its term")
		}
		s.as("admin").deliver(dev.submit(starter(fmt.Sprint("meanwhile-", i), "git", "")))
		term, err = rival.Elect(t.Context(), "hub", nil)
		must(t, err)
	}

	must(t, term.Resign(t.Context()))
	link.setDown(false)
	s.setAvailable("unseen", "True", "")
	dev.awaitPhase("unseen", "Ready")
}

func TestAReplicaStartsFromTheHubsPresent(t *testing.T) {
	t.Parallel()
	link := proxyTo(t, bareHub(t))
	startSite(t, bareHub(t), append(onDatabase(t, sharedPostgres(t).Database(t)), "KUBECONFIG", link.kubeconfig)...)
	equal(t, "lists that a lagging API server could answer", link.staleLists.Load(), 0)
}

func TestReplicasUseEachRefreshTokenOnce(t *testing.T) {
	t.Parallel()
	p := newProvider(t)
	first := startSite(t, bareHub(t), append(onDatabase(t, sharedPostgres(t).Database(t)), noProvider, p.config())...)
	second := first.replica()
	ann := p.signIn(first, developer("ann"))
	ann.user = second.as("visitor")
	// While the provider is slow, both replicas find the renewal due. It refuses a token that has been spent.
	p.change(func() {
		p.people["ann"]["groups"] = []string{"acme-admins"}
		time.Sleep(3 * time.Second)
	})
	var actions string
	eventually(t, &actions, func() bool {
		must(t, first.database().QueryRow(`SELECT string_agg(action, ' ' ORDER BY id) FROM audit WHERE action <> 'TokenCreated'`).Scan(&actions))
		return actions != "SignedIn"
	})
	equal(t, "audited", actions, "SignedIn GroupsChanged")
	ann.visit("/clusters").expect(http.StatusOK)
	for _, s := range []*site{first, second} {
		s.stop()
		if log, _ := os.ReadFile(s.logFile()); strings.Contains(string(log), "not renewed") {
			t.Errorf("a spent token was used:\n%s", log)
		}
	}
}

func TestADatabaseOutageAnswers503AndHeals(t *testing.T) {
	t.Parallel()
	server := rig.StartPostgres(t)
	url := server.Database(t)
	s := startSite(t, bareHub(t), onDatabase(t, url)...)
	dev := s.as("dev")
	s.as("admin").deliver(dev.submit(starter("patient", "hub", "")))

	server.Stop()
	dev.get("/clusters").expect(http.StatusServiceUnavailable, "cannot reach its database")
	dev.send(http.MethodGet, "/clusters", "").expect(http.StatusServiceUnavailable, "cannot reach its database")
	dev.send(http.MethodGet, "/readyz", "").expect(http.StatusServiceUnavailable)
	dev.send(http.MethodGet, "/healthz", "").expect(http.StatusOK)
	s.setAvailable("patient", "False", "1")
	s.setAvailable("patient", "True", "2")

	server.Start(t)
	dev.awaitStatus("/clusters", http.StatusOK)
	dev.awaitPhase("patient", "Ready")
	equal(t, "the changes during the outage", dev.messages("patient", "Available"), "1 2")
	s.as("admin").deliver(dev.submit(starter("later", "hub", "")))
	log, err := os.ReadFile(s.logFile())
	must(t, err)
	if password, _, _ := strings.Cut(strings.Split(url, ":")[2], "@"); strings.Contains(string(log), password) {
		t.Errorf("the log has the password:\n%s", log)
	}
}
