package rosa

import (
	"cmp"
	"crypto/sha256"
	"encoding/base32"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/values"
)

// A prerequisite is a ROSARoleConfig or ROSANetwork: an object that builds in AWS what a control plane needs.
// It serves only its own namespace, which is new, so Slipway writes the one that the values refer to, from the options.
type prerequisite struct {
	kind              driver.GroupKind
	reference, option string
	// reason says why it cannot change once it has been built.
	reason string
	// inherited fields are the control plane's.
	inherited []string
	// defaults completes what the options give. It must not change over a cluster's life, since most of it is immutable.
	defaults func(namespace string, controlPlane, given map[string]any) map[string]any
}

var (
	roleConfig = prerequisite{
		kind: roleConfigKind, reference: "rosaRoleConfigRef", option: "roleConfig",
		reason:    "the hub creates the IAM roles once, and never updates them",
		inherited: []string{identityField, secretField}, defaults: roleConfigDefaults,
	}
	network = prerequisite{
		kind: networkKind, reference: "rosaNetworkRef", option: "network",
		reason:    "the hub builds the VPC once, and never updates it",
		inherited: []string{identityField, "region"}, defaults: networkDefaults,
	}
	prerequisites = []prerequisite{roleConfig, network}
)

func prerequisiteOf(kind driver.GroupKind) (prerequisite, bool) {
	for _, f := range prerequisites {
		if f.kind == kind {
			return f, true
		}
	}
	return prerequisite{}, false
}

func roleConfigDefaults(namespace string, _, _ map[string]any) map[string]any {
	// Four characters are all that a prefix may have, and the first must be a letter.
	sum := sha256.Sum256([]byte(namespace))
	prefix := string(rune('a'+sum[0]%26)) + strings.ToLower(base32.StdEncoding.EncodeToString(sum[1:])[:3])
	return map[string]any{
		"accountRoleConfig":  map[string]any{"prefix": prefix, "version": "4.19.0"},
		"operatorRoleConfig": map[string]any{"prefix": prefix},
		"oidcProviderType":   "Managed",
	}
}

func networkDefaults(namespace string, controlPlane, given map[string]any) map[string]any {
	defaults := map[string]any{"stackName": namespace, "cidrBlock": machineRange(controlPlane)}
	if given["availabilityZones"] == nil {
		defaults["availabilityZoneCount"] = int64(1)
	}
	return defaults
}

func machineRange(controlPlane map[string]any) string {
	return cmp.Or(driver.Field[string](controlPlane, "network", "machineCIDR"), "10.0.0.0/16")
}

// renderPrerequisite adds a ROSARoleConfig or ROSANetwork and returns its spec, or nil if the values refer to none.
func (r *renderer) renderPrerequisite(f prerequisite) map[string]any {
	given := driver.OmitEmpty(driver.Field[map[string]any](r.Options, f.option), "stackTags.*")
	name := driver.Field[string](r.controlPlane, f.reference, "name")
	if name == "" {
		if len(given) > 0 {
			r.refuse(cluster.InOptions, cluster.Path(f.option), "has no effect unless the values set %s.name", f.reference)
		}
		return nil
	}
	if len(validation.IsDNS1123Subdomain(name)) > 0 {
		r.problems.Add(cluster.Path(f.reference).Key("name"), "must be lower-case letters, digits and dashes, with no dash first or last")
	}
	spec := values.Merge(f.defaults(r.namespace, r.controlPlane, given), given)
	for _, field := range f.inherited {
		if value := r.controlPlane[field]; value != nil {
			spec[field] = value
		}
	}
	r.add(f.kind, providerVersion, name, spec, prerequisiteStage)
	return spec
}
