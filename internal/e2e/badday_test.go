package e2e

import (
	"fmt"
	"net"
	"net/http"
	"net/textproto"
	"strings"
	"sync"
	"testing"
	"time"

	"slipway.dev/slipway/internal/cluster"
)

// mailServer accepts all mail, and returns its address and all that it is sent.
func mailServer(t *testing.T) (string, *output) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { listener.Close() })
	received := &output{}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			client := textproto.NewConn(conn)
			_ = client.PrintfLine("220 test")
			for line, err := client.ReadLine(); err == nil && line != "QUIT"; line, err = client.ReadLine() {
				if line == "DATA" {
					_ = client.PrintfLine("354 go on")
					message, _ := client.ReadDotBytes()
					line = string(message)
				}
				fmt.Fprintln(received, line)
				_ = client.PrintfLine("250 ok")
			}
			client.Close()
		}
	}()
	return listener.Addr().String(), received
}

func TestEmailGoesToThoseConcernedAndTeamsGetsACard(t *testing.T) {
	t.Parallel()
	server, mail := mailServer(t)
	var cards output
	teams := newReceiver(t, func(_ *http.Request, body []byte) { _, _ = cards.Write(body) })
	s := startSite(t, bareHub(t), "platformAdmins:", fmt.Sprintf(`notifications:
  - {name: mail, email: {server: %q, from: slipway@example.com}}
  - {name: teams, teams: {url: %s}}
platformAdmins:`, server, secretInFile(t, teams.url)))
	for name, verified := range map[string]bool{"admin": true, "admin2": false, "viewer": true, "globex": true} {
		person := cluster.Person{ID: "mail-" + name, Name: name, Email: name + "@example.com"}
		_, err := s.app.Services().Identity.IssueToken(t.Context(), cluster.User{Person: person, Groups: []string{siteGroups[name]}, EmailVerified: verified}, "t", 0)
		must(t, err)
	}
	order := starter("mailed", "hub", "")
	order["reason"] = "[Click](https://example.com)\nBcc: other@example.com"
	r := s.as("dev").submit(order)
	eventually(t, mail, func() bool {
		return strings.Contains(mail.String(), "Subject: acme: dev's request to create mailed needs approval")
	})
	equal(t, "recipients", strings.Count(mail.String(), "RCPT TO:"), 1)
	equal(t, "it goes to the admin", strings.Contains(mail.String(), "RCPT TO:<admin@example.com>"), true)
	eventually(t, &cards, func() bool { return strings.Contains(cards.String(), r.ID) })
	equal(t, "the reason is plain text", strings.Contains(cards.String(), `{"type":"TextRun","text":"[Click]`), true)
}

func TestAReadOnlyDatabaseIsAFaultWithItsCauseAndCanStillBeRead(t *testing.T) {
	t.Parallel()
	s := startSite(t, bareHub(t), onDatabase(t, sharedPostgres(t).Database(t))...)
	dev := s.as("dev")
	s.as("platform")
	dev.submit(starter("before", "hub", ""))
	operator, err := s.database().Conn(t.Context())
	must(t, err)
	defer operator.Close()
	setReadOnly := func(on bool) {
		_, err := operator.ExecContext(t.Context(), fmt.Sprintf(`DO $$ BEGIN
			EXECUTE format('ALTER DATABASE %%I SET default_transaction_read_only = %t', current_database()); END $$`, on))
		must(t, err)
	}
	setReadOnly(true)
	_, err = operator.ExecContext(t.Context(), `SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()`)
	must(t, err)
	eventually(t, "no refusal", func() bool {
		return strings.Contains(dev.post("/requests", starter("during", "hub", "")).body, "read-only")
	})
	eventually(t, "no page", func() bool { return dev.get("/clusters/before").status == http.StatusOK })
	dev.post("/requests", starter("during", "hub", "")).expect(http.StatusServiceUnavailable, "read-only")
	s.awaitFault("Database", "25006")
	setReadOnly(false)
	eventually(t, "no recovery", func() bool { return dev.post("/requests", starter("after", "hub", "")).status == http.StatusCreated })
}

func TestInputPastALimitIsRefused(t *testing.T) {
	t.Parallel()
	dev := startSite(t, bareHub(t)).as("dev")
	order := starter("big", "hub", "")
	order["set"] = []string{strings.Repeat("a=1,", 10_001)}
	dev.post("/requests/preview", order).expect(http.StatusUnprocessableEntity, "at most 10000")

	var pools strings.Builder
	labels := fields{}
	for i := range 501 {
		fmt.Fprintf(&pools, "{name: p%d, class: general},", i)
		labels[fmt.Sprint("k", i)] = "v"
	}
	order = starter("big", "hub", "workers: {machineDeployments: ["+pools.String()+"]}")
	order["labels"] = labels
	dev.post("/requests/preview", order).expect(http.StatusUnprocessableEntity, "at most 500 pools", "at most 256")

	// These calls stay open, since their bodies never end.
	var senders sync.WaitGroup
	var open []net.Conn
	for range 4 {
		conn, err := net.Dial("tcp", strings.TrimPrefix(dev.url, "http://"))
		must(t, err)
		open = append(open, conn)
		senders.Go(func() {
			fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: slipway\r\nAuthorization: Bearer %s\r\nContent-Length: 900000\r\n\r\n%s",
				dev.api("/requests/preview"), dev.token, strings.Repeat(" ", 70<<10))
		})
	}
	senders.Wait()
	time.Sleep(time.Second) // Otherwise the next call could take one of their places.
	large := starter("big", "hub", "# "+strings.Repeat("x", 70<<10))
	eventually(t, "no 429", func() bool { return dev.post("/requests/preview", large).status == http.StatusTooManyRequests })
	dev.post("/requests/preview", starter("small", "hub", "")).expect(http.StatusOK)
	for _, conn := range open {
		conn.Close()
	}
	eventually(t, "no end of the 429", func() bool { return dev.post("/requests/preview", large).status == http.StatusOK })
}

func TestOneOrgsSlowWriteHoldsUpNoOtherOrg(t *testing.T) {
	t.Parallel()
	link := proxyTo(t, bareHub(t))
	s := startSite(t, bareHub(t), "KUBECONFIG", link.kubeconfig)
	globex, platform := s.as("globex"), s.as("platform")
	globex.org, platform.org = "globex", "globex"
	slow, quick := s.as("dev").submit(starter("slow", "hub", "")), globex.submit(starter("quick", "hub", ""))
	arrived, release := make(chan struct{}), make(chan struct{})
	link.atWrite.Store(new(func(pass func(http.ResponseWriter), w http.ResponseWriter) {
		close(arrived)
		select {
		case <-release:
		case <-t.Context().Done():
		}
		pass(w)
	}))
	s.as("admin").approve(slow).expect(http.StatusOK)
	<-arrived
	platform.deliver(quick)
	held := s.as("dev").request(slow.ID)
	equal(t, "the slow one is still at its first attempt", held.State == cluster.Approved && !held.HeldUp, true)
	close(release)
	s.as("dev").awaitState(slow, "delivered")
}
