package e2e

import (
	"fmt"
	"html"
	"io/fs"
	"net/http"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"

	"slipway.dev/slipway/internal/demo"
	"slipway.dev/slipway/internal/demo/demotest"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/drivertest"
	"slipway.dev/slipway/internal/e2e/rig"
	"slipway.dev/slipway/internal/values"
)

// rule gives a text to the corpus files whose paths match. The first rule that matches counts.
type rule struct{ files, text string }

func firstFor(rules []rule, file string) string {
	for _, r := range rules {
		if regexp.MustCompile(r.files).MatchString(file) {
			return r.text
		}
	}
	return ""
}

var (
	corpusTemplates = []rule{
		{`^capi/aws`, "capi-aws-ci-default-v1beta1"},
		{`^capi/docker-development`, "capi-docker-quick-start-v1beta2"},
		{`^capi/docker-e2e-v1beta1`, "capi-docker-e2e-cel-v1beta1"},
		{`^capi/docker-e2e-v1beta2`, "capi-docker-e2e-cel-v1beta2"},
		{`^capi/hetzner`, "capi-hetzner-quick-start-v1beta2"},
		{`^capi/turtles`, "capi-turtles-azure-aks-v1beta2"},
		{`0\.49\.0`, "giantswarm-cluster-aws-0-49-0"},
		{`azure|capz`, "giantswarm-cluster-azure"},
		{`vsphere|capv`, "giantswarm-cluster-vsphere"},
		{`^giantswarm/`, "giantswarm-cluster-aws"},
	}
	// corpusRefusals say what the form must show. Every other file must be submitted.
	corpusRefusals = []rule{
		{`cluster-capa`, "must look like r6i.xlarge"},
		{`cluster-capv`, "is not a known setting"},
		{`/release\.`, "manifest of kind Release"},
		{`/ORG_NAME\.yaml`, "manifest of kind Organization"},
		{`/cluster\.yaml`, "keeps its values in the ConfigMap ${cluster_name}-config, which is not in the input"},
		{`/patch_user_config`, "only a patch for another App"},
		{`/cluster(_user)?_config`, "still holds the placeholder ${cluster_name}"},
		{`/gitops-template/`, "manifest of kind Kustomization"},
	}
	organizationValue = regexp.MustCompile(`(organization: "?)[\w-]+`)
	passwordLine      = regexp.MustCompile(`(?m)^ *password: .*\n`)
)

func TestConformance_TheCorpusGoesFromPasteToRequestWithNoEdit(t *testing.T) {
	t.Parallel()
	d := demotest.Start(t, demo.Options{Assets: t.TempDir(), Templates: []string{corpus(t, "templates")}})
	for _, folder := range []string{"giantswarm", "capi"} {
		must(t, fs.WalkDir(os.DirFS(corpus(t, "values")), folder, func(file string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				t.Run(file, func(t *testing.T) {
					pasteAndSubmit(user{t: t, url: d.URL, token: d.Token(t, "acme-dev"), org: "acme"}, file)
				})
			}
			return err
		}))
	}
}

func pasteAndSubmit(dev user, file string) {
	t, isCAPI := dev.t, strings.HasPrefix(file, "capi/")
	content, err := os.ReadFile(corpus(t, "values", file))
	must(t, err)
	empty := dev.send(http.MethodGet, "/orgs/acme/new/"+firstFor(corpusTemplates, file), "").expect(http.StatusOK)
	if isCAPI && strings.Contains(string(content), "${") {
		dev.press(empty, "Review", "values", string(content)).expect(http.StatusUnprocessableEntity, "still holds the placeholder")
		content = drivertest.CorpusValues(t, file, drivertest.ClusterctlVariables).Bytes
	}
	pasted, want, name := string(content), string(content), ""
	if file == "giantswarm/cluster-aws-0.49.0.ci-values.yaml" { // The only one with no name in it.
		name, want = "c1", strings.Replace(want, "\"test\"\n", "\"test\"\n  name: c1\n", 1)
	}
	updated := dev.press(empty, "Update", "values", pasted, "name", name).expect(http.StatusOK)
	if strings.Contains(updated.body, `id="lost-settings"`) {
		updated = dev.press(updated, "Go on without these").expect(http.StatusOK)
	}
	reviewed := dev.press(updated, "Review")
	if refusal := firstFor(corpusRefusals, file); refusal != "" {
		reviewed.expect(http.StatusUnprocessableEntity, html.EscapeString(refusal))
		return
	}
	submitted := dev.press(reviewed.expect(http.StatusOK), "Submit request").expect(http.StatusSeeOther)
	request := dev.request(path.Base(submitted.header.Get("Location")))
	// Several files have the same name in them.
	dev.post("/requests/"+request.ID+"/withdraw", fields{}).expect(http.StatusOK)

	written := rig.Objects(t, request.Manifests)[0].Object
	if isCAPI {
		expectSameCluster(t, pasted, written)
		return
	}
	if strings.Contains(pasted, "kind: ConfigMap") {
		want = driver.Field[string](rig.Objects(t, pasted)[0].Object, "data", "values")
	}
	want = organizationValue.ReplaceAllString(passwordLine.ReplaceAllString(want, ""), "${1}acme")
	equal(t, "the request's values", request.Values, want)
	equal(t, "the ConfigMap's values", driver.Field[string](written, "data", "values"), want)
}

// expectSameCluster compares what both API versions spell alike or, if the version stays, every field but the class's place.
func expectSameCluster(t *testing.T, pasted string, written map[string]any) {
	compared := 0
	for _, object := range rig.Objects(t, pasted) {
		if object.GetKind() != "Cluster" {
			continue
		}
		for field, want := range values.Walk(driver.OmitEmpty(object.Object)) {
			converted := object.GetAPIVersion() != written["apiVersion"] && !spelledAlike.MatchString(string(field))
			if converted || strings.HasSuffix(string(field), "namespace") {
				continue
			}
			// As text, since a quoted number is written as the number that its field takes.
			if got, _ := values.Get(written, field); fmt.Sprint(got) != fmt.Sprint(want) {
				t.Errorf("%s is %v, want %v", field, got, want)
			}
			compared++
		}
	}
	if compared == 0 {
		t.Error("the paste has no Cluster")
	}
}

var spelledAlike = regexp.MustCompile(`^metadata|^spec\.(clusterNetwork|topology\.(version|variables))|\.(replicas|name)$`)
