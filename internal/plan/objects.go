package plan

import (
	"cmp"
	"reflect"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/util/validation"

	"slipway.dev/slipway/internal/addon"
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
			Ref: ref, Manifest: manifest, Main: r.Main, AddOn: r.AddOn, Shared: r.Shared, HubWide: r.HubWide,
			Teardown: r.Teardown, Wave: r.Wave,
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
	if r.AddOn {
		labels[cluster.AddOnLabel] = "true"
	}
	metadata := map[string]any{"labels": labels}
	if !r.Main {
		return metadata
	}
	annotations := map[string]any{}
	for key, value := range b.in.Template.Annotations {
		annotations[key] = value
	}
	if b.in.Operation == cluster.Update || b.in.Operation == cluster.Adopt && b.Plan.Revision() > 1 {
		annotations[cluster.RevisionAnnotation] = strconv.Itoa(b.Plan.Revision())
	}
	if len(annotations) > 0 {
		metadata["annotations"] = annotations
	}
	return metadata
}

// withAddOns puts the template's add-ons before the main object, which is written last. They are deleted along with it:
// one that went first could wait for ever on a cluster that cannot be reached.
func (b *builder) withAddOns(rendered []driver.RenderedObject) []driver.RenderedObject {
	at := slices.IndexFunc(rendered, func(r driver.RenderedObject) bool { return r.Main })
	if at < 0 {
		return rendered
	}
	main := rendered[at]
	place := addon.Place{Name: b.Spec.Name, Namespace: b.in.Env.Namespace, ClusterNamespace: cmp.Or(main.GetNamespace(), b.in.Env.Namespace)}
	var manifests []string
	for _, layer := range b.in.Template.LayersFor(b.Spec.Choices) {
		manifests = append(manifests, layer.Objects...)
	}
	var addOns []driver.RenderedObject
	for i, manifest := range manifests {
		object, shared, err := addon.Render(manifest, place)
		switch {
		case err != nil:
			b.Problems.AddIn(cluster.InTemplate, "cannot be used: %v", err)
		case shared && b.isOutdated(object, place):
			b.Problems.AddIn(cluster.InTemplate, "has a newer %s, which other clusters share and this change would put back: "+
				"refresh the template with it", driver.RefOf(object))
		case slices.Index(manifests, manifest) == i:
			addOns = append(addOns, driver.RenderedObject{Object: object, AddOn: true, Shared: shared, Teardown: main.Teardown, Wave: main.Wave})
		}
	}
	return slices.Concat(rendered[:at], addOns, rendered[at:])
}

// isOutdated reports whether the catalog's template has another version of an add-on than the cluster's snapshot.
func (b *builder) isOutdated(addOn *driver.Object, place addon.Place) bool {
	if b.in.CatalogTemplate == nil {
		return false
	}
	for _, layer := range b.in.CatalogTemplate.LayersFor(b.Spec.Choices) {
		for _, manifest := range layer.Objects {
			today, _, err := addon.Render(manifest, place)
			if err == nil && driver.RefOf(today) == driver.RefOf(addOn) && !reflect.DeepEqual(today, addOn) {
				return true
			}
		}
	}
	return false
}
