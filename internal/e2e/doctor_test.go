package e2e

import (
	"database/sql"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"slipway.dev/slipway/internal/app"
	"slipway.dev/slipway/internal/doctor"
	"slipway.dev/slipway/internal/e2e/rig"
	"slipway.dev/slipway/internal/store"
	"slipway.dev/slipway/web"
)

// expectFindings examines the site's config, changed by pairs of old and new text, for a finding such as "FAIL: some text".
// It wants nothing worse of that part.
func (s *site) expectFindings(part, want string, changes ...string) {
	s.t.Helper()
	file := filepath.Join(s.dir, "examined.yaml")
	must(s.t, os.WriteFile(file, s.changedConfig(changes...), 0o600))
	report := slices.DeleteFunc(app.Doctor(s.t.Context(), file), func(f doctor.Finding) bool { return f.Part != part })
	verdict, text, _ := strings.Cut(want, ": ")
	found := slices.ContainsFunc(report, func(f doctor.Finding) bool { return string(f.Verdict) == verdict && strings.Contains(f.Text, text) })
	for _, f := range report {
		found = found && (f.Verdict == doctor.OK) == (f.Remedy == "") && (verdict != "ok" || f.Verdict == doctor.OK)
	}
	if !found || report.Failed() != (verdict == "FAIL") || strings.Contains(fmt.Sprint(report), planted) {
		s.t.Errorf("%s with %q: got %+v, want %s", part, changes, report, want)
	}
}

func TestTheDoctorFindsFaultsInTheConfigDatabaseHubsAndTemplates(t *testing.T) {
	t.Parallel()
	useEngine(t, "sqlite") // It names each engine itself.
	s := startSite(t, bareHub(t), onlyCAPI...)
	const top = "platformAdmins:"
	with := func(line string) []string { return []string{top, line + "\n" + top} }
	for _, part := range []string{"config", "database", "hub hub", "rights on hub hub", "target git", "templates"} {
		s.expectFindings(part, "ok")
	}
	s.expectFindings("config", "FAIL: orgs[0].aprovals: unknown key", "approvals:", "aprovals:")
	s.expectFindings("config", "FAIL: hubs[0].drivers[0]: must be one of", "[capi]", "[rancher]")
	s.expectFindings("config", "FAIL: metrics.listen: must have another port", with("metrics: {listen: "+s.address+"}")...)
	s.expectFindings("config", "FAIL: trustedProxies[0]: must be", with("trustedProxies: [proxy]")...)
	s.expectFindings("config", "FAIL: limits.streams: must be", with("limits: {streams: -1}")...)
	s.expectFindings("config", "warn: No proxy is trusted", "url: http:", "url: https:")
	s.expectFindings("issuer", "FAIL: 404")

	s.expectFindings("hub hub", "FAIL: does not serve ClusterDeployment.hive", "[capi]", "[capi, hive]")
	down := proxyTo(t, s.hub)
	down.setDown(true)
	s.expectFindings("hub hub", "FAIL: the link is down", s.hub.Account(t).Kubeconfig, down.kubeconfig)
	s.expectFindings("rights on hub hub", "warn: may list every Secret", s.hub.Account(t).Kubeconfig, s.hub.Kubeconfig)
	s.expectFindings("rights on hub hub", "FAIL: get secrets in namespace "+s.namespace, "approvals: 1", "kubeconfigRoles: [admin]")
	s.revoke("list", "", "events", "")
	s.expectFindings("rights on hub hub", "warn: list, watch events")
	s.revoke("create", "cluster.x-k8s.io", "clusters", s.namespace)
	s.expectFindings("rights on hub hub", "FAIL: create, delete, patch clusters.cluster.x-k8s.io in namespace "+s.namespace)

	s.expectFindings("target git", "FAIL: not a bare Git repository", "gitops.git", "typo.git")
	s.expectFindings("target git", "warn: no branch master", "gitops.git", "gitops.git, branch: master")
	must(t, os.MkdirAll(filepath.Join(s.dir, "mine"), 0o700))
	must(t, os.WriteFile(filepath.Join(s.dir, "mine", "template.yaml"), []byte("driver: rancher"), 0o600))
	s.expectFindings("template mine", "FAIL: rancher", with("templates: [mine]")...)
	s.expectFindings("templates", `warn: "capi-stater"`, `["*"]`, "[capi-stater]")
	s.expectFindings("templates", "ok", `["*"]`, "[hub.classes.*]")

	s.expectFindings("database", "FAIL: no such file or directory", with("database: {path: missing/new.db}")...)
	s.expectFindings("database", "FAIL: not a database", with("database: {path: slipway.yaml}")...)
	for change, want := range map[string]string{
		`DELETE FROM goose_db_version WHERE version_id > 1`:                        "warn: migrates it from schema 1",
		`INSERT INTO goose_db_version (version_id, is_applied) VALUES (999, TRUE)`: "FAIL: A newer Slipway",
	} {
		dir := t.TempDir()
		s.expectFindings("database", "ok: It is new", with("database: {path: "+dir+"/old.db}")...)
		made, err := store.Open(t.Context(), dir+"/old.db")
		must(t, err)
		must(t, made.Close())
		db, err := sql.Open("sqlite", dir+"/old.db")
		must(t, err)
		_, err = db.Exec(change)
		must(t, err)
		must(t, db.Close())
		for range 2 { // The first look must not have migrated it.
			s.expectFindings("database", want, with("database: {path: "+dir+"/old.db}")...)
		}
		files, _ := os.ReadDir(dir)
		equal(t, "files in the database's folder", len(files), 1)
	}
}

func TestTheDoctorChecksPostgreSQLWithoutMigratingIt(t *testing.T) {
	useEngine(t, "sqlite") // It adds a database to the config itself.
	s, url := startSite(t, bareHub(t), onlyCAPI...), sharedPostgres(t).Database(t)
	onIt := []string{"platformAdmins:", "database: {url: {env: EXAMINED}}\nplatformAdmins:"}
	t.Setenv("EXAMINED", url)
	for range 2 {
		s.expectFindings("database", "ok: It is new", onIt...)
	}
	db, err := store.OpenPostgres(t.Context(), url, slog.New(slog.DiscardHandler))
	must(t, err)
	must(t, db.Close())
	s.expectFindings("database", "ok: is current", onIt...)
	t.Setenv("EXAMINED", strings.Replace(url, "postgres://", "postgres://nobody-", 1))
	s.expectFindings("database", "FAIL: nobody-", onIt...)
}

func TestTheDoctorChecksGiteaAsIssuerAndGitHost(t *testing.T) {
	gitea, s := rig.StartGitea(t), startSite(t, bareHub(t), onlyCAPI...)
	var client struct {
		ID     string `json:"client_id"`
		Secret string `json:"client_secret"`
	}
	gitea.Call(t, http.MethodPost, "/user/applications/oauth2", fields{"name": "Slipway", "confidential_client": true, "redirect_uris": []string{"http://" + s.address + web.CallbackPath}}, &client)
	var reader struct {
		Secret string `json:"sha1"`
	}
	gitea.Call(t, http.MethodPost, "/users/"+gitea.User+"/tokens", fields{"name": "reader", "scopes": []string{"read:repository"}}, &reader)
	repository := gitea.NewRepository(t, "fleet")
	gitea.Call(t, http.MethodPost, repository.API+"/contents/README.md", fields{"content": "aGkK"}, nil)
	for name, secret := range map[string]string{"CLIENT": client.Secret, "WRONG": planted, "WRITER": gitea.Token, "READER": reader.Secret, "KEY": gitea.SSHKey} {
		t.Setenv(name, secret)
	}

	issuer := func(url, id, secret string) []string {
		return []string{strings.ReplaceAll(noProvider, "ADDRESS", s.address), fmt.Sprintf("issuer: %q, caFile: %q, clientID: %q, clientSecret: {env: %s}", url, gitea.CAFile, id, secret)}
	}
	s.expectFindings("issuer", "ok", issuer(gitea.URL, client.ID, "CLIENT")...)
	s.expectFindings("issuer", "FAIL: did not match", issuer(gitea.URL+"/", client.ID, "CLIENT")...)
	s.expectFindings("issuer", "FAIL: was not accepted", issuer(gitea.URL, "typo", "CLIENT")...)
	s.expectFindings("issuer", "FAIL: was not accepted", issuer(gitea.URL, client.ID, "WRONG")...)

	https := func(secret, more string) []string {
		return []string{"url: gitops.git", fmt.Sprintf("url: %q, caFile: %q, password: {env: %s}%s", repository.HTTPSURL, gitea.CAFile, secret, more)}
	}
	before := runGit(t, repository.Dir, "for-each-ref")
	s.expectFindings("target git", "ok", https("WRITER", "")...)
	s.expectFindings("target git", "ok", "url: gitops.git", fmt.Sprintf("url: %q, knownHosts: %q, sshKey: {env: KEY}", repository.SSHURL, gitea.KnownHostsFile))
	s.expectFindings("target git", "FAIL: can be read, but not written", https("READER", "")...)
	s.expectFindings("target git", "FAIL: authentication required", https("WRONG", "")...)
	s.expectFindings("target git", "FAIL: certificate", "url: gitops.git", "url: "+repository.HTTPSURL)
	equal(t, "the repository's references", runGit(t, repository.Dir, "for-each-ref"), before)
}

func TestTheDoctorChecksThatPullRequestsCanBeRead(t *testing.T) {
	t.Parallel()
	p := startPullSite(t, rig.StartGitHub(t), "host: github, token: TOKEN")
	p.expectFindings("target git", "ok")
	p.expectFindings("target git", "FAIL: 404", `apiURL: "`+p.front.server.URL, `apiURL: "`+p.front.server.URL+"/elsewhere")
}
