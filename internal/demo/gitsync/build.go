package gitsync

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"

	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
	k8syaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"

	"slipway.dev/slipway/internal/demo/sim"
)

const kustomizationFile = "kustomization.yaml"

// kustomization is as much as the sync carries out. A file with more is refused, not half applied.
type kustomization struct {
	APIVersion string         `json:"apiVersion"`
	Kind       string         `json:"kind"`
	Metadata   map[string]any `json:"metadata"`
	Resources  []string       `json:"resources"`
}

// manifest is an object, with the folders and the file through which the root reaches it.
type manifest struct {
	*sim.Object
	via []string
}

// build is what a commit asks for.
type build struct {
	manifests []manifest
	// broken holds the folders and files that could not be read.
	broken map[string]error
}

func buildTree(tree *object.Tree) build {
	b := build{broken: map[string]error{}}
	b.add(tree, []string{"."})
	return b
}

func (b *build) add(tree *object.Tree, via []string) {
	if err := b.read(tree, via); err != nil {
		b.broken[via[len(via)-1]] = err
	}
}

func (b *build) read(tree *object.Tree, via []string) error {
	name := via[len(via)-1]
	if slices.Contains(via[:len(via)-1], name) {
		return errors.New("it includes itself")
	}
	if name != "." {
		entry, err := tree.FindEntry(name)
		if err != nil {
			return err
		}
		if entry.Mode != filemode.Dir {
			return b.readFile(tree, name, via)
		}
	}
	text, err := contents(tree, path.Join(name, kustomizationFile))
	if err != nil {
		return fmt.Errorf("%s: %w", kustomizationFile, err)
	}
	var k kustomization
	if err := yaml.UnmarshalStrict(text, &k); err != nil {
		return fmt.Errorf("%s, of which the demo follows only resources: %w", kustomizationFile, err)
	}
	for _, resource := range k.Resources {
		b.add(tree, slices.Concat(via, []string{path.Join(name, resource)}))
	}
	return nil
}

func (b *build) readFile(tree *object.Tree, name string, via []string) error {
	text, err := contents(tree, name)
	if err != nil {
		return err
	}
	for decoder := k8syaml.NewYAMLToJSONDecoder(bytes.NewReader(text)); ; {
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

func contents(tree *object.Tree, name string) ([]byte, error) {
	file, err := tree.File(name)
	if err != nil {
		return nil, err
	}
	text, err := file.Contents()
	return []byte(text), err
}

// hides reports whether something that came by via may be missing only because a part of the way is broken.
func (b *build) hides(via []string) bool {
	return slices.ContainsFunc(via, func(name string) bool { return b.broken[name] != nil })
}
