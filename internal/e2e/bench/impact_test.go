package bench

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"slipway.dev/slipway/internal/e2e/need"
)

// slipway runs the built command line as the platform admin.
func (r *running) slipway(b *testing.B, args ...string) (string, time.Duration) {
	return r.slipwayAs(b, r.adminToken, args...)
}

func (r *running) slipwayAs(b *testing.B, token string, args ...string) (string, time.Duration) {
	command := exec.Command(filepath.Join(need.Root(), "bin", "slipway"), args...)
	command.Env = append(os.Environ(), "SLIPWAY_URL="+r.url, "SLIPWAY_TOKEN="+token)
	start := time.Now()
	var complaints strings.Builder
	command.Stderr = &complaints
	out, err := command.Output()
	if err != nil {
		b.Fatalf("%v: %s", err, &complaints)
	}
	return string(out), time.Since(start)
}

func BenchmarkTemplateImpact(b *testing.B) {
	r := startFleet(b, 1000)
	folder := filepath.Join(b.TempDir(), "capi-starter")
	must(b, os.CopyFS(folder, os.DirFS(filepath.Join(need.Root(), "schemas", "capi-starter"))))
	must(b, os.WriteFile(filepath.Join(folder, "template.yaml"), []byte("driver: capi\nlabels: {cni: cilium}\n"), 0o600))
	out, took := r.slipway(b, "template", "impact", folder)
	if !strings.Contains(out, "Changed: 1000.") {
		b.Fatal(out[max(len(out)-2000, 0):])
	}
	b.Logf("template impact on 1,000 clusters: %.1f s (goal: under 10 s)", took.Seconds())
}
