package e2e

import (
	"encoding/csv"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/web/api"
)

func TestTheAuditLogIsSearchedAndExportedSafely(t *testing.T) {
	t.Parallel()
	s := startSite(t, bareHub(t))
	const name = `=SUM(1,2);+3 "Zoë"`
	odd, globex, admin := s.as("dev"), s.as("globex"), s.as("admin")
	var err error
	odd.token, err = s.app.Services().Identity.IssueToken(t.Context(), cluster.User{Person: cluster.Person{ID: "odd", Name: name}, Groups: []string{"acme-devs"}}, "test", time.Hour)
	must(t, err)
	r := odd.submit(starter("audited", "hub", ""))
	admin.deliver(r)
	globex.org = "globex"
	globex.submit(starter("theirs", "git", ""))

	var actions []string
	for after := ""; ; {
		page := decode[apitypes.List[api.AuditRow]](admin.get("/audit?limit=2&q=" + r.Digest[:15] + "&after=" + after).expect(http.StatusOK))
		for _, row := range page.Items {
			actions = append(actions, row.Actor+":"+row.Action)
		}
		after = page.Next
		if after == "" {
			break
		}
	}
	equal(t, "rows", fmt.Sprint(actions), "[Slipway:Delivered admin:Approved "+name+":Submitted]")

	table, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(admin.send(http.MethodGet, "/audit.csv", "").expect(http.StatusOK).body, "\ufeff"))).ReadAll()
	must(t, err)
	equal(t, "lines of an org's admin, with the header", len(table), 4)
	equal(t, "the name in a spreadsheet", table[3][1], `'=SUM(1,2);'+3 "Zoë"`)
	equal(t, "digest", table[3][7], r.Digest)

	lines := admin.send(http.MethodGet, "/audit.jsonl?q=submitted", "").expect(http.StatusOK)
	equal(t, "the name in JSON", decode[api.AuditRow](lines).Actor, name)
	s.as("platform").send(http.MethodGet, "/audit", "").expect(http.StatusOK, "theirs", "audited", "TokenCreated")
}
