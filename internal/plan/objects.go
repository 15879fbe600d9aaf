package plan

import (
	"strconv"

	"k8s.io/apimachinery/pkg/util/validation"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/values"
)

// objects marks what the driver rendered as Slipway's, and checks that each has an identity of its own.
func (b *builder) objects(rendered []driver.RenderedObject) []cluster.Object {
	var objects []cluster.Object
	seen, mains := map[cluster.Ref]bool{}, 0
	for _, r := range rendered {
		ref := driver.RefOf(r.Object)
		switch {
		case ref.Kind == "" || r.GetAPIVersion() == "":
			b.Problems.AddIn(cluster.InTemplate, "gives an object %q that has no kind or API version", ref.Name)
		case len(validation.IsDNS1123Subdomain(ref.Name)) > 0:
			b.Problems.Add("", "the input gives a %s the name %q, which Kubernetes does not allow", ref.Kind, ref.Name)
		case ref.Namespace != "" && len(validation.IsDNS1123Label(ref.Namespace)) > 0:
			b.Problems.Add("", "the input puts %s in the namespace %q, which Kubernetes does not allow", ref, ref.Namespace)
		case seen[ref]:
			b.Problems.Add("", "the input gives two objects the identity %s", ref)
		}
		seen[ref] = true
		if r.Main {
			mains++
		}
		manifest := values.Marshal(values.Merge(r.Object.Object, map[string]any{"metadata": b.marks(r)}))
		objects = append(objects, cluster.Object{
			Ref: ref, Manifest: manifest, Main: r.Main, Shared: r.Shared, HubWide: r.HubWide, Teardown: r.Teardown, Wave: r.Wave,
		})
	}
	if mains != 1 {
		b.Problems.AddIn(cluster.InTemplate, "gives %d objects that stand for the cluster, instead of one", mains)
	}
	return objects
}

func (b *builder) marks(r driver.RenderedObject) map[string]any {
	labels := map[string]any{cluster.OrgLabel: b.Spec.Org}
	if !r.Shared {
		labels[cluster.ClusterLabel] = b.Spec.Name
	}
	metadata := map[string]any{"labels": labels}
	if r.Main && b.in.Operation == cluster.Update {
		metadata["annotations"] = map[string]any{cluster.RevisionAnnotation: strconv.Itoa(b.Plan.Revision())}
	}
	return metadata
}
