package rosa

import (
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/values"
)

// namingAnnotation holds the naming that a control plane's ARNs were derived from.
const namingAnnotation = cluster.MarkPrefix + "roles"

// roleNaming is the option "roles": all that varies in the ARNs of the IAM roles that the rosa command creates.
type roleNaming struct{ account, accountPrefix, operatorPrefix string }

func namingOf(options map[string]any) roleNaming {
	text := func(key string) string { return driver.Field[string](options, "roles", key) }
	return roleNaming{text("accountID"), text("accountRolesPrefix"), text("operatorRolesPrefix")}
}

func parseNaming(annotation string) roleNaming {
	account, prefixes, _ := strings.Cut(annotation, "/")
	accountPrefix, operatorPrefix, _ := strings.Cut(prefixes, "/")
	return roleNaming{account, accountPrefix, operatorPrefix}
}

func (n roleNaming) String() string {
	return n.account + "/" + n.accountPrefix + "/" + n.operatorPrefix
}

func (n roleNaming) complete() bool {
	return n.account != "" && n.accountPrefix != "" && n.operatorPrefix != ""
}

func (n roleNaming) option() map[string]any {
	return map[string]any{"accountID": n.account, "accountRolesPrefix": n.accountPrefix, "operatorRolesPrefix": n.operatorPrefix}
}

// arns returns the control plane's eleven role fields.
func (n roleNaming) arns(region string) map[string]any {
	partition := "aws"
	if strings.HasPrefix(region, "us-gov-") {
		partition = "aws-us-gov"
	}
	arn := func(name string) string {
		// IAM allows no more, so the rosa command cuts a name here.
		const longestRoleName = 64
		return "arn:" + partition + ":iam::" + n.account + ":role/" + name[:min(len(name), longestRoleName)]
	}
	return map[string]any{
		"installerRoleARN": arn(n.accountPrefix + "-HCP-ROSA-Installer-Role"),
		"supportRoleARN":   arn(n.accountPrefix + "-HCP-ROSA-Support-Role"),
		"workerRoleARN":    arn(n.accountPrefix + "-HCP-ROSA-Worker-Role"),
		"rolesRef": map[string]any{
			"ingressARN":              arn(n.operatorPrefix + "-openshift-ingress-operator-cloud-credentials"),
			"imageRegistryARN":        arn(n.operatorPrefix + "-openshift-image-registry-installer-cloud-credentials"),
			"storageARN":              arn(n.operatorPrefix + "-openshift-cluster-csi-drivers-ebs-cloud-credentials"),
			"networkARN":              arn(n.operatorPrefix + "-openshift-cloud-network-config-controller-cloud-credentials"),
			"kubeCloudControllerARN":  arn(n.operatorPrefix + "-kube-system-kube-controller-manager"),
			"nodePoolManagementARN":   arn(n.operatorPrefix + "-kube-system-capa-controller-manager"),
			"controlPlaneOperatorARN": arn(n.operatorPrefix + "-kube-system-control-plane-operator"),
			"kmsProviderARN":          arn(n.operatorPrefix + "-kube-system-kms-provider"),
		},
	}
}

var roleFields = []string{"oidcID", "installerRoleARN", "supportRoleARN", "workerRoleARN", "rolesRef"}

// renderRoles takes either a ROSARoleConfig or all of the existing roles, as the webhook does.
func (r *renderer) renderRoles() {
	n := namingOf(r.Options)
	given := slices.DeleteFunc(slices.Clone(roleFields), func(field string) bool { return r.controlPlane[field] == nil })
	if spec := r.renderPrerequisite(roleConfig); spec != nil {
		const mixed = "cannot be set along with rosaRoleConfigRef: use new roles or existing ones, not both"
		for _, field := range given {
			r.problems.Add(cluster.Path(field), mixed)
		}
		if r.controlPlane["trustPolicyExternalID"] != nil {
			r.problems.Add("trustPolicyExternalID", "cannot be set along with rosaRoleConfigRef: "+
				"for new roles, set the option roleConfig.accountRoleConfig.trustPolicyExternalID")
		}
		if n != (roleNaming{}) {
			r.refuse(cluster.InOptions, "roles", mixed)
		}
		r.checkRoleConfig(spec)
		return
	}
	if len(given) == 0 && n == (roleNaming{}) {
		r.problems.Add("rosaRoleConfigRef.name",
			"is needed for new IAM roles. For existing ones, give oidcID, and either their ARNs or the option roles")
		return
	}
	if r.controlPlane["oidcID"] == nil {
		r.problems.Add("oidcID", "is required with existing roles")
	}
	derived := n.arns(driver.Field[string](r.controlPlane, "region"))
	if n != (roleNaming{}) {
		r.controlPlane = values.Merge(derived, r.controlPlane)
	}
	for path := range values.Walk(derived) {
		if _, found := values.Get(r.controlPlane, path); !found {
			r.problems.Add(path, "is required with existing roles, unless the option roles derives it")
		}
	}
}

func (r *renderer) checkRoleConfig(spec map[string]any) {
	const oidc = "roleConfig.operatorRoleConfig.oidcID"
	switch hasID := driver.Field[string](spec, "operatorRoleConfig", "oidcID") != ""; {
	case spec["oidcProviderType"] == "Managed" && hasID:
		r.refuse(cluster.InOptions, oidc, "cannot be set for a Managed OIDC provider")
	case spec["oidcProviderType"] == "Unmanaged" && !hasID:
		r.refuse(cluster.InOptions, oidc, "is required for an Unmanaged OIDC provider")
	}
	if parseVersion(driver.Field[string](spec, "accountRoleConfig", "version")) == nil {
		r.refuse(cluster.InOptions, "roleConfig.accountRoleConfig.version", mustBeVersion)
	}
}
