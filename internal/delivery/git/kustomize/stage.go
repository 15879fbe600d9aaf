package kustomize

import (
	"cmp"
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

const (
	maxClusterFiles = 200
	// The in-memory disk has the repository's files in one folder, and in another the kustomization that lists what is to be built.
	repositoryFolder = "repository"
	parentFolder     = "parent"
)

// editableFields are the fields of a kustomization that neither bring in a secret nor keep a change from being carried back to the files.
var editableFields = []string{
	"apiVersion", "kind", "metadata", "buildMetadata", "sortOptions", "resources", "bases", "components", "namespace",
	"labels", "commonLabels", "commonAnnotations", "configMapGenerator", "generatorOptions",
	"patches", "patchesStrategicMerge", "patchesJson6902",
}

// readOnlyFields are the other fields that neither run a program nor name files in a way that fileCopier cannot check.
var readOnlyFields = []string{"namePrefix", "nameSuffix", "images", "replicas", "replacements", "secretGenerator"}

// IsSupportedField reports whether a ReadOnly build follows a field of a kustomization.
func IsSupportedField(name string) bool {
	return slices.Contains(editableFields, name) || slices.Contains(readOnlyFields, name)
}

// fileCopier copies the files of a build to an in-memory file system. It checks every reference first,
// since Kustomize itself would fetch a URL, or run git.
type fileCopier struct {
	read    Reader
	options Options
	disk    filesys.FileSystem
	seen    map[string]bool
	files   []cluster.File
	size    int
}

func onDisk(file string) string { return path.Join("/", repositoryFolder, file) }

func (s *fileCopier) copy(file string) (content string, exists bool, err error) {
	content, exists, err = s.read(file)
	if err != nil {
		return "", false, err
	}
	if !exists || s.disk.Exists(onDisk(file)) {
		return content, exists, nil
	}
	s.files = append(s.files, cluster.File{Path: file, Content: content})
	s.size += len(content)
	maxFiles := cmp.Or(s.options.MaxFiles, maxClusterFiles)
	maxBytes := values.MaxBytes * (maxFiles / maxClusterFiles)
	if s.size > maxBytes || len(s.files) > maxFiles {
		return "", false, unsupported("With %s, the files to build are over the limit of %d files or %d MiB.", file, maxFiles, maxBytes>>20)
	}
	return content, true, s.disk.WriteFile(onDisk(file), []byte(content))
}

func (s *fileCopier) put(file string, k types.Kustomization) error {
	// An empty list of resources is not written, and Kustomize refuses a file with nothing else.
	k.MetaData = &types.ObjectMeta{Name: "copy"}
	text, err := yaml.Marshal(k)
	return errors.Join(err, s.disk.WriteFile(onDisk(file), text))
}

// resource copies a file of manifests, or a folder with all that its kustomization refers to.
func (s *fileCopier) resource(at string) error {
	if s.seen[at] {
		return nil
	}
	s.seen[at] = true
	content, exists, err := s.copy(at)
	if err != nil {
		return err
	}
	if exists {
		return checkYAML(at, content)
	}
	var found []cluster.File
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		file := path.Join(at, name)
		content, exists, err := s.copy(file)
		if err != nil {
			return err
		}
		if exists {
			found = append(found, cluster.File{Path: file, Content: content})
		}
	}
	switch len(found) {
	case 0:
		return refuse("%s is neither a file nor a folder with a kustomization.", at)
	case 1:
		return s.kustomization(found[0].Path, found[0].Content)
	default:
		return refuse("%s holds more than one kustomization, and Kustomize accepts only one.", at)
	}
}

func (s *fileCopier) kustomization(file, content string) error {
	document, problems := values.Parse(file, content)
	if document == nil {
		return unreadable(file, problems[0])
	}
	for _, key := range document.Keys("") {
		followed := slices.Contains(editableFields, key) || s.options.ReadOnly && IsSupportedField(key)
		if !followed {
			return unsupported("%s uses %s, which Slipway does not follow.", file, key)
		}
	}
	var k types.Kustomization
	if err := k.Unmarshal([]byte(content)); err != nil {
		return refuse("%s cannot be read: %v", file, err)
	}
	if k.CheckEmpty() != nil {
		return refuse("%s is empty, which Kustomize refuses.", file)
	}
	modernise(&k)
	for _, reference := range slices.Concat(k.Resources, k.Components) {
		target, err := Resolve(file, reference)
		if err != nil {
			return err
		}
		if err := s.resource(target); err != nil {
			return err
		}
	}
	for _, reference := range dataFiles(k) {
		if _, err := s.copyReferenced(file, reference); err != nil {
			return err
		}
	}
	var patches []types.Patch
	for _, patch := range k.Patches {
		kept, err := s.patch(file, patch)
		if err != nil {
			return err
		}
		patches = append(patches, kept...)
	}
	k.Patches = patches
	return s.put(file, k)
}

// copyReferenced copies a file that a patch or a generator refers to.
func (s *fileCopier) copyReferenced(from, reference string) (content string, err error) {
	file, err := Resolve(from, reference)
	if err != nil {
		return "", err
	}
	content, exists, err := s.copy(file)
	if err == nil && !exists {
		err = refuse("%s refers to %s, which is missing.", from, file)
	}
	return content, err
}

// patch checks a patch, and returns what is to be applied of it.
func (s *fileCopier) patch(from string, patch types.Patch) (kept []types.Patch, err error) {
	text := patch.Patch
	if patch.Path != "" {
		text, err = s.copyReferenced(from, patch.Path)
		if err != nil {
			return nil, err
		}
	}
	for _, part := range split(text) {
		// Kustomize expands YAML aliases without limit, so each patch first goes through a parser that has one.
		if _, err := yaml.YAMLToJSON([]byte(part.text)); err != nil {
			return nil, refuse("A patch of %s is not valid YAML.", from)
		}
		if s.mayPatchPresentObject(part.text) {
			kept = append(kept, types.Patch{Patch: part.text, Options: patch.Options})
		}
	}
	if patch.Target != nil || !slices.Contains(s.options.Partial, from) {
		return []types.Patch{patch}, nil
	}
	return kept, nil
}

// mayPatchPresentObject is false only for a patch that is empty, or that plainly names another object.
func (s *fileCopier) mayPatchPresentObject(patch string) bool {
	object, err := Parse(patch)
	if err != nil {
		return true
	}
	if len(object.Data) == 0 {
		return false
	}
	if object.Name == "" || strings.HasSuffix(object.Kind, "List") {
		return true
	}
	return slices.ContainsFunc(s.options.Present, func(ref cluster.Ref) bool { return ref.Kind == object.Kind && ref.Name == object.Name })
}

// Resolve returns the path that a kustomization refers to, from the repository's root. It refuses a URL.
func Resolve(from, reference string) (string, error) {
	target := path.Join(path.Dir(from), reference)
	remote := strings.ContainsAny(reference, ":@?") || strings.HasPrefix(strings.ToLower(reference), "github.com")
	if remote || path.IsAbs(reference) || strings.HasPrefix(target+"/", "../") {
		return "", unsupported("%s refers to something outside the repository, which Slipway does not fetch.", from)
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

// dataFiles returns the files that a kustomization's generators and replacements read.
func dataFiles(k types.Kustomization) (files []string) {
	var generators []types.GeneratorArgs
	for _, generator := range k.ConfigMapGenerator {
		generators = append(generators, generator.GeneratorArgs)
	}
	for _, generator := range k.SecretGenerator {
		generators = append(generators, generator.GeneratorArgs)
	}
	for _, generator := range generators {
		files = append(files, generator.EnvSources...)
		for _, source := range generator.FileSources {
			files = append(files, source[strings.Index(source, "=")+1:])
		}
	}
	for _, replacement := range k.Replacements {
		if replacement.Path != "" {
			files = append(files, replacement.Path)
		}
	}
	return files
}

func checkYAML(file, content string) error {
	_, problems := values.Read(values.Source{Name: file, Bytes: []byte(content)})
	if !problems.HasBlocker() {
		return nil
	}
	refusal := unreadable(file, problems.Where(cluster.Problem.Blocks)[0])
	for _, part := range split(content) {
		var manifest map[string]any
		if yaml.UnmarshalStrict([]byte(part.text), &manifest) != nil {
			return refusal
		}
	}
	// The file is sound, and only over one of Slipway's own limits.
	return UnsupportedError{refusal}
}
