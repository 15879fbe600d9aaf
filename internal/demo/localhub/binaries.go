package localhub

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
)

const kubernetesSeries = "1.34"

// Source says where the hub's programs may come from.
type Source struct {
	// Assets, when set, is the only folder that is tried.
	Assets string
	// Cache holds hub/bin, which `make run` fills, and envtest/bin, where a download goes.
	Cache string
	// IndexURL lists envtest's releases, and Wait bounds the download.
	IndexURL string
	Wait     time.Duration
}

// DefaultSource is $KUBEBUILDER_ASSETS, or else the user's cache and envtest's own releases.
func DefaultSource() (Source, error) {
	if assets := os.Getenv("KUBEBUILDER_ASSETS"); assets != "" {
		return Source{Assets: assets}, nil
	}
	cache, err := os.UserCacheDir()
	return Source{Cache: filepath.Join(cache, "slipway"), IndexURL: envtest.DefaultBinaryAssetsIndexURL, Wait: 90 * time.Second}, err
}

// Binaries returns a folder that holds kube-apiserver and etcd.
func (s Source) Binaries(ctx context.Context, log *slog.Logger) (string, error) {
	if s.Assets != "" {
		assets, err := filepath.Abs(s.Assets)
		if err == nil && !holdsPrograms(assets) {
			err = fmt.Errorf("the folder %s, which KUBEBUILDER_ASSETS names, does not hold both %s and %s", assets, apiServerProgram, etcdProgram)
		}
		return assets, err
	}
	installed, downloaded := filepath.Join(s.Cache, "hub", "bin"), filepath.Join(s.Cache, "envtest", "bin")
	for _, folder := range []string{installed, downloaded} {
		if holdsPrograms(folder) {
			return folder, nil
		}
	}
	log.Info("downloading kube-apiserver and etcd, which happens once", "to", downloaded, "limit", s.Wait.String())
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

// download unpacks beside the destination and then renames, so that half a program is never taken for a whole one.
func (s Source) download(ctx context.Context, destination string) error {
	if err := os.MkdirAll(filepath.Dir(destination), 0o755); err != nil {
		return err
	}
	staging, err := os.MkdirTemp(filepath.Dir(destination), "partial-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(staging)

	// envtest only downloads on its way to starting servers, and takes no context. An etcd that
	// prints its version and exits stops it there, so a download that is given up on starts nothing.
	etcd := &envtest.Etcd{DataDir: staging}
	etcd.Configure().Enable("version")
	environment := envtest.Environment{
		ControlPlane:                 envtest.ControlPlane{Etcd: etcd},
		UseExistingCluster:           new(false),
		DownloadBinaryAssets:         true,
		DownloadBinaryAssetsVersion:  kubernetesSeries,
		DownloadBinaryAssetsIndexURL: s.IndexURL,
		BinaryAssetsDirectory:        staging,
	}
	ctrllog.SetLogger(logr.Discard())
	done := make(chan error, 1)
	go func() {
		_, err := environment.Start()
		done <- err
	}()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(s.Wait):
		return fmt.Errorf("not finished after %s", s.Wait)
	case err = <-done:
	}
	if etcd.Path == "" {
		return err
	}
	unpacked := filepath.Dir(etcd.Path)
	if !holdsPrograms(unpacked) {
		return fmt.Errorf("the archive lacks one of them: %w", err)
	}
	// Another demo may have finished the same download first.
	if err := os.Rename(unpacked, destination); err != nil && !holdsPrograms(destination) {
		return err
	}
	return nil
}
