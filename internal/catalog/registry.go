package catalog

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"k8s.io/apimachinery/pkg/util/version"
	"oras.land/oras-go/v2"
	"oras.land/oras-go/v2/content"
	"oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"
)

const chartMediaType = "application/vnd.cncf.helm.chart.content.v1.tar+gzip"

// pullTime bounds all the requests for one chart.
var pullTime = 20 * time.Second

var errPull = errors.New("the registry did not deliver it")

// pullChart takes a reference without its oci://. It must name content that does not change, so that the cache is never stale.
func pullChart(reference string) (files, error) {
	// A tag cannot hold the + of a version, so Helm writes _ for it.
	repository, err := remote.NewRepository(strings.ReplaceAll(reference, "+", "_"))
	if err != nil {
		return nil, err
	}
	pinned := repository.Reference
	_, notVersion := version.ParseSemantic(strings.ReplaceAll(pinned.Reference, "_", "+"))
	if notVersion != nil && pinned.ValidateReferenceAsDigest() != nil {
		return nil, errors.New("it must end in a version, such as :1.2.3, or in a @sha256: digest")
	}

	cacheDir, noCache := os.UserCacheDir()
	name := fmt.Sprintf("%s-%.8x.tgz", filepath.Base(pinned.Repository), sha256.Sum256([]byte(pinned.String())))
	cached := filepath.Join(cacheDir, "slipway", "charts", name)
	if noCache == nil {
		if chart, err := openChart(os.DirFS(filepath.Dir(cached)), filepath.Base(cached)); err == nil {
			return chart, nil
		}
	}

	ctx, cancel := context.WithTimeout(context.Background(), pullTime)
	defer cancel()
	archive, err := download(ctx, repository)
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("%w within %s", errPull, pullTime)
	} else if err != nil {
		return nil, fmt.Errorf("%w: %w", errPull, err)
	}
	chart, err := unpack(archive)
	if err == nil && noCache == nil {
		_ = writeAtomically(cached, archive) // Without a cache, the next start pulls again.
	}
	return chart, err
}

func download(ctx context.Context, repository *remote.Repository) ([]byte, error) {
	host := (&url.URL{Host: repository.Reference.Registry}).Hostname()
	address, _ := netip.ParseAddr(host)
	repository.PlainHTTP = host == "localhost" || address.IsLoopback()
	repository.Client = &auth.Client{Cache: auth.NewCache(), Credential: dockerLogin}

	_, raw, err := oras.FetchBytes(ctx, repository, repository.Reference.Reference, oras.DefaultFetchBytesOptions)
	if err != nil {
		return nil, err
	}
	var manifest ocispec.Manifest
	if err := json.Unmarshal(raw, &manifest); err != nil {
		return nil, fmt.Errorf("reading its manifest: %w", err)
	}
	for _, layer := range manifest.Layers {
		if layer.MediaType != chartMediaType {
			continue
		}
		if layer.Size > maxArchiveBytes {
			return nil, tooLarge("the archive", maxArchiveBytes)
		}
		return content.FetchAll(ctx, repository, layer)
	}
	return nil, errors.New("it is not a Helm chart")
}

// dockerLogin is asked only by a registry that wants a login or a token.
func dockerLogin(ctx context.Context, host string) (auth.Credential, error) {
	if _, err := os.UserHomeDir(); err != nil && os.Getenv("DOCKER_CONFIG") == "" {
		return auth.EmptyCredential, nil // With no home there is no login, and a public chart needs none.
	}
	store, err := credentials.NewStoreFromDocker(credentials.StoreOptions{})
	if err != nil {
		return auth.EmptyCredential, err
	}
	return credentials.Credential(store)(ctx, host)
}

// writeAtomically writes a file whole or not at all, since other processes share the cache.
func writeAtomically(name string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	temporary, err := os.CreateTemp(filepath.Dir(name), ".pull-*")
	if err != nil {
		return err
	}
	_, err = temporary.Write(content)
	err = errors.Join(err, temporary.Close())
	if err != nil {
		return errors.Join(err, os.Remove(temporary.Name()))
	}
	return os.Rename(temporary.Name(), name)
}
