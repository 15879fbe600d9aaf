package app

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"

	"slipway.dev/slipway/internal/catalog"
	"slipway.dev/slipway/internal/expect"
)

func TestOnlyAFailedPullMakesAReloadWithNoChange(t *testing.T) {
	// Nobody trusts its certificate, so each pull fails.
	registry := httptest.NewTLSServer(http.NotFoundHandler())
	defer registry.Close()
	folder := t.TempDir()
	descriptor := "driver: giantswarm\nchart: oci://" + registry.Listener.Addr().String() + "/charts/cluster-aws:1.0.0\n"
	expect.NoError(t, os.WriteFile(filepath.Join(folder, "template.yaml"), []byte(descriptor), 0o600))

	for want, folders := range map[bool][]string{true: {folder}, false: nil} {
		templates, err := catalog.New(Drivers(), nil, folders)
		expect.NoError(t, err)
		synctest.Test(t, func(t *testing.T) {
			a := &App{file: filepath.Join(folder, "slipway.yaml")}
			a.fingerprint = fingerprint(a.file)
			a.current.Store(&instance{catalog: templates})
			ctx, cancel := context.WithTimeout(t.Context(), 2*pullRetry)
			defer cancel()
			expect.Equal(t, "reloads", a.awaitChange(ctx), want)
		})
	}
}
