package giantswarm

import (
	"cmp"
	"fmt"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

// The values that pick a cloud account. They are checked in every chart, since much of global is open to any key.
var (
	identities = []cluster.Path{
		"global.providerSpecific.awsClusterRoleIdentityName",
		"providerSpecific.awsClusterRoleIdentityName",
		"global.providerSpecific.azureClusterIdentity.name",
	}
	otherSelectors = []cluster.Path{
		"global.providerSpecific.azureClusterIdentity.namespace",
		"global.connectivity.dns.delegationIdentityName",
	}
)

// credentialKind says what kind of object on the hub a credential's name refers to.
type credentialKind string

const (
	// asSecret is a Secret of values in the org's namespace.
	asSecret credentialKind = "secret"
	// asIdentity is an AWSClusterRoleIdentity or an AzureClusterIdentity.
	asIdentity credentialKind = "identity"
)

type credentialSettings struct {
	Kind credentialKind `json:"kind"`
}

func credentialKindOf(credential driver.Credential) (credentialKind, error) {
	given, err := driver.DecodeSettings[credentialSettings](credential.Settings)
	kind := cmp.Or(given.Kind, asSecret)
	if err == nil && kind != asSecret && kind != asIdentity {
		err = fmt.Errorf("settings.kind must be %s or %s", asSecret, asIdentity)
	}
	return kind, err
}

// secretOf returns the name of the Secret that the App is to read, or "".
func (c chart) secretOf(credential driver.Credential) (string, cluster.Problems) {
	var problems cluster.Problems
	switch kind, err := credentialKindOf(credential); {
	case err != nil:
		problems.AddIn(cluster.InCredential, "is not configured properly, which an operator has to mend: %v", err)
	case kind == asSecret && credential.Name != "":
		return credential.Name, nil
	case c.provider() == "vsphere":
		problems.WarnIn(cluster.InCredential, "names no Secret, and the hub will need one that holds the vCenter login")
	}
	return "", problems
}
