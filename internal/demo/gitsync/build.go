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

// manifest is an object in the repository. via lists the folders that lead from the root to its file, and then the file.
type manifest struct {
	*sim.Object
	via []string
}

// build is the result of following a commit's kustomizations from the root.
type build struct {
	files     map[string]string
	manifests []manifest
	// broken holds the folders and files that could not be read.
	broken map[string]error
}

func buildFiles(files map[string]string) build {
	b := build{files: files, broken: map[string]error{}}
	b.add([]string{"."})
	return b
}

func (b *build) add(via []string) {
	if err := b.read(via); err != nil {
		b.broken[via[len(via)-1]] = err
	}
}

func (b *build) read(via []string) error {
	name := via[len(via)-1]
	if slices.Contains(via[:len(via)-1], name) {
		return errors.New("it includes itself")
	}
	if text, isFile := b.files[name]; isFile {
		return b.readManifests(text, via)
	}
	text, isFolder := b.files[path.Join(name, kustomizationFile)]
	if !isFolder {
		return errors.New("there is no such file, and no such folder with a " + kustomizationFile)
	}
	var k kustomization
	if err := yaml.UnmarshalStrict([]byte(text), &k); err != nil {
		return fmt.Errorf("%s, of which the demo follows only resources: %w", kustomizationFile, err)
	}
	for _, resource := range k.Resources {
		b.add(slices.Concat(via, []string{path.Join(name, resource)}))
	}
	return nil
}

func (b *build) readManifests(text string, via []string) error {
	for decoder := k8syaml.NewYAMLToJSONDecoder(strings.NewReader(text)); ; {
		var o *sim.Object
		switch err := decoder.Decode(&o); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case o == nil:
		case o.GetName() == "":
			return fmt.Errorf("a %s has no name", o.GetKind())
		default:
			b.manifests = append(b.manifests, manifest{o, via})
		}
	}
}

// brokenAlong reports whether any of the paths could not be read. Objects behind such a path must not be pruned.
func (b *build) brokenAlong(via []string) bool {
	return slices.ContainsFunc(via, func(name string) bool { return b.broken[name] != nil })
}
