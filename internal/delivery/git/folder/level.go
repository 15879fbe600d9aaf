package folder

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery/git/kustomize"
	"slipway.dev/slipway/internal/delivery/git/repo"
	"slipway.dev/slipway/internal/values"
)

// inertFields are the fields of a kustomization that change no object.
var inertFields = []string{"apiVersion", "kind", "metadata", "buildMetadata", "sortOptions", "resources", "bases"}

// level is the kustomization of a folder, or of a folder above it that lists it.
type level struct {
	file string
	// text is the file as Git has it, without the change, so that messages name lines which people can look up.
	text string
	// generated is set if the folder has no kustomization, so that Flux makes one up.
	generated bool
	// resources are as the file spells them, and paths are the same from the repository's root.
	resources, paths []string
	// transforms are the fields that change or add objects.
	transforms map[string]json.RawMessage
}

func (l level) folder() string { return path.Dir(l.file) }

// withPaths returns the level with its paths set.
func (l level) withPaths() level {
	folder, _ := path.Split(l.file)
	l.paths = make([]string, len(l.resources))
	for i, resource := range l.resources {
		if isPlainName(resource) {
			l.paths[i] = folder + resource
		} else {
			l.paths[i] = path.Join(folder, resource)
		}
	}
	return l
}

// isPlainName reports whether a resource is just a name in the kustomization's folder.
// Most are, and cleaning thousands of paths would slow each delivery.
func isPlainName(resource string) bool {
	return resource != "" && resource != "." && resource != ".." && strings.IndexByte(resource, '/') < 0
}

// locate returns the file and line of a field, as in "clusters/acme/kustomization.yaml:3".
func (l level) locate(field cluster.Path) string {
	document, _ := values.Parse(l.file, l.text)
	if document == nil || !document.Has(field) {
		return l.file
	}
	return fmt.Sprintf("%s:%d", l.file, document.Line(field))
}

func (l level) locateResource(resource string) string {
	if l.generated {
		return l.folder()
	}
	inGit, _ := parseLevel(l.file, l.text) // A file that cannot be read has no resources, and is named without a line.
	at := slices.Index(inGit.resources, resource)
	if at < 0 {
		return l.file
	}
	return l.locate(cluster.Path("resources").Index(at))
}

// levels returns a folder's kustomization, and then each one above that lists the one before. An engine may start from any of them.
func (c *checkout) levels(folder string) ([]level, error) {
	first, err := c.firstLevel(folder)
	if err != nil {
		return nil, err
	}
	levels := []level{first.withPaths()}
	for above := folder; above != "."; {
		above = path.Dir(above)
		file, err := c.kustomizationIn(above)
		if err != nil {
			return nil, err
		}
		if file == "" {
			continue
		}
		parent, err := c.readLevel(file)
		if err != nil {
			return nil, err
		}
		parent = parent.withPaths()
		if slices.Contains(parent.paths, levels[len(levels)-1].folder()) {
			levels = append(levels, parent)
		}
	}
	return levels, nil
}

func (c *checkout) firstLevel(folder string) (level, error) {
	file, err := c.kustomizationIn(folder)
	if err != nil {
		return level{}, err
	}
	if file != "" {
		return c.readLevel(file)
	}
	resources, err := c.manifestsUnder(folder, "")
	return level{file: path.Join(folder, KustomizationNames[0]), generated: true, resources: resources}, err
}

func (c *checkout) readLevel(file string) (level, error) {
	text, _, err := c.read(file)
	if err != nil {
		return level{}, err
	}
	folded := kustomize.Fold(text, "")
	l, err := parseLevel(file, folded.Text)
	if err != nil {
		return parseLevel(file, text) // Only the whole text gives the right line.
	}
	resources, unfolded := folded.UnfoldList(l.resources)
	if !unfolded {
		return parseLevel(file, text)
	}
	l.text, l.resources = text, resources
	return l, nil
}

func parseLevel(file, text string) (level, error) {
	l := level{file: file, text: text}
	if document, problems := values.Parse(file, text); document == nil {
		return l, refuse("%s:%d cannot be read: %s. Mend it in Git, then try again.", file, problems[0].Line, problems[0].Message)
	}
	var lists struct{ Resources, Bases []string }
	if err := cmp.Or(yaml.Unmarshal([]byte(text), &lists), yaml.Unmarshal([]byte(text), &l.transforms)); err != nil {
		return l, refuse("%s cannot be read: its resources are not a list of paths. Mend it in Git, then try again.", l.locate("resources"))
	}
	l.resources = slices.Concat(lists.Resources, lists.Bases)
	maps.DeleteFunc(l.transforms, func(field string, _ json.RawMessage) bool { return slices.Contains(inertFields, field) })
	return l, nil
}

func (l level) fields() []string { return slices.Sorted(maps.Keys(l.transforms)) }

// checkSupported refuses a field whose effect on the cluster Slipway cannot work out.
func (l level) checkSupported() error {
	for _, field := range l.fields() {
		if !kustomize.IsSupportedField(field) {
			return refuse("%s uses %s, which may change the cluster and which Slipway cannot build. "+
				"Move it into a subfolder with what it is meant for, then try again.", l.locate(cluster.Path("").Key(field)), field)
		}
	}
	return nil
}

// linksObjects reports whether what the kustomization makes of one object can depend on any other.
func (l level) linksObjects() bool {
	for _, field := range []string{"configMapGenerator", "secretGenerator"} {
		var generators []struct{ Behavior string }
		_ = json.Unmarshal(l.transforms[field], &generators) // The build reports a malformed one.
		if slices.ContainsFunc(generators, func(generator struct{ Behavior string }) bool { return generator.Behavior != "" }) {
			return true
		}
	}
	return l.transforms["replacements"] != nil || l.transforms["components"] != nil
}

// withResources returns the kustomization's text with other resources.
func (l level) withResources(resources []string) (string, error) {
	fields := map[string]any{"resources": append([]string{}, resources...)}
	for field, value := range l.transforms {
		fields[field] = value
	}
	text, err := yaml.Marshal(fields)
	return string(text), err
}

// ParentNamespace returns the namespace that a folder's kustomization, or one above it, gives all objects, or "".
func ParentNamespace(tree *repo.Tree, folder string) (string, error) {
	levels, err := newCheckout(tree).levels(folder)
	return namespaceOf(levels), err
}

func namespaceOf(levels []level) (namespace string) {
	for _, l := range levels {
		_ = json.Unmarshal(l.transforms["namespace"], &namespace) // One that is absent or malformed leaves the last.
	}
	return namespace
}
