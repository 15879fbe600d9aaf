package hive

import (
	"fmt"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/values"
)

const groupsKey = "managedClusterGroups"

// hubValues is a pattern's values-hub.yaml, or the part of one that holds groups.
type hubValues struct {
	*values.Document
	data map[string]any
}

func importHubValues(own *mode, document *values.Document) (found []driver.ImportedCluster, problems cluster.Problems) {
	h := hubValues{document, document.Data(nil)}
	var groups []cluster.Path
	var at cluster.Path
	switch {
	case h.Has("clusterGroup"):
		at = cluster.Path("clusterGroup").Key(groupsKey)
		groups = h.members(at, &problems)
	case h.Has(groupsKey):
		at = groupsKey
		groups = h.members(at, &problems)
	case h.Has(cluster.Path(deployment.section)) || h.Has(cluster.Path(pool.section)):
		groups = []cluster.Path{""}
	default:
		return nil, nil
	}

	for _, group := range groups {
		for _, s := range modes {
			for _, path := range h.members(group.Key(s.section), &problems) {
				found = append(found, withTemplateFor(own, s, h.importEntry(group, path)))
			}
		}
	}
	if len(found) == 0 {
		empty := h.problem(cluster.Blocker, at, "the input holds no cluster: no group in %s has %s or %s",
			groupsKey, deployment.section, pool.section)
		return nil, append(problems, empty)
	}
	var unused []string
	for ; at != ""; at = at.Parent() {
		unused = append(unused, h.others(at.Parent(), at.Segments()[len(at.Segments())-1].Key)...)
	}
	if len(unused) > 0 {
		notice := h.problem(cluster.Notice, cluster.Path(unused[0]),
			"only clusters are imported, which leaves out %s", strings.Join(unused, ", "))
		problems = append(problems, notice)
	}
	return found, problems
}

// members returns the paths in a list or a map. Patterns use both, and a map's keys mean nothing.
func (h hubValues) members(at cluster.Path, problems *cluster.Problems) (paths []cluster.Path) {
	switch value, _ := values.Get(h.data, at); value := value.(type) {
	case nil:
	case []any:
		for i := range value {
			paths = append(paths, at.Index(i))
		}
	case map[string]any:
		for _, key := range h.Keys(at) {
			if value[key] != nil { // A null is how one file removes another's entry.
				paths = append(paths, at.Key(key))
			}
		}
	default:
		*problems = append(*problems, h.problem(cluster.Blocker, at, "%s must be a list or a map", at))
	}
	return paths
}

// others returns the paths of a map's keys, but for those that are used.
func (h hubValues) others(at cluster.Path, used ...string) (paths []string) {
	for _, key := range h.Keys(at) {
		if !slices.Contains(used, key) {
			paths = append(paths, string(at.Key(key)))
		}
	}
	return paths
}

func (h hubValues) importEntry(group, at cluster.Path) driver.ImportedCluster {
	imported := driver.ImportedCluster{
		Spec:   cluster.Spec{Name: h.Scalar(at.Key("name"))},
		Locate: func(path cluster.Path) (string, int) { return h.Locate(at.Join(path.Segments()...)) },
	}
	if len(h.Keys(at)) > 0 {
		imported.Spec.Values = h.Subtree(at).Text()
	}
	if imported.Spec.Name == "" {
		imported.Problems = append(imported.Problems, h.problem(cluster.Blocker, at, "%s needs a name", at))
	}
	if name := h.Scalar(group.Key("name")); name != "" {
		imported.Spec.Options = values.Marshal(map[string]any{"group": name})
	} else if group != "" {
		imported.Problems = append(imported.Problems, h.problem(cluster.Blocker, group, "the group %s needs a name", group))
	}
	imported.Spec.Labels = h.labels(group.Key("acmlabels"), &imported.Problems)
	for _, path := range h.others(group, "name", "acmlabels", deployment.section, pool.section) {
		notice := h.problem(cluster.Notice, cluster.Path(path),
			"%s is left out: only a group's name and acmlabels shape its clusters", path)
		imported.Problems = append(imported.Problems, notice)
	}
	return imported
}

// labels reads a list of names and values, or a plain map. Each value stays as it was written.
func (h hubValues) labels(at cluster.Path, problems *cluster.Problems) map[string]string {
	labels := map[string]string{}
	for _, path := range h.members(at, problems) {
		last := path.Segments()[len(path.Segments())-1]
		switch name := h.Scalar(path.Key("name")); {
		case name != "":
			labels[name] = h.Scalar(path.Key("value"))
		case !last.IsIndex && len(h.Keys(path)) == 0:
			labels[last.Key] = h.Scalar(path)
		default:
			*problems = append(*problems, h.problem(cluster.Blocker, path, "%s needs a name and a value", path))
		}
	}
	return labels
}

func (h hubValues) problem(severity cluster.Severity, at cluster.Path, format string, args ...any) cluster.Problem {
	source, line := h.Locate(at)
	return cluster.Problem{Source: source, Line: line, Severity: severity, Message: fmt.Sprintf(format, args...)}
}
