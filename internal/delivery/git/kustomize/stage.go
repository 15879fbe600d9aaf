package kustomize

import (
	"errors"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/yaml"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/values"
)

const maxFiles = 200

// allowedFields are the fields of a kustomization that can neither run a program nor bring in a secret.
var allowedFields = []string{
	"apiVersion", "kind", "metadata", "buildMetadata", "sortOptions", "resources", "bases", "components", "namespace",
	"labels", "commonLabels", "commonAnnotations", "configMapGenerator", "generatorOptions",
	"patches", "patchesStrategicMerge", "patchesJson6902",
}

// fileCopier copies the files of a build to an in-memory file system. It checks every reference first,
// since Kustomize itself would fetch a URL, or run git.
type fileCopier struct {
	read  Reader
	disk  filesys.FileSystem
	seen  map[string]bool
	files []cluster.File
	size  int
}

func (s *fileCopier) copy(file string) (content string, exists bool, err error) {
	content, exists, err = s.read(file)
	if err != nil {
		return "", false, err
	}
	if !exists || s.disk.Exists("/"+file) {
		return content, exists, nil
	}
	s.files = append(s.files, cluster.File{Path: file, Content: content})
	s.size += len(content)
	if s.size > values.MaxBytes || len(s.files) > maxFiles {
		return "", false, refuse("With %s, the cluster's files are over the limit of %d files or %d MiB.", file, maxFiles, values.MaxBytes>>20)
	}
	return content, true, s.disk.WriteFile("/"+file, []byte(content))
}

func (s *fileCopier) put(file string, k types.Kustomization) error {
	text, err := yaml.Marshal(k)
	return errors.Join(err, s.disk.WriteFile("/"+file, text))
}

// resource copies a file of manifests, or a folder with all that its kustomization refers to.
func (s *fileCopier) resource(at string) (isFile bool, err error) {
	if s.seen[at] {
		return false, nil
	}
	s.seen[at] = true
	content, exists, err := s.copy(at)
	if err != nil {
		return false, err
	}
	if exists {
		return true, checkYAML(at, content)
	}
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		file := path.Join(at, name)
		content, exists, err := s.copy(file)
		if err != nil {
			return false, err
		}
		if exists {
			return false, s.kustomization(file, content)
		}
	}
	return false, refuse("%s is neither a file nor a folder with a kustomization.", at)
}

func (s *fileCopier) kustomization(file, content string) error {
	document, problems := values.Parse(file, content)
	if document == nil {
		return unreadable(file, problems[0])
	}
	for _, key := range document.Keys("") {
		if !slices.Contains(allowedFields, key) {
			return refuse("%s uses %s, which Slipway does not follow.", file, key)
		}
	}
	var k types.Kustomization
	if err := k.Unmarshal([]byte(content)); err != nil {
		return refuse("%s cannot be read: %v", file, err)
	}
	modernise(&k)
	for _, reference := range slices.Concat(k.Resources, k.Components) {
		target, err := resolve(file, reference)
		if err != nil {
			return err
		}
		if _, err := s.resource(target); err != nil {
			return err
		}
	}
	for _, reference := range generatorSources(k) {
		if _, err := s.copyReferenced(file, reference); err != nil {
			return err
		}
	}
	for _, patch := range k.Patches {
		if err := s.patch(file, patch); err != nil {
			return err
		}
	}
	return s.put(file, k)
}

// copyReferenced copies a file that a patch or a generator refers to.
func (s *fileCopier) copyReferenced(from, reference string) (content string, err error) {
	file, err := resolve(from, reference)
	if err != nil {
		return "", err
	}
	content, exists, err := s.copy(file)
	if err == nil && !exists {
		err = refuse("%s refers to %s, which is missing.", from, file)
	}
	return content, err
}

func (s *fileCopier) patch(from string, patch types.Patch) (err error) {
	if patch.Path != "" {
		patch.Patch, err = s.copyReferenced(from, patch.Path)
		if err != nil {
			return err
		}
	}
	// Kustomize expands YAML aliases without limit, so each patch first goes through a parser that has one.
	for _, part := range split(patch.Patch) {
		if _, err := yaml.YAMLToJSON([]byte(part.text)); err != nil {
			return refuse("A patch of %s cannot be read: %s", from, withoutFileContent(err))
		}
	}
	return nil
}

func resolve(from, reference string) (string, error) {
	target := path.Join(path.Dir(from), reference)
	remote := strings.ContainsAny(reference, ":@?") || strings.HasPrefix(strings.ToLower(reference), "github.com")
	if remote || path.IsAbs(reference) || strings.HasPrefix(target+"/", "../") {
		return "", refuse("%s refers to something outside the repository, which Slipway does not fetch.", from)
	}
	return target, nil
}

// modernise replaces the deprecated fields, of which Kustomize would complain on standard error.
//
//nolint:staticcheck // Reading the deprecated fields is its job.
func modernise(k *types.Kustomization) {
	k.FixKustomization()
	var merges []types.Patch
	for _, patch := range k.PatchesStrategicMerge {
		if text := string(patch); strings.Contains(text, "\n") {
			merges = append(merges, types.Patch{Patch: text})
		} else {
			merges = append(merges, types.Patch{Path: text})
		}
	}
	k.Patches = slices.Concat(merges, k.Patches, k.PatchesJson6902)
	if len(k.CommonLabels) > 0 {
		k.Labels = append(k.Labels, types.Label{Pairs: k.CommonLabels, IncludeSelectors: true})
	}
	k.PatchesStrategicMerge, k.PatchesJson6902, k.CommonLabels, k.BuildMetadata = nil, nil, nil, nil
}

func generatorSources(k types.Kustomization) (files []string) {
	for _, generator := range k.ConfigMapGenerator {
		files = append(files, generator.EnvSources...)
		for _, source := range generator.FileSources {
			files = append(files, source[strings.Index(source, "=")+1:])
		}
	}
	return files
}

func checkYAML(file, content string) error {
	if _, problems := values.Read(values.Source{Name: file, Bytes: []byte(content)}); problems.HasBlocker() {
		return unreadable(file, problems.Where(cluster.Problem.Blocks)[0])
	}
	return nil
}
