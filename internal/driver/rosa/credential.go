package rosa

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

const (
	identityField = "identityRef"
	secretField   = "credentialsSecretRef"

	controllerIdentity = "AWSClusterControllerIdentity"
	roleIdentity       = "AWSClusterRoleIdentity"
)

var identityKinds = []string{controllerIdentity, roleIdentity, "AWSClusterStaticIdentity"}

// credentialSettings name the AWS identity, and the Secret with the token for Red Hat's service.
type credentialSettings struct {
	IdentityKind string `json:"identityKind"`
	IdentityName string `json:"identityName"`
	// SecretName is a Secret in the cluster's namespace. Without one, the controller uses its own.
	SecretName string `json:"secretName"`
	// SecretStore and SecretPath have an ExternalSecret fill that Secret.
	SecretStore string `json:"secretStore"`
	SecretPath  string `json:"secretPath"`
}

func settingsOf(credential driver.Credential) (credentialSettings, error) {
	a, err := driver.DecodeSettings[credentialSettings](credential.Settings)
	a.IdentityName = cmp.Or(a.IdentityName, credential.Name)
	if a.IdentityName == "default" {
		// The controller's own identity always has this name.
		a.IdentityKind = cmp.Or(a.IdentityKind, controllerIdentity)
	}
	a.IdentityKind = cmp.Or(a.IdentityKind, roleIdentity)
	if a.SecretStore != "" {
		a.SecretName = cmp.Or(a.SecretName, "rosa-creds-secret")
	}
	switch {
	case err != nil:
		return a, err
	case !slices.Contains(identityKinds, a.IdentityKind):
		return a, fmt.Errorf("settings: identityKind must be one of %s", strings.Join(identityKinds, ", "))
	case (a.SecretStore == "") != (a.SecretPath == ""):
		return a, errors.New("settings: secretStore and secretPath go together")
	}
	return a, nil
}

// credentialValues returns the references to the identity and Secret that a credential stands for.
// With no credential, as in `slipway render`, the user's own references stay.
func credentialValues(name string, credentials []driver.Credential) []driver.ManagedValue {
	if name == "" {
		return nil
	}
	credential := driver.Credential{Name: name}
	configured := slices.IndexFunc(credentials, func(c driver.Credential) bool { return c.Name == name })
	if configured >= 0 {
		credential = credentials[configured]
	}
	a, err := settingsOf(credential)
	if err != nil {
		return nil // Render refuses the credential.
	}
	managed := []driver.ManagedValue{{Path: identityField, Value: map[string]any{"kind": a.IdentityKind, "name": a.IdentityName}}}
	switch {
	case a.SecretName != "":
		return append(managed, driver.ManagedValue{Path: secretField, Value: map[string]any{"name": a.SecretName}})
	case configured >= 0:
		return append(managed, driver.ManagedValue{Path: secretField})
	}
	return managed
}

func (a credentialSettings) externalSecret() map[string]any {
	return map[string]any{
		"secretStoreRef": map[string]any{"kind": "ClusterSecretStore", "name": a.SecretStore},
		"target":         map[string]any{"name": a.SecretName},
		"dataFrom":       []any{map[string]any{"extract": map[string]any{"key": a.SecretPath}}},
	}
}

// checkIdentity warns of what would leave the cluster waiting. An operator can fix it without a new request.
func (r *renderer) checkIdentity(a credentialSettings) {
	if !r.Hub.Known || r.Credential.Name == "" {
		return
	}
	identity := r.Hub.Get(driver.GroupKind{Group: infrastructureGroup, Kind: a.IdentityKind}, "", a.IdentityName)
	own := labels.Set{cluster.OrgLabel: r.Org, cluster.ClusterLabel: r.Spec.Name, "kubernetes.io/metadata.name": r.namespace}
	switch {
	case identity == nil:
		r.problems.WarnIn(cluster.InCredential, "names the %s %s, which the hub does not have", a.IdentityKind, a.IdentityName)
	case !admits(identity, r.namespace, own):
		r.problems.WarnIn(cluster.InCredential,
			"names the %s %s, whose allowedNamespaces do not admit %s: ask an operator to select the label %s=%s",
			a.IdentityKind, a.IdentityName, r.namespace, cluster.OrgLabel, r.Org)
	}
}

// admits reports whether an AWS identity may be used from a namespace. As in the provider, no allowedNamespaces admits none, an empty
// one admits all, and an empty selector matches nothing.
func admits(identity *driver.Object, namespace string, namespaceLabels labels.Set) bool {
	fields := driver.Field[map[string]any](specOf(identity), "allowedNamespaces")
	var allowed struct {
		List     []string             `json:"list"`
		Selector metav1.LabelSelector `json:"selector"`
	}
	if fields == nil || runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &allowed) != nil {
		return false
	}
	selector, err := metav1.LabelSelectorAsSelector(&allowed.Selector)
	if err != nil {
		return false
	}
	if selector.Empty() {
		return allowed.List == nil || slices.Contains(allowed.List, namespace)
	}
	return slices.Contains(allowed.List, namespace) || selector.Matches(namespaceLabels)
}
