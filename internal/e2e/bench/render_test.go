package bench

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"slipway.dev/slipway/internal/e2e/need"
)

// BenchmarkRender times whole processes: `slipway render`, and `helm template` on a one-template chart with the same schema.
func BenchmarkRender(b *testing.B) {
	template, values := need.Corpus(b, "templates", chart), need.Corpus(b, "values", "giantswarm", "cluster-aws.ci-values.yaml")
	slipway, helm, helmChart := filepath.Join(need.Root(), "bin", "slipway"), need.Program(b, "helm"), b.TempDir()
	must(b, os.CopyFS(helmChart, os.DirFS(template)))
	must(b, os.Mkdir(filepath.Join(helmChart, "templates"), 0o700))
	for name, text := range map[string]string{
		"Chart.yaml":            "{apiVersion: v2, name: cluster-aws, version: 1.0.0}\n",
		"templates/values.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {{ .Release.Name }}\n",
	} {
		must(b, os.WriteFile(filepath.Join(helmChart, name), []byte(text), 0o600))
	}

	timed := func(program string, args ...string) time.Duration {
		start := time.Now()
		run(b, "", program, args...)
		return time.Since(start)
	}
	var ours, theirs []time.Duration
	for range 41 {
		ours = append(ours, timed(slipway, "render", "--template", template, "--org", "acme", "--name", "bench", "-f", values))
		theirs = append(theirs, timed(helm, "template", "bench", helmChart, "-f", values))
	}
	b.Logf("render: median %v beside %v for helm %s: %.2f of its time", percentile(ours, 50), percentile(theirs, 50),
		run(b, "", helm, "version", "--template", "{{.Version}}"), float64(percentile(ours, 50))/float64(percentile(theirs, 50)))
}
