package plan

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/diff"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/schema"
	"slipway.dev/slipway/internal/values"
)

// A summary stays short: the diffs have the rest.
const (
	maxFieldChanges = 12
	maxShownValue   = 60
)

type summary []cluster.Change

func (s *summary) add(destructive bool, format string, args ...any) {
	*s = append(*s, cluster.Change{Text: fmt.Sprintf(format, args...), Destructive: destructive})
}

// describeShape is the summary of a new cluster.
func describeShape(shape cluster.Shape) (s summary) {
	if shape.Version != "" {
		s.add(false, "version: %s", shape.Version)
	}
	if shape.Clusters() > 1 {
		s.add(false, "%d clusters of this shape", shape.Clusters())
	}
	for _, pool := range shape.Pools {
		s.add(false, "%s: %s", pool.Title(), machines(pool))
	}
	return s
}

func machines(pool cluster.Pool) string {
	if pool.MachineType() == "" {
		return pool.Size()
	}
	return pool.Size() + " (" + pool.MachineType() + ")"
}

// shapeChanges says what an update does to the cluster's shape.
func shapeChanges(before, after outlined) (s summary) {
	was, now := before.Shape(), after.Shape()
	if from, to := before.in.Template.Name, after.in.Template.Name; from != to && was.Version == now.Version {
		s.add(true, "template: %s -> %s, which can replace every machine", from, to)
	} else if from != to {
		s.add(false, "template: %s -> %s", from, to)
	}
	for _, d := range differences(asData(before.in.Spec.Choices), asData(after.in.Spec.Choices)) {
		s.add(false, "%s: %s -> %s", d.Path, shown(d.Before), shown(d.After))
	}
	if was.Version != now.Version {
		downgrade := driver.CompareVersions(now.Version, was.Version) < 0
		s.add(downgrade, "version: %s -> %s", cmp.Or(was.Version, "unset"), cmp.Or(now.Version, "unset"))
	}
	if now.Hibernating && !was.Hibernating {
		s.add(false, "hibernate: all machines are stopped, and keep their disks")
	} else if was.Hibernating && !now.Hibernating {
		s.add(false, "resume: the machines are started again")
	}
	if was.Clusters() != now.Clusters() {
		s.add(now.Clusters() < was.Clusters(), "clusters of this shape: %d -> %d", was.Clusters(), now.Clusters())
	}
	s.pools(was, now)
	s.parts(before.Parts, after.Parts)
	return s
}

// fieldChanges says what an update does to the other fields. It shows no value from the hub, which could be a secret.
func fieldChanges(before, after outlined) (s summary) {
	inValues := differences(before.in.Merged, after.in.Merged)
	if before.in.Template.Name != after.in.Template.Name {
		inValues = ownDifferences(before.in, after.in, inValues)
	}
	fields := otherFields(before, after, inValues)
	for _, d := range fields[:min(len(fields), maxFieldChanges)] {
		s.add(false, "%s: %s -> %s", d.Path, shown(d.Before), shown(d.After))
	}
	if more := len(fields) - maxFieldChanges; more > 0 {
		s.add(false, "and %d more: see the diffs", more)
	}
	return s
}

// ownDifferences is for a change of template. It leaves out the defaults that differ, and the values that only moved.
func ownDifferences(current, next driver.Input, inEffect []diff.Difference) []diff.Difference {
	moved, _ := values.Parse("", current.Spec.Values)
	types, err := schema.Compile(next.Template.Schema)
	if moved != nil && err == nil {
		if _, err := migrate(moved, next.Template.Moves, types); err == nil {
			current.Overrides = types.Read(moved)
		}
	}
	return slices.DeleteFunc(differences(current.Overrides, next.Overrides), func(d diff.Difference) bool {
		return !slices.ContainsFunc(inEffect, d.Overlaps)
	})
}

func (s *summary) pools(before, after cluster.Shape) {
	for _, pool := range after.Pools {
		was, existed := before.Pool(pool.Name)
		if !existed {
			s.add(false, "%s: added, with %s", pool.Title(), machines(pool))
			continue
		}
		if was.Count() != pool.Count() {
			s.add(pool.Nodes() < was.Nodes(), "%s: %s -> %s", pool.Title(), was.Count(), pool.Size())
		}
		if was.Machine != pool.Machine {
			from, to := cmp.Or(was.Machine, "the default"), cmp.Or(pool.Machine, "the default")
			s.add(true, "%s: %s -> %s, which replaces its machines", pool.Title(), from, to)
		} else if from, to := was.InstanceType, pool.InstanceType; from != "" && to != "" && from != to {
			s.add(true, "%s: %s -> %s, which replaces its machines", pool.Title(), from, to)
		}
	}
	for _, pool := range before.Pools {
		if _, kept := after.Pool(pool.Name); !kept {
			s.add(true, "%s: removed, with its %s", pool.Title(), pool.Size())
		}
	}
}

func (s *summary) parts(before, after []string) {
	for _, part := range after {
		if !slices.Contains(before, part) {
			s.add(false, "%s: added", part)
		}
	}
	for _, part := range before {
		if !slices.Contains(after, part) {
			s.add(true, "%s: removed", part)
		}
	}
}

// otherFields returns the differences that the lines about version and pools do not cover.
func otherFields(before, after outlined, inValues []diff.Difference) (found []diff.Difference) {
	told := slices.Concat(before.summarisedFields(after), after.summarisedFields(before))
	for _, d := range slices.Concat(
		inValues,
		differences(optionsOf(before.in), optionsOf(after.in)),
		differences(otherParts(before.in.Spec), otherParts(after.in.Spec)),
	) {
		// A map that was removed as a whole may hold more than those lines cover.
		if d.After == nil && onlyHolds(d, told) || d.Path.WithinAny(told) {
			continue
		}
		found = append(found, d)
	}
	return found
}

func onlyHolds(removed diff.Difference, told []cluster.Path) bool {
	return !slices.ContainsFunc(removed.Leaves(), func(d diff.Difference) bool { return d.Before != nil && !d.Path.WithinAny(told) })
}

// summarisedFields returns the fields that the lines about version and pools already cover.
// That is all of a pool that the other side lacks.
func (o outlined) summarisedFields(other outlined) (fields []cluster.Path) {
	places, others := append(slices.Clone(o.Summarised), driver.ValueField(o.VersionAt)), other.Shape()
	for _, pool := range o.Pools {
		places = append(places, pool.MinAt, pool.MaxAt, pool.MachineAt)
		if _, shared := others.Pool(pool.Name); !shared {
			places = append(places, pool.At)
		}
	}
	for _, place := range places {
		if place.Path != "" {
			fields = append(fields, cluster.Path(place.In).Join(namedPath(o.in.Data(place.In), place.Path).Segments()...))
		}
	}
	return fields
}

func optionsOf(in driver.Input) map[string]any {
	return map[string]any{string(cluster.InOptions): in.Options}
}

// otherParts returns, as data, what else of a Spec reaches the manifests.
func otherParts(spec cluster.Spec) map[string]any {
	return map[string]any{string(cluster.InCredential): spec.Credential, string(cluster.InLabels): asData(spec.Labels)}
}

func asData(texts map[string]string) map[string]any {
	data := map[string]any{}
	for key, value := range texts {
		data[key] = value
	}
	return data
}

// shown writes a value on one short line.
func shown(value any) string {
	text, isText := value.(string)
	switch {
	case value == nil || value == "":
		return "unset"
	case !isText || strings.ContainsAny(text, "\r\n"):
		encoded, _ := json.Marshal(value)
		text = string(encoded)
	}
	if runes := []rune(text); len(runes) > maxShownValue {
		return string(runes[:maxShownValue]) + "…"
	}
	return text
}
