package catalog

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/values"
)

const chartKey cluster.Path = "chart"

const (
	chartFile = "Chart.yaml"

	maxArchiveBytes  = 10 << 20
	maxUnpackedBytes = 100 << 20
	maxFileBytes     = 4 << 20
)

// readPackagedChart takes the schema, the defaults and the TemplateSource from a chart in the folder or in a registry.
func readPackagedChart(t *cluster.Template, source string, folder fs.FS) error {
	for _, name := range []string{schemaFile, defaultsFile} {
		if _, err := fs.Stat(folder, name); err == nil {
			return fmt.Errorf("cannot be set in a folder that has its own %s: keep one of the two", name)
		}
	}
	var chart files
	var err error
	if reference, inRegistry := strings.CutPrefix(source, "oci://"); inRegistry {
		chart, err = pullChart(reference)
	} else if name := path.Clean(source); fs.ValidPath(name) && !strings.Contains(source, "://") {
		chart, err = openChart(folder, name)
	} else {
		return errors.New("must be an oci:// reference, or the name of a .tgz file in the template's folder")
	}
	if err != nil {
		return fmt.Errorf("%s: %w", source, err)
	}
	metadata, err := readYAML(chart, chartFile, values.Parse)
	if err != nil {
		return err
	}
	t.Upstream = cluster.TemplateSource{Name: metadata.Scalar("name"), Version: metadata.Scalar("version")}
	return readChart(t, chart)
}

func openChart(folder fs.FS, name string) (files, error) {
	file, err := folder.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	archive, err := io.ReadAll(io.LimitReader(file, maxArchiveBytes+1))
	if err != nil {
		return nil, err
	}
	return unpack(archive)
}

func tooLarge(what string, limit int) error {
	return fmt.Errorf("%s is larger than the limit of %d MiB", what, limit>>20)
}

// unpack keeps the chart's own three files in memory. Nothing is written to disk.
func unpack(archive []byte) (files, error) {
	if len(archive) > maxArchiveBytes {
		return nil, tooLarge("the archive", maxArchiveBytes)
	}
	unzipped, err := gzip.NewReader(bytes.NewReader(archive))
	if err != nil {
		return nil, fmt.Errorf("it is not a .tgz file: %w", err)
	}
	limited := &io.LimitedReader{R: unzipped, N: maxUnpackedBytes}
	found, err := chartFiles(tar.NewReader(limited))
	switch {
	case limited.N == 0:
		return nil, tooLarge("the unpacked chart", maxUnpackedBytes)
	case err != nil:
		return nil, fmt.Errorf("reading the archive: %w", err)
	case found[chartFile] == nil:
		return nil, fmt.Errorf("it has no %s, so it is not what `helm package` makes", chartFile)
	case found[schemaFile] == nil:
		return nil, fmt.Errorf("the chart has no %s to make a form of", schemaFile)
	}
	return func(name string) ([]byte, error) {
		if content, ok := found[name]; ok {
			return content, nil
		}
		return nil, fs.ErrNotExist
	}, nil
}

func chartFiles(entries *tar.Reader) (map[string][]byte, error) {
	found := map[string][]byte{}
	for {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return found, nil
		} else if err != nil {
			return nil, err
		}
		// A chart lies in one top folder, and its subcharts' files further down.
		_, name, _ := strings.Cut(path.Clean(header.Name), "/")
		if header.Typeflag != tar.TypeReg || !slices.Contains([]string{chartFile, schemaFile, defaultsFile}, name) {
			continue
		}
		if header.Size > maxFileBytes {
			return nil, tooLarge(name, maxFileBytes)
		}
		found[name], err = io.ReadAll(entries)
		if err != nil {
			return nil, err
		}
	}
}

func namesRegistry(folder fs.FS) bool {
	descriptor, err := readYAML(filesOf(folder), descriptorFile, values.Parse)
	return err == nil && strings.HasPrefix(descriptor.Scalar(chartKey), "oci://")
}
