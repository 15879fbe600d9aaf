package folder

import (
	"encoding/json"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery/git/kustomize"
)

const (
	// maxFiles bounds one run of Kustomize, which takes seconds at this size.
	maxFiles = 2000
	// maxPatchedEntries is the size up to which a folder with patches is built whole, to see that each patch finds its object.
	maxPatchedEntries = 100
)

// version is a repository before or after a change.
type version struct {
	files  *checkout
	levels []level
	query  Query
	// own are the objects of the cluster's own entries, before any level transforms them.
	own []kustomize.Object
}

// selection says what is built together with the cluster's own entries.
type selection struct {
	// neighbours has the paths of the other resources.
	neighbours map[string]bool
	// present are the objects of all that is built.
	present []cluster.Ref
}

// selectNeighbours picks the neighbours that the change can affect, or that the kustomizations need.
func selectNeighbours(levels []level, neighbours []neighbour, query Query, own []cluster.Ref) selection {
	whole := make([]bool, len(levels))
	for i := range levels {
		whole[i] = slices.ContainsFunc(levels[i:], level.linksObjects)
	}
	first := levels[0]
	hasPatches := slices.ContainsFunc(first.fields(), func(field string) bool { return strings.HasPrefix(field, "patches") })
	whole[0] = whole[0] || hasPatches && len(first.resources) <= maxPatchedEntries

	selected := selection{neighbours: map[string]bool{}, present: slices.Clone(own)}
	for _, n := range neighbours {
		if n.refusal == nil && (whole[n.level] || n.isBuiltOn(query.Own)) {
			selected.neighbours[n.path] = true
			selected.present = append(selected.present, n.refs...)
		}
	}
	return selected
}

// buildOwn builds the cluster's own entries, as if nothing above them transformed them.
func (v *version) buildOwn() (err error) {
	alone := v.levels[0]
	alone.transforms = nil
	if v.query.Namespace != "" {
		namespace, _ := json.Marshal(v.query.Namespace) // A string always encodes.
		alone.transforms = map[string]json.RawMessage{"namespace": namespace}
	}
	v.own, err = v.build([]level{alone}, selection{})
	return err
}

// buildWithOthers is build, which it saves where that could only give the cluster's own objects again.
func (v *version) buildWithOthers(levels []level, selected selection) ([]kustomize.Object, error) {
	transforms := slices.ContainsFunc(levels, func(l level) bool { return len(l.transforms) > 0 })
	if !transforms && len(selected.neighbours) == 0 && v.query.Namespace == "" {
		return v.own, nil
	}
	return v.build(levels, selected)
}

// build runs Kustomize from the outermost level, on the cluster's own entries and the selected ones.
func (v *version) build(levels []level, selected selection) ([]kustomize.Object, error) {
	options := kustomize.Options{ReadOnly: true, MaxFiles: maxFiles, Present: selected.present}
	shortened := map[string]string{}
	for i, l := range levels {
		var kept []string
		for at, target := range l.paths {
			if leadsToCluster(levels, i, target, v.query) || selected.neighbours[target] {
				kept = append(kept, l.resources[at])
			}
		}
		text, err := l.withResources(kept)
		if err != nil {
			return nil, err
		}
		shortened[l.file] = text
		if len(kept) < len(l.resources) || len(options.Partial) > 0 {
			options.Partial = append(options.Partial, l.file)
		}
	}
	read := func(file string) (string, bool, error) {
		if text, isLevel := shortened[file]; isLevel {
			return text, true, nil
		}
		return v.files.read(file)
	}
	built, err := kustomize.Build(read, levels[len(levels)-1].folder(), options)
	return built.Objects, err
}

// withOnly returns the levels with no transform but one field of one file.
func withOnly(levels []level, file, field string) []level {
	levels = slices.Clone(levels)
	for i, l := range levels {
		levels[i].transforms = nil
		if value, set := l.transforms[field]; set && l.file == file {
			levels[i].transforms = map[string]json.RawMessage{field: value}
		}
	}
	return levels
}

func refsOf(objects []kustomize.Object) (refs []cluster.Ref) {
	for _, object := range objects {
		refs = append(refs, object.Ref)
	}
	return refs
}
