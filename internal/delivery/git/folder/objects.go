package folder

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery/git/kustomize"
	"slipway.dev/slipway/internal/diff"
)

// alteration says what a build does beyond the cluster's own files, as in "rename Namespace/c1 to org-acme".
type alteration string

func (a alteration) Error() string { return string(a) }

func altered(format string, args ...any) error { return alteration(fmt.Sprintf(format, args...)) }

// applySwitches are the labels and annotations with which an engine would skip an object, or delete and create it again.
var applySwitches = []string{
	"kustomize.toolkit.fluxcd.io/reconcile", "kustomize.toolkit.fluxcd.io/ssa", "kustomize.toolkit.fluxcd.io/force",
	"argocd.argoproj.io/hook",
}

// additions returns the labels and annotations that a build adds to the cluster's own objects. Any other change is an alteration.
func additions(own, built []kustomize.Object) (build cluster.GitBuild, err error) {
	byRef := indexByRef(built)
	for _, object := range own {
		result, kept := byRef[object.Ref]
		if !kept {
			return build, lost(object, own, built)
		}
		for _, difference := range diff.Compare(object.Data, result.Data, diff.ByIndex) {
			for _, leaf := range difference.Leaves() {
				pair := fmt.Sprintf("%s=%v", leaf.Key, leaf.After)
				harmless := leaf.Kind == diff.Added && !strings.HasPrefix(leaf.Key, cluster.MarkPrefix) && !slices.Contains(applySwitches, leaf.Key)
				switch parent := leaf.IndexPath.Parent(); {
				case harmless && parent == "metadata.labels":
					build.Labels = append(build.Labels, pair)
				case harmless && parent == "metadata.annotations":
					build.Annotations = append(build.Annotations, pair)
				default:
					return build, altered("change %s of %s", leaf.IndexPath, object.Ref)
				}
			}
		}
	}
	slices.Sort(build.Labels)
	slices.Sort(build.Annotations)
	build.Labels, build.Annotations = slices.Compact(build.Labels), slices.Compact(build.Annotations)
	return build, nil
}

// lost says what has become of one of the cluster's objects that a build lacks.
func lost(object kustomize.Object, own, built []kustomize.Object) error {
	other, found := counterpart(object, own, built)
	switch {
	case !found:
		return altered("leave out %s", object.Ref)
	case other.Name == object.Name:
		return altered("move %s to the namespace %s", object.Ref, other.Namespace)
	default:
		return altered("rename %s to %s", object.Ref, other.Name)
	}
}

// counterpart finds what a build has made of one of the cluster's objects under another name or namespace.
// Slipway's label tells it from a neighbour's.
func counterpart(object kustomize.Object, own, built []kustomize.Object) (cluster.Ref, bool) {
	mark := cluster.Path("metadata.labels").Key(cluster.ClusterLabel)
	for _, other := range built {
		related := object.IsNamespace() || strings.Contains(other.Name, object.Name)
		if related && other.Kind == object.Kind && other.Text(mark) == object.Text(mark) && !slices.Contains(refsOf(own), other.Ref) {
			return other.Ref, true
		}
	}
	return cluster.Ref{}, false
}

// renamedFrom returns the cluster's objects that a build has moved or renamed.
func renamedFrom(own, built []kustomize.Object) (refs []cluster.Ref) {
	byRef := indexByRef(built)
	for _, object := range own {
		if _, kept := byRef[object.Ref]; kept {
			continue
		}
		if other, found := counterpart(object, own, built); found {
			refs = append(refs, other)
		}
	}
	return refs
}

// notPruned returns the objects that leave a build, and that are marked for the engine to keep on the hub.
func notPruned(before, after []kustomize.Object) (refs []cluster.Ref) {
	const fluxSwitch = "kustomize.toolkit.fluxcd.io/prune"
	labels, annotations := cluster.Path("metadata.labels"), cluster.Path("metadata.annotations")
	remaining := indexByRef(after)
	for _, object := range before {
		keptByFlux := object.Text(labels.Key(fluxSwitch)) == "disabled" || object.Text(annotations.Key(fluxSwitch)) == "disabled"
		keptByArgo := strings.Contains(object.Text(annotations.Key("argocd.argoproj.io/sync-options")), "Prune=false")
		if _, remains := remaining[object.Ref]; !remains && (keptByFlux || keptByArgo) {
			refs = append(refs, object.Ref)
		}
	}
	return refs
}

// checkOthersUnchanged returns an alteration if two builds differ in an object that is not the cluster's.
func checkOthersUnchanged(before, after []kustomize.Object, own []cluster.Ref) error {
	was, is := indexByRef(before), indexByRef(after)
	for _, object := range slices.Concat(before, after) {
		old, existed := was[object.Ref]
		now, exists := is[object.Ref]
		switch {
		case slices.Contains(own, object.Ref):
		case !exists:
			return altered("make this change delete %s from the hub", object.Ref)
		case !existed:
			return altered("make this change create %s as well", object.Ref)
		case !reflect.DeepEqual(old.Data, now.Data):
			return altered("make this change alter %s as well", object.Ref)
		}
	}
	return nil
}

func indexByRef(objects []kustomize.Object) map[cluster.Ref]kustomize.Object {
	byRef := make(map[cluster.Ref]kustomize.Object, len(objects))
	for _, object := range objects {
		byRef[object.Ref] = object
	}
	return byRef
}
