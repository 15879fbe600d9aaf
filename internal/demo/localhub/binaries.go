package localhub

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

// Source says where to find kube-apiserver and etcd, or to download them from.
type Source struct {
	// Assets, when set, is the only folder that is tried.
	Assets string
	// Cache holds hub/bin, which `make run` fills, and envtest/bin, where a download goes.
	Cache string
	// IndexURL is the list of releases to download from.
	IndexURL string
	// Timeout limits the whole download.
	Timeout time.Duration
}

// DefaultSource uses $KUBEBUILDER_ASSETS if that is set. Otherwise it uses the user's cache folder and envtest's releases.
func DefaultSource() (Source, error) {
	if assets := os.Getenv("KUBEBUILDER_ASSETS"); assets != "" {
		return Source{Assets: assets}, nil
	}
	cache, err := os.UserCacheDir()
	return Source{Cache: filepath.Join(cache, "slipway"), IndexURL: releaseIndexURL, Timeout: 90 * time.Second}, err
}

// Binaries returns a folder that holds kube-apiserver and etcd. It downloads them if they are not installed.
func (s Source) Binaries(ctx context.Context, log *slog.Logger) (string, error) {
	if s.Assets != "" {
		assets, err := filepath.Abs(s.Assets)
		if err == nil && !holdsPrograms(assets) {
			err = fmt.Errorf("the folder %s, which KUBEBUILDER_ASSETS names, does not hold both %s and %s",
				assets, apiServerProgram, etcdProgram)
		}
		return assets, err
	}
	installed := filepath.Join(s.Cache, "hub", "bin")
	downloaded := filepath.Join(s.Cache, "envtest", "bin")
	for _, folder := range []string{installed, downloaded} {
		if holdsPrograms(folder) {
			return folder, nil
		}
	}
	log.Info("downloading kube-apiserver and etcd, which happens once", "to", downloaded, "limit", s.Timeout.String())
	if err := s.download(ctx, downloaded); err != nil {
		return "", fmt.Errorf("downloading %s and %s: %w", apiServerProgram, etcdProgram, err)
	}
	return downloaded, nil
}

func holdsPrograms(folder string) bool {
	_, noAPIServer := exec.LookPath(filepath.Join(folder, apiServerProgram))
	_, noEtcd := exec.LookPath(filepath.Join(folder, etcdProgram))
	return noAPIServer == nil && noEtcd == nil
}
