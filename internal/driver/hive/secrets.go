package hive

import (
	"cmp"
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

// secret is one of the Secrets that Hive needs, and how it is fetched from the store.
type secret struct {
	suffix string
	// keyPath is the value that overrides defaultKey.
	keyPath, defaultKey string
	// variable is the stored property "content", which becomes file. With none, all properties are copied.
	variable, file string
	secretType     string
}

var (
	pullSecret = secret{
		suffix: "-pull-secret", keyPath: "pullSecretKeyPath", defaultKey: "secret/data/hub/openshiftPullSecret",
		variable: "openshiftPullSecret", file: ".dockerconfigjson", secretType: "kubernetes.io/dockerconfigjson",
	}
	sshKey = secret{
		suffix: "-ssh-private-key", keyPath: "sshPrivateKeyPath", defaultKey: "secret/data/hub/privatekey",
		variable: "sshPrivateKey", file: "ssh-privatekey",
	}
)

func (e *entry) usesStore() bool { return e.source.Existing == existingSecrets{} }

func (e *entry) secretName(s secret, existing string) string {
	if e.usesStore() {
		return e.name + s.suffix
	}
	return existing
}

// externalSecrets go in the main object's namespace, which is the only one that Hive looks in.
func (e *entry) externalSecrets(secrets ...secret) (objects []driver.RenderedObject) {
	if !e.usesStore() {
		return nil
	}
	store := e.source.Store
	version := cmp.Or(store.Version, e.Hub.Version(externalSecretKind, "v1", "v1beta1"))
	for _, s := range secrets {
		template := map[string]any{"type": cmp.Or(s.secretType, "Opaque")}
		spec := map[string]any{
			"refreshInterval": "24h0m0s",
			"secretStoreRef":  map[string]any{"name": cmp.Or(store.Name, "vault-backend"), "kind": cmp.Or(store.Kind, "ClusterSecretStore")},
			"target":          map[string]any{"name": e.name + s.suffix, "creationPolicy": "Owner", "template": template},
		}
		if key := e.storeKey(s); s.variable == "" {
			spec["dataFrom"] = []any{map[string]any{"extract": map[string]any{"key": key}}}
		} else {
			spec["data"] = []any{map[string]any{"secretKey": s.variable, "remoteRef": map[string]any{"key": key, "property": "content"}}}
			template["data"] = map[string]any{s.file: "{{ ." + s.variable + " | toString }}"}
		}
		object := driver.NewObject(externalSecretKind, version, e.namespace, e.name+s.suffix, nil, map[string]any{"spec": spec})
		objects = append(objects, driver.RenderedObject{Object: object, Teardown: cleanUp})
	}
	return objects
}

// storeKey returns a secret's path in the secret store. If that is the chart's default, the credential must allow it like any other.
func (e *entry) storeKey(s secret) string {
	key := e.text(s.keyPath)
	if key == "" && !e.Offline && e.Credential.Name != "" && !slices.Contains(e.Credential.Allows, s.defaultKey) {
		e.problems.Add(cluster.Path(s.keyPath), "needs a path that the credential %s allows, which the default %s is not",
			e.Credential.Name, s.defaultKey)
	}
	return cmp.Or(key, s.defaultKey)
}
