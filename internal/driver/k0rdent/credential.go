package k0rdent

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

// identityKinds are what the stock infrastructure providers accept. Any other provider is left to the hub.
var identityKinds = map[string][]string{
	"infrastructure-aws":                  {"AWSClusterStaticIdentity", "AWSClusterRoleIdentity", "AWSClusterControllerIdentity"},
	"infrastructure-azure":                {"AzureClusterIdentity", "Secret"},
	"infrastructure-vsphere":              {"VSphereClusterIdentity"},
	"infrastructure-openstack":            {"Secret", "OpenStackClusterIdentity"},
	"infrastructure-gcp":                  {"Secret"},
	"infrastructure-docker":               {"Secret"},
	"infrastructure-kubevirt":             {"Secret"},
	"infrastructure-k0sproject-k0smotron": {"Secret"},
	"infrastructure-internal":             {"Secret"},
}

// Usable returns those of the org's credentials that are ready on the hub, and suit the template's provider.
func (Driver) Usable(t cluster.Template, env driver.Env) []driver.Credential {
	var usable []driver.Credential
	for _, credential := range env.Credentials {
		if credentialRefusal(t, env, credential.Name) != "" {
			continue
		}
		if live := env.Hub.Get(credentialKind, env.Namespace, credential.Name); live != nil {
			credential.Description = cmp.Or(credential.Description, driver.Field[string](live.Object, "spec", "description"))
		}
		usable = append(usable, credential)
	}
	return usable
}

// credentialRefusal says why k0rdent's webhook would refuse a credential, or returns "".
func credentialRefusal(t cluster.Template, env driver.Env, credentialName string) string {
	live := env.Hub.Get(credentialKind, env.Namespace, credentialName)
	switch {
	case !env.Hub.Known:
		return ""
	case live == nil:
		return fmt.Sprintf("the Credential %s is not in %s on the hub: ask a platform admin to add it", credentialName, env.Namespace)
	case !driver.Field[bool](live.Object, "status", "ready"):
		cause := driver.ReadConditions(live, nil, "status", "conditions").Get("CredentialReady", "Ready").Message
		return fmt.Sprintf("the Credential %s is not ready: %s", credentialName, cmp.Or(cause, "k0rdent has not checked it yet"))
	}
	kind := driver.Field[string](live.Object, "spec", "identityRef", "kind")
	for _, provider := range infrastructureProviders(env.Hub.Get(clusterTemplateKind, env.Namespace, t.Upstream.Name)) {
		if kinds, stock := identityKinds[provider]; stock && !slices.Contains(kinds, kind) {
			accepted := strings.Join(kinds, " or ")
			return fmt.Sprintf("the Credential %s has an identity of kind %s, and %s needs %s", credentialName, kind, provider, accepted)
		}
	}
	return ""
}

func infrastructureProviders(template *driver.Object) []string {
	if template == nil {
		return nil
	}
	return slices.DeleteFunc(driver.Items[string](template.Object, "status", "providers"), func(provider string) bool {
		return !strings.HasPrefix(provider, "infrastructure-")
	})
}
