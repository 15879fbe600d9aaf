package e2e

import (
	"errors"
	"fmt"
	"html"
	"mime/multipart"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"slipway.dev/slipway/internal/e2e/browser"
)

var valuesBox = regexp.MustCompile(`(?s)<textarea[^>]* name="values"[^>]*>\n(.*?)</textarea>`)

// valuesIn returns the YAML that an editor page shows.
func valuesIn(r response) string {
	r.t.Helper()
	match := valuesBox.FindStringSubmatch(r.body)
	if match == nil {
		r.t.Fatalf("status %d, and no editor:\n%s", r.status, r.body)
	}
	return html.UnescapeString(match[1])
}

func TestTheEditorTakesPastesAndLinks(t *testing.T) {
	t.Parallel()
	d, cases := startFormsDemo(t)
	as := func(t *testing.T, account string) user {
		return user{t: t, url: d.URL, token: strings.TrimSpace(d.Token(t, account)), org: "acme"}
	}
	const starter = "/orgs/acme/new/capi-starter"

	t.Run("a link fills in the form", func(t *testing.T) {
		page := as(t, "acme-dev").send(http.MethodGet, starter+"?name=linked&set=controlPlane.replicas=3&set=version=v1.33.5", "")
		if got := valuesIn(page.expect(http.StatusOK, `value="linked"`)); got != "controlPlane:\n  replicas: 3\nversion: v1.33.5\n" {
			t.Errorf("the values are %q", got)
		}
	})
	t.Run("a clone has the values and not the name, and stays in its org", func(t *testing.T) {
		const text = "# why\ncontrolPlane: {replicas: 3}\n"
		dev := as(t, "acme-dev")
		dev.post("/requests", fields{"kind": "create", "cluster": "original", "template": "capi-starter", "target": "git", "values": text}).expect(http.StatusCreated)
		page := dev.send(http.MethodGet, starter+"?from=original", "")
		if valuesIn(page) != text || strings.Contains(page.body, `value="original"`) {
			t.Errorf("the clone is:\n%s", page.body)
		}
		as(t, "globex-dev").send(http.MethodGet, "/orgs/globex/new/capi-starter?from=original", "").expect(http.StatusNotFound)
	})
	t.Run("an upload works beside thousands of fields", func(t *testing.T) {
		var body strings.Builder
		upload := multipart.NewWriter(&body)
		for i := range 12_000 {
			must(t, upload.WriteField("view", fmt.Sprint("shut values:pool", i)))
		}
		part, err := upload.CreateFormFile("files", "a.yaml")
		must(t, err)
		_, err = part.Write([]byte("note: uploaded\n"))
		must(t, errors.Join(err, upload.Close()))
		dev := as(t, "acme-dev")
		page := dev.toDraft(dev.send(http.MethodPost, cases, body.String(), "Content-Type", upload.FormDataContentType()))
		equal(t, "the values", valuesIn(page), "note: uploaded\n")
	})
	t.Run("the catalog keeps a paste that it refuses", func(t *testing.T) {
		page := as(t, "acme-dev").send(http.MethodPost, "/orgs/acme/catalog", url.Values{"values": {"zones: [a\npassword: hunter2\n"}}.Encode())
		equal(t, "the paste", valuesIn(page), "zones: [a\npassword:\n")
	})
	t.Run("the search covers the options", func(t *testing.T) {
		dev := as(t, "acme-dev")
		dev.press(dev.send(http.MethodGet, cases, ""), "Update", "q", "cleanup").expect(http.StatusOK, "Options › ", `name="options:cleanupOnDeletion"`)
	})
	t.Run("a secret is in no reply, even when the YAML is broken", func(t *testing.T) {
		for _, text := range []string{"password: hunter2\n", "password: hunter2\nzones: [\n"} {
			for _, action := range []string{"update", "review"} {
				dev := as(t, "acme-dev")
				page := dev.toDraft(dev.send(http.MethodPost, cases, url.Values{"name": {"c1"}, "values": {text}, "do": {action}}.Encode()))
				valuesIn(page)
				if strings.Contains(page.body, "hunter2") || !strings.Contains(page.body, "secret") {
					t.Errorf("%s of %q gives:\n%s", action, text, page.body)
				}
			}
		}
	})
}

func TestConformance_TheEditorTakesUpstreamsFiles(t *testing.T) {
	t.Parallel()
	d, _ := startFormsDemo(t, corpus(t, "templates", "capi-docker-quick-start-v1beta2"), corpus(t, "templates", "giantswarm-cluster-aws"))
	as := func(t *testing.T, account string) user {
		return user{t: t, url: d.URL, token: strings.TrimSpace(d.Token(t, account)), org: "acme"}
	}
	t.Run("an upload replaces the opening values, line for line", func(t *testing.T) {
		const form = "/orgs/acme/new/giantswarm-cluster-aws"
		dev := as(t, "acme-dev")
		opening := valuesIn(dev.send(http.MethodGet, form, ""))
		files, _ := filepath.Glob(corpus(t, "values", "giantswarm", "cluster-aws.*.yaml"))
		for _, file := range files {
			text, err := os.ReadFile(file)
			must(t, err)
			var body strings.Builder
			upload := multipart.NewWriter(&body)
			must(t, errors.Join(upload.WriteField("values", opening), upload.WriteField("values-base", opening)))
			part, err := upload.CreateFormFile("files", filepath.Base(file))
			must(t, err)
			_, err = part.Write(text)
			must(t, errors.Join(err, upload.Close()))

			rest := valuesIn(dev.toDraft(dev.send(http.MethodPost, form, body.String(), "Content-Type", upload.FormDataContentType())))
			for line := range strings.Lines(string(text)) {
				if strings.Contains(line, "organization:") || strings.Contains(line, "password:") {
					continue
				}
				var found bool
				_, rest, found = strings.Cut(rest, line)
				if !found {
					t.Fatalf("%s lost or moved %q", filepath.Base(file), line)
				}
			}
		}
	})
	t.Run("the catalog finds the template for a manifest", func(t *testing.T) {
		manifest, err := os.ReadFile(corpus(t, "values", "capi", "docker-development-v1beta2.yaml"))
		must(t, err)
		page := as(t, "acme-dev").send(http.MethodPost, "/orgs/acme/catalog", url.Values{"values": {string(manifest)}}.Encode())
		first := regexp.MustCompile(`action="/orgs/acme/new/([^"]+)"`).FindStringSubmatch(page.body)
		if first == nil || first[1] != "capi-docker-quick-start-v1beta2" {
			t.Errorf("the first suggestion is %v", first)
		}
	})
}

func TestThePageAsksBeforeItGoesOnWithoutASettingOfPastedManifests(t *testing.T) {
	t.Parallel()
	dev := startSite(t, bareHub(t)).as("dev")
	const manifest = `apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: gated}
spec:
  availabilityGates: [{conditionType: Audited}]
  topology: {classRef: {name: starter}, version: v1.34.1}
`
	tab := browser.Open(t)
	tab.UseToken(dev.token)
	tab.Visit(dev.url + "/orgs/acme/new/capi-starter")
	tab.Paste(`textarea[name="values"]`, manifest)
	tab.See("#lost-settings", "loses spec.availabilityGates")
	review(tab)
	tab.See("#summary", "1 lost setting to agree to")
	tab.Inspect("editor-lost-settings")
	tab.Click("button", "Go on without these")
	tab.Await(`!document.querySelector("#lost-settings")`)
	review(tab)
	tab.See("button", "Submit request")
}
