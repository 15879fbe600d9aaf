package plan

import (
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/schema"
	"slipway.dev/slipway/internal/values"
)

// CheckUnaltered reports each value of an imported cluster that Build changed: by a preset, a move, or a value that the driver sets.
// An adoption that writes nothing would otherwise show values that the cluster does not have.
func CheckUnaltered(in Input, built Result) (problems cluster.Problems) {
	pasted, _ := parseInput(in.Driver, in.Template, in.Sources)
	types, err := schema.Compile(in.Template.Schema)
	if err != nil {
		return nil // Build has reported it.
	}
	if pasted == nil || len(pasted.clusters) != 1 {
		return nil
	}
	imported := pasted.clusters[0].Spec
	if imported.Credential != "" && imported.Credential != built.Spec.Credential {
		problems.AddIn(cluster.InCredential, "is %s in Git, and must be that one of the org's", imported.Credential)
	}
	before, _ := values.Parse("", imported.Values)
	var inGit map[string]any
	if before != nil {
		inGit = types.Read(before)
	}
	lacks := func(layer cluster.Layer) bool {
		_, has := hasLayer(imported.Labels, inGit, layer, types)
		return !has || before == nil
	}
	if slices.ContainsFunc(in.Template.LayersFor(built.Spec.Choices), lacks) {
		problems.AddIn(cluster.InTemplate, "gives its clusters values or labels that this one lacks in Git")
	}
	after, _ := values.Parse("", built.Spec.Values)
	if before == nil || after == nil {
		return problems
	}
	chosen, err := chosenLayers(in.Template, built.Spec.Choices, types)
	if err == nil {
		err = addChosen(after, chosen)
	}
	if err != nil {
		return problems // Build has reported it.
	}
	problems = append(problems, writeRanges(after, in.Template.Networks, built.Spec.Allocations, types)...)
	for _, d := range differences(inGit, types.Read(after)) {
		switch {
		case d.Before == nil && d.Path.WithinAny(built.Managed):
		case d.After == nil:
			// It may be a secret.
			problems.Add(d.Path, "is set in Git, and Slipway would leave it out")
		case d.Before == nil:
			problems.Add(d.Path, "is not set in Git, and Slipway would make it %s. Set it there first", shown(d.After))
		default:
			problems.Add(d.Path, "is %s in Git, and Slipway would make it %s", shown(d.Before), shown(d.After))
		}
	}
	return problems
}
