// Package addon reads the objects that a template delivers beside a cluster, and tells whether they are ready on a hub.
package addon

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/values"
)

const (
	// NamePlaceholder stands for the cluster's name.
	NamePlaceholder             = "${CLUSTER_NAME}"
	namespacePlaceholder        = "${NAMESPACE}"
	clusterNamespacePlaceholder = "${CLUSTER_NAMESPACE}"
)

// clusterScoped are common kinds that have no namespace.
var clusterScoped = []string{
	"Namespace", "ClusterRole", "ClusterRoleBinding", "CustomResourceDefinition", "ClusterSecretStore", "ClusterExternalSecret",
	"ClusterIssuer", "StorageClass", "PriorityClass",
}

// Read returns the manifests in one of a template's files.
func Read(file values.Source) (manifests []string, problems cluster.Problems) {
	documents, problems := values.Read(file)
	if len(documents) == 0 && !problems.HasBlocker() {
		problems = append(problems, cluster.Problem{Source: file.Name, Message: "the file holds no object"})
	}
	for _, document := range documents {
		manifest := values.Marshal(document.Data(nil))
		if at, message := check(document, manifest); message != "" {
			problems = append(problems, cluster.Problem{Source: file.Name, Line: document.Line(at), Path: at, Message: message})
		}
		manifests = append(manifests, manifest)
	}
	return manifests, problems.Where(cluster.Problem.Blocks)
}

func check(document *values.Document, manifest string) (at cluster.Path, message string) {
	for _, path := range []cluster.Path{"apiVersion", "kind", "metadata.name"} {
		if document.Scalar(path) == "" {
			return path, "is required"
		}
	}
	identity := document.Scalar("metadata.name") + document.Scalar("metadata.namespace")
	switch kind := document.Scalar("kind"); {
	case kind == "Secret":
		return "kind", "cannot be Secret, since Slipway holds none: use an ExternalSecret, or keep the Secret on the hub"
	case slices.Contains(clusterScoped, kind):
		return "kind", "must be one that has a namespace"
	case !namesCluster(identity) && document.Has("metadata.namespace") && !strings.Contains(identity, namespacePlaceholder):
		return "metadata.name", "must hold " + NamePlaceholder + " or " + namespacePlaceholder + ", since orgs cannot share an object"
	case namesCluster(manifest) && !namesCluster(identity):
		return "metadata.name", "must hold " + NamePlaceholder + ", since the object differs from cluster to cluster"
	}
	for _, path := range []cluster.Path{"metadata.labels", "metadata.annotations"} {
		for _, key := range document.Keys(path) {
			if strings.HasPrefix(key, cluster.MarkPrefix) {
				return path.Key(key), "is Slipway's own, and cannot be set"
			}
		}
	}
	return "", ""
}

func namesCluster(text string) bool {
	return strings.Contains(text, NamePlaceholder) || strings.Contains(text, clusterNamespacePlaceholder)
}

// Place is where a cluster is.
type Place struct {
	Name string
	// Namespace is the org's, and ClusterNamespace that of the cluster's main object.
	Namespace, ClusterNamespace string
}

// Render fills in a manifest's placeholders. An object whose identity is the same for all clusters is shared by them.
func Render(manifest string, place Place) (object *driver.Object, shared bool, err error) {
	object, err = parse(manifest)
	if err != nil {
		return nil, false, err
	}
	shared = !strings.Contains(object.GetName(), NamePlaceholder) &&
		(object.GetNamespace() != clusterNamespacePlaceholder || place.ClusterNamespace == place.Namespace)
	if shared && strings.Contains(manifest, NamePlaceholder) {
		return nil, false, fmt.Errorf("the name of %s must hold %s", driver.RefOf(object), NamePlaceholder)
	}
	filler := strings.NewReplacer(
		NamePlaceholder, place.Name, namespacePlaceholder, place.Namespace, clusterNamespacePlaceholder, place.ClusterNamespace)
	object.Object, _ = fill(object.Object, filler).(map[string]any)
	if object.GetNamespace() == "" {
		object.SetNamespace(place.Namespace)
	}
	return object, shared, nil
}

func parse(manifest string) (*driver.Object, error) {
	document, problems := values.Parse("", manifest)
	if document == nil {
		return nil, fmt.Errorf("reading an add-on: %s", problems[0])
	}
	return &driver.Object{Object: document.Data(nil)}, nil
}

// fill replaces inside strings only, so that no name can change an object's structure.
func fill(value any, filler *strings.Replacer) any {
	switch value := value.(type) {
	case string:
		return filler.Replace(value)
	case []any:
		for i, item := range value {
			value[i] = fill(item, filler)
		}
	case map[string]any:
		filled := make(map[string]any, len(value))
		for key, item := range value {
			filled[filler.Replace(key)] = fill(item, filler)
		}
		return filled
	}
	return value
}

// Objects returns every add-on that a template can deliver, with its placeholders.
func Objects(t cluster.Template) (objects []*driver.Object) {
	for _, layer := range t.AllLayers() {
		for _, manifest := range layer.Objects {
			if object, err := parse(manifest); err == nil {
				objects = append(objects, object)
			}
		}
	}
	return objects
}

// NamespaceFor returns where one of the Objects goes for an org, or "" if that differs from cluster to cluster.
func NamespaceFor(object *driver.Object, orgNamespace string) string {
	if namesCluster(object.GetNamespace()) {
		return ""
	}
	return strings.ReplaceAll(cmp.Or(object.GetNamespace(), orgNamespace), namespacePlaceholder, orgNamespace)
}
