package catalog_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"slipway.dev/slipway/internal/catalog"
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/e2e/need"
)

// plainDriver leaves a template as the catalog read it.
type plainDriver struct{ chartDriver }

func (plainDriver) Load(t cluster.Template, _ fs.FS) (cluster.Template, error) { return t, nil }

const (
	chartYAML   = "apiVersion: v2\nname: edge\nversion: 1.2.3+build\n"
	chartSchema = `{"properties": {"size": {"type": "integer"}}}`
	chartLayer  = "application/vnd.cncf.helm.chart.content.v1.tar+gzip"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// archive packs pairs of a name and its content.
func archive(t *testing.T, pairs ...string) string {
	t.Helper()
	var packed bytes.Buffer
	zipped, err := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	check(t, err)
	entries := tar.NewWriter(zipped)
	check(t, entries.AddFS(files(pairs...)))
	check(t, entries.Close())
	check(t, zipped.Close())
	return packed.String()
}

func edgeChart(t *testing.T) string {
	return archive(t, "edge/Chart.yaml", chartYAML, "edge/values.schema.json", chartSchema, "edge/values.yaml", "size: 3\n")
}

func loadChart(source string, more ...string) (cluster.Template, error) {
	return catalog.Load("x", files(append(more, "template.yaml", "driver: chart\nchart: "+source+"\n")...), driver.NewSet(plainDriver{}))
}

func expectEdge(t *testing.T, source string, more ...string) {
	t.Helper()
	got, err := loadChart(source, more...)
	check(t, err)
	if got.Upstream != (cluster.TemplateSource{Name: "edge", Version: "1.2.3+build"}) || string(got.Schema) != chartSchema || got.Defaults != "size: 3\n" {
		t.Errorf("got %+v", got)
	}
}

func expectChartError(t *testing.T, want, source string, more ...string) {
	t.Helper()
	if _, err := loadChart(source, more...); err == nil || !strings.Contains(err.Error(), want) || !strings.HasPrefix(err.Error(), "template.yaml:2: chart: ") {
		t.Errorf("got %v, want %q", err, want)
	}
}

func TestAChartThatHelmPackagedLoadsWithoutItsSubchart(t *testing.T) {
	dir := t.TempDir()
	check(t, os.CopyFS(dir, files(
		"edge/Chart.yaml", chartYAML, "edge/values.schema.json", chartSchema, "edge/values.yaml", "size: 3\n",
		"edge/charts/sub/Chart.yaml", "apiVersion: v2\nname: sub\nversion: 9.9.9\n", "edge/charts/sub/values.yaml", "other: 1\n",
	)))
	if out, err := exec.CommandContext(t.Context(), need.Program(t, "helm"), "package", filepath.Join(dir, "edge"), "--destination", dir).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	packaged, err := os.ReadFile(filepath.Join(dir, "edge-1.2.3+build.tgz"))
	check(t, err)
	expectEdge(t, "./edge.tgz", "edge.tgz", string(packaged))
}

func TestABadArchiveIsRefusedWithItsCause(t *testing.T) {
	good := edgeChart(t)
	for want, content := range map[string]string{
		"it is not a .tgz file":                    "<html>Not found</html>",
		"reading the archive":                      good[:len(good)/2],
		"has no Chart.yaml":                        archive(t, "Chart.yaml", chartYAML),
		"has no values.schema.json":                archive(t, "edge/Chart.yaml", chartYAML),
		"the archive is larger than the limit":     strings.Repeat("x", 10<<20+1),
		"values.yaml is larger than the limit":     archive(t, "edge/values.yaml", strings.Repeat("#", 4<<20+1)),
		"unpacked chart is larger than the limit":  archive(t, "edge/padding", strings.Repeat("0", 100<<20)),
		"values.schema.json:2: invalid character ": archive(t, "edge/Chart.yaml", chartYAML, "edge/values.schema.json", "{\n,}"),
	} {
		expectChartError(t, want, "edge.tgz", "edge.tgz", content)
	}
	expectChartError(t, "file does not exist", "edge.tgz")
	expectChartError(t, "in the template's folder", "../edge.tgz")
	expectChartError(t, "must be an oci:// reference", "https://example.invalid/edge.tgz")
	expectChartError(t, "has its own values.yaml", "edge.tgz", "edge.tgz", good, "values.yaml", "size: 4\n")
}

func digestOf(content string) string { return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(content))) }

// registry simulates the pull side of an OCI registry that holds charts/edge:1.2.3_build.
type registry struct {
	layer, mediaType string
	// size and served stand for the layer's real size and content, if they are set.
	size   int
	served string
	login  string
	silent bool
}

func (r registry) manifest() string {
	return fmt.Sprintf(`{"schemaVersion": 2, "layers": [{"mediaType": %q, "digest": %q, "size": %d}]}`, r.mediaType, digestOf(r.layer), max(r.size, len(r.layer)))
}

// start serves on loopback, and gives the test a cache and a Docker config of its own.
func (r registry) start(t *testing.T) (repository string, stop func()) {
	for _, name := range []string{"HOME", "XDG_CACHE_HOME", "DOCKER_CONFIG"} {
		t.Setenv(name, t.TempDir())
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		user, password, _ := request.BasicAuth()
		switch path := strings.TrimPrefix(request.URL.Path, "/v2/charts/edge/"); {
		case r.silent:
			<-request.Context().Done()
		case r.login != "" && r.login != user+":"+password:
			w.Header().Set("WWW-Authenticate", `Basic realm="charts"`)
			w.WriteHeader(http.StatusUnauthorized)
		case path == "manifests/1.2.3_build", path == "manifests/"+digestOf(r.manifest()):
			w.Header().Set("Content-Type", "application/vnd.oci.image.manifest.v1+json")
			w.Header().Set("Docker-Content-Digest", digestOf(r.manifest()))
			http.ServeContent(w, request, "", time.Time{}, strings.NewReader(r.manifest()))
		case path == "blobs/"+digestOf(r.layer):
			http.ServeContent(w, request, "", time.Time{}, strings.NewReader(r.served+r.layer[len(r.served):]))
		default:
			http.NotFound(w, request)
		}
	}))
	t.Cleanup(server.Close)
	return "oci://" + server.Listener.Addr().String() + "/charts/edge", server.Close
}

func TestAPulledChartOutlastsItsRegistry(t *testing.T) {
	r := registry{layer: edgeChart(t), mediaType: chartLayer}
	repository, stop := r.start(t)
	references := []string{repository + ":1.2.3+build", repository + "@" + digestOf(r.manifest())}
	for _, reference := range references {
		expectEdge(t, reference)
	}

	cacheDir, err := os.UserCacheDir()
	check(t, err)
	cached, _ := filepath.Glob(filepath.Join(cacheDir, "slipway", "charts", "*"))
	if len(cached) != len(references) {
		t.Fatalf("the cache holds %v", cached)
	}
	check(t, os.WriteFile(cached[0], []byte("damaged"), 0o600))
	for _, reference := range references {
		expectEdge(t, reference)
	}
	stop()
	for _, reference := range references {
		expectEdge(t, reference)
	}
}

func TestAPrivateChartTakesDockersLogin(t *testing.T) {
	repository, _ := registry{layer: edgeChart(t), mediaType: chartLayer, login: "robot:pass"}.start(t)
	expectChartError(t, "credential", repository+":1.2.3+build")
	host, _, _ := strings.Cut(strings.TrimPrefix(repository, "oci://"), "/")
	config := fmt.Sprintf(`{"auths": {%q: {"auth": %q}}}`, host, base64.StdEncoding.EncodeToString([]byte("robot:pass")))
	check(t, os.WriteFile(filepath.Join(os.Getenv("DOCKER_CONFIG"), "config.json"), []byte(config), 0o600))
	expectEdge(t, repository+":1.2.3+build")
}

func TestAFailedPullSaysWhy(t *testing.T) {
	chart := edgeChart(t)
	good := registry{layer: chart, mediaType: chartLayer}
	for _, c := range []struct {
		registry  registry
		tag, want string
	}{
		{good, ":2.0.0", "not found"},
		{good, ":latest", "must end in a version"},
		{good, "", "must end in a version"},
		{registry{layer: chart, mediaType: "application/vnd.oci.image.layer.v1.tar+gzip"}, ":1.2.3+build", "not a Helm chart"},
		{registry{layer: chart, mediaType: chartLayer, size: 1 << 40}, ":1.2.3+build", "larger than the limit of 10 MiB"},
		{registry{layer: chart, mediaType: chartLayer, served: "other"}, ":1.2.3+build", "mismatched digest"},
	} {
		repository, _ := c.registry.start(t)
		expectChartError(t, c.want, repository+c.tag)
	}
}

func TestASilentRegistryBreaksOnlyItsTemplate(t *testing.T) {
	usual := *catalog.PullTime
	*catalog.PullTime = 50 * time.Millisecond
	t.Cleanup(func() { *catalog.PullTime = usual })
	repository, _ := registry{silent: true}.start(t)
	c, err := catalog.New(drivers, files("far/template.yaml", "driver: chart\nchart: "+repository+":1.2.3\n", "near/template.yaml", "driver: chart\n"), nil)
	check(t, err)
	if broken := c.BrokenTemplates(); len(c.All()) != 1 || len(broken) != 1 || !strings.Contains(broken[0].Err.Error(), "did not deliver it within") {
		t.Errorf("served %v, and not %v", c.All(), broken)
	}
}
