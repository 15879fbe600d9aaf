package localhub

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha512"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"

	"k8s.io/apimachinery/pkg/util/version"
	"sigs.k8s.io/yaml"
)

const (
	kubernetesSeries = "1.34"
	// releaseIndexURL lists the archives of kube-apiserver and etcd that the Kubernetes project builds for envtest.
	releaseIndexURL = "https://raw.githubusercontent.com/kubernetes-sigs/controller-tools/HEAD/envtest-releases.yaml"
)

// archive is an entry of the release index.
type archive struct {
	URL    string `json:"selfLink"`
	SHA512 string `json:"hash"`
}

// download unpacks into a temporary folder and then renames it, so that an interrupted download leaves no broken program.
func (s Source) download(ctx context.Context, destination string) error {
	ctx, cancel := context.WithTimeoutCause(ctx, s.Timeout, fmt.Errorf("not finished after %s", s.Timeout))
	defer cancel()
	packed, err := s.fetchArchive(ctx)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(destination), 0o755); err != nil {
		return err
	}
	staging, err := os.MkdirTemp(filepath.Dir(destination), "partial-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(staging)
	if err := unpack(packed, staging); err != nil {
		return fmt.Errorf("unpacking the archive: %w", err)
	}
	if !holdsPrograms(staging) {
		return errors.New("the archive lacks one of them")
	}
	// Another demo may have finished the same download first.
	if err := os.Rename(staging, destination); err != nil && !holdsPrograms(destination) {
		return err
	}
	return nil
}

func (s Source) fetchArchive(ctx context.Context) ([]byte, error) {
	index, err := get(ctx, http.DefaultClient, s.IndexURL)
	if err != nil {
		return nil, err
	}
	newest, err := newestArchive(index)
	if err != nil {
		return nil, err
	}
	packed, err := get(ctx, http.DefaultClient, newest.URL)
	if err != nil {
		return nil, err
	}
	if fmt.Sprintf("%x", sha512.Sum512(packed)) != newest.SHA512 {
		return nil, fmt.Errorf("the checksum of %s is not the one in the release index", newest.URL)
	}
	return packed, nil
}

// newestArchive picks the latest stable release of kubernetesSeries that is built for this machine.
func newestArchive(indexText []byte) (archive, error) {
	var index struct {
		Releases map[string]map[string]archive `json:"releases"`
	}
	if err := yaml.Unmarshal(indexText, &index); err != nil {
		return archive{}, fmt.Errorf("reading the release index: %w", err)
	}
	var newest archive
	newestPatch := -1
	for name, archives := range index.Releases {
		release, err := version.ParseSemantic(name)
		if err != nil {
			continue
		}
		candidate, built := archives[fmt.Sprintf("envtest-%s-%s-%s.tar.gz", name, runtime.GOOS, runtime.GOARCH)]
		stableInSeries := name == fmt.Sprintf("v%s.%d", kubernetesSeries, release.Patch())
		if built && stableInSeries && int(release.Patch()) > newestPatch {
			newest = candidate
			newestPatch = int(release.Patch())
		}
	}
	if newestPatch < 0 {
		return archive{}, fmt.Errorf("the release index has no Kubernetes %s for %s/%s", kubernetesSeries, runtime.GOOS, runtime.GOARCH)
	}
	return newest, nil
}

func unpack(packed []byte, dir string) error {
	unzipped, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return err
	}
	files := tar.NewReader(unzipped)
	for {
		header, err := files.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		name := path.Base(header.Name)
		if header.Typeflag != tar.TypeReg || !slices.Contains([]string{etcdProgram, apiServerProgram, "kubectl"}, name) {
			continue
		}
		program, err := io.ReadAll(files)
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(dir, name), program, 0o755); err != nil {
			return err
		}
	}
}

// get returns the body of a URL. Any status but 200 is an error.
func get(ctx context.Context, client *http.Client, url string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	reply, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s answered %s", url, reply.Status)
	}
	return io.ReadAll(reply.Body)
}
