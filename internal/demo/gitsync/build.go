package gitsync

import (
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	k8syaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"

	"slipway.dev/slipway/internal/demo/sim"
)

const kustomizationFile = "kustomization.yaml"

// kustomization has the only fields of kustomization.yaml that the Git sync supports. A file with any other is refused.
type kustomization struct {
	APIVersion string         `json:"apiVersion"`
	Kind       string         `json:"kind"`
	Metadata   map[string]any `json:"metadata"`
	Resources  []string       `json:"resources"`
}

// build returns the objects of a file, or all that a folder's kustomization leads to. via lists the folders that led to it.
func build(files map[string]string, name string, via ...string) (objects []*sim.Object, err error) {
	if slices.Contains(via, name) {
		return nil, fmt.Errorf("%s includes itself", name)
	}
	if text, isFile := files[name]; isFile {
		objects, err = readManifests(text)
		if err != nil {
			return nil, fmt.Errorf("reading %s: %w", name, err)
		}
		return objects, nil
	}
	file := path.Join(name, kustomizationFile)
	text, isFolder := files[file]
	if !isFolder {
		return nil, fmt.Errorf("%s is no file, and no folder with a %s", name, kustomizationFile)
	}
	var k kustomization
	if err := yaml.UnmarshalStrict([]byte(text), &k); err != nil {
		return nil, fmt.Errorf("reading %s, of which the demo follows only resources: %w", file, err)
	}
	for _, resource := range k.Resources {
		found, err := build(files, path.Join(name, resource), append(slices.Clone(via), name)...)
		if err != nil {
			return nil, err
		}
		objects = append(objects, found...)
	}
	return objects, nil
}

func readManifests(text string) (objects []*sim.Object, err error) {
	for decoder := k8syaml.NewYAMLToJSONDecoder(strings.NewReader(text)); ; {
		var o *sim.Object
		switch err := decoder.Decode(&o); {
		case errors.Is(err, io.EOF):
			return objects, nil
		case err != nil:
			return nil, err
		case o == nil:
		case o.GetName() == "":
			return nil, fmt.Errorf("a %s has no name", o.GetKind())
		default:
			objects = append(objects, o)
		}
	}
}
