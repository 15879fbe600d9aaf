package layout

import (
	"fmt"
	"path"
	"reflect"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery"
	"slipway.dev/slipway/internal/delivery/git/kustomize"
	"slipway.dev/slipway/internal/drift"
	"slipway.dev/slipway/internal/values"
)

// harmlessInBuild are the fields of a kustomization, or of a Flux Kustomization, that change nothing of the cluster's objects.
var harmlessInBuild = []cluster.Path{
	"metadata", "spec.dependsOn", "spec.healthChecks", "spec.retryInterval", "spec.wait", "spec.suspend", "spec.decryption",
	"spec.postBuild.substitute",
}

// uncountedEdits names the hand edits that a plan newly accepts and that its values do not show, so rules and quotas cannot count them.
// It refuses edits to a kustomization that would change the objects on their way to the hub.
func uncountedEdits(input delivery.LayoutInput, plan cluster.Plan) (uncounted []string, problems cluster.Problems) {
	if plan.Origin != nil {
		uncounted, err := uncountedAdoptedEdits(input.Previous, plan)
		if err != nil {
			return nil, problemOf(err)
		}
		return uncounted, nil
	}
	for _, file := range plan.Files {
		if file.Replaces == "" || file.Entry {
			continue
		}
		rendered, isObject := renderedAs(plan, file)
		now, before := dataOf(file.Content), dataOf(cluster.FileAt(input.Previous.Files, file.Path).Content)
		if isObject {
			uncounted = append(uncounted, newExtras(rendered.Ref, rendered.Data, before, now)...)
			continue
		}
		for _, at := range drift.MissingFields(before, now) {
			value, _ := values.Get(now, at)
			name, _ := value.(string)
			switch {
			case at.WithinAny(harmlessInBuild), fileAt(plan.Files, path.Join(path.Dir(file.Path), name)) != nil:
			case at.Within("resources"):
				uncounted = append(uncounted, fmt.Sprintf("%v in %s", value, file.Path))
			default:
				problems.AddIn(cluster.InTarget, "%s sets %s, which can change the cluster past its rules and quotas. "+
					"Make that change in the object's own file", file.Path, at)
			}
		}
	}
	return uncounted, problems
}

func isKustomization(file cluster.File) bool { return path.Base(file.Path) == kustomizationNames[0] }

// renderedAs returns the object that a file holds, as the driver rendered it.
func renderedAs(plan cluster.Plan, file cluster.File) (kustomize.Object, bool) {
	inFile, _ := kustomize.Parse(file.Content) // accept has reported a file that cannot be parsed.
	for _, object := range plan.Objects {
		if object.Ref == inFile.Ref {
			rendered, err := kustomize.Parse(object.Manifest)
			return rendered, err == nil
		}
	}
	return kustomize.Object{}, false
}

// newExtras names the fields of an object that its rendering lacks, and that are not as they were before.
func newExtras(ref cluster.Ref, rendered, before, now map[string]any) (names []string) {
	changed := drift.MissingFields(before, now)
	for _, at := range drift.MissingFields(rendered, now) {
		isNew := slices.ContainsFunc(changed, func(other cluster.Path) bool { return at.Within(other) || other.Within(at) })
		// Rules see labels. Of annotations, only an autoscaler's bear on the number of nodes.
		value, _ := values.Get(now, at)
		harmless := at.Within("metadata") && !strings.Contains(fmt.Sprint(at, value), "autoscaler")
		if isNew && !harmless {
			names = append(names, ref.String()+" "+string(at))
		}
	}
	return names
}

// uncountedAdoptedEdits is uncountedEdits for a cluster with files of its own, which Kustomize builds.
func uncountedAdoptedEdits(previous, plan cluster.Plan) (uncounted []string, err error) {
	before, err := treeOf(previous)
	if err != nil {
		return nil, err
	}
	now, err := treeOf(plan)
	if err != nil {
		return nil, err
	}
	paired, _ := pair(plan.Origin.Rendered, now) // Arranging the plan has reported an object that is missing.
	for _, object := range now.Objects {
		was := before.Object(object.Ref).Data
		at := slices.IndexFunc(paired, func(p pairing) bool { return p.built == object.Ref })
		switch {
		case at >= 0:
			uncounted = append(uncounted, newExtras(object.Ref, paired[at].rendered.Data, was, object.Data)...)
		case !reflect.DeepEqual(was, object.Data):
			uncounted = append(uncounted, object.String())
		}
	}
	return uncounted, nil
}
