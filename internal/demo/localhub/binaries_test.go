package localhub

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha512"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"
)

var (
	quiet    = slog.New(slog.DiscardHandler)
	script   = &fstest.MapFile{Data: []byte("#!/bin/sh\n"), Mode: 0o755}
	programs = fstest.MapFS{etcdProgram: script, apiServerProgram: script, "kubectl": script}
)

// releases serves an index like envtest's, and counts the requests that it gets.
func releases(t *testing.T, archive http.HandlerFunc, packed []byte) (Source, *atomic.Int64) {
	requests := new(atomic.Int64)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		if r.URL.Path == "/archive" {
			archive(w, r)
			return
		}
		fmt.Fprintf(w, "releases: {v%[1]s.1: {envtest-v%[1]s.1-%s-%s.tar.gz: {hash: '%x', selfLink: 'http://%s/archive'}}}",
			kubernetesSeries, runtime.GOOS, runtime.GOARCH, sha512.Sum512(packed), r.Host)
	}))
	t.Cleanup(server.Close)
	return Source{Cache: t.TempDir(), IndexURL: server.URL, Timeout: time.Minute}, requests
}

func pack(t *testing.T) []byte {
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipped)
	if err := errors.Join(archive.AddFS(programs), archive.Close(), zipped.Close()); err != nil {
		t.Fatal(err)
	}
	return packed.Bytes()
}

func TestTheProgramsAreDownloadedOnce(t *testing.T) {
	packed := pack(t)
	source, requests := releases(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(packed) }, packed)
	for range 2 {
		if folder, err := source.Binaries(t.Context(), quiet); err != nil || !holdsPrograms(folder) {
			t.Fatalf("got %q, %v", folder, err)
		}
	}
	if requests.Load() != 2 {
		t.Errorf("%d requests were made, want one for the index and one for the archive", requests.Load())
	}
}

func TestAFailedDownloadSaysWhyAndLeavesNothing(t *testing.T) {
	packed := pack(t)
	for cause, archive := range map[string]http.HandlerFunc{
		"checksum":           func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(packed[1:]) },
		"404":                http.NotFound,
		"not finished after": func(http.ResponseWriter, *http.Request) { <-t.Context().Done() },
	} {
		source, _ := releases(t, archive, packed)
		if cause == "not finished after" {
			source.Timeout = 200 * time.Millisecond
		}
		_, err := source.Binaries(t.Context(), quiet)
		if left, _ := filepath.Glob(filepath.Join(source.Cache, "*", "*", etcdProgram)); err == nil || !strings.Contains(err.Error(), cause) || len(left) > 0 {
			t.Errorf("got %v and the files %v, want an error about %q", err, left, cause)
		}
	}
}

func TestInstalledProgramsAreUsedUnlessAssetsAreNamed(t *testing.T) {
	source, requests := releases(t, http.NotFound, nil)
	installed := filepath.Join(source.Cache, "hub", "bin")
	if err := os.CopyFS(installed, programs); err != nil {
		t.Fatal(err)
	}
	if folder, err := source.Binaries(t.Context(), quiet); folder != installed || err != nil {
		t.Errorf("got %q, %v", folder, err)
	}
	source.Assets = t.TempDir()
	if _, err := source.Binaries(t.Context(), quiet); err == nil || !strings.Contains(err.Error(), "KUBEBUILDER_ASSETS") {
		t.Errorf("an empty folder of assets gives %v", err)
	}
	if requests.Load() > 0 {
		t.Error("a download was tried")
	}
}

func TestTheLatestStablePatchForThisMachineIsPicked(t *testing.T) {
	index := "releases:\n  v1.34.99: {envtest-v1.34.99-plan9-mips.tar.gz: {selfLink: elsewhere}}\n"
	for _, name := range []string{"v1.34.2", "v1.34.10", "v1.34.11-rc.1", "v1.35.20"} {
		index += fmt.Sprintf("  %[1]s: {envtest-%[1]s-%s-%s.tar.gz: {selfLink: %[1]s}}\n", name, runtime.GOOS, runtime.GOARCH)
	}
	if got, err := newestArchive([]byte(index)); got.URL != "v1.34.10" {
		t.Errorf("got %v, %v", got, err)
	}
	if _, err := newestArchive([]byte("releases: {}")); err == nil {
		t.Error("an empty index gives no error")
	}
}
