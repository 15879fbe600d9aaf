package hive

import (
	"cmp"
	"slices"

	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/values"
)

// workerPool is the MachinePool that takes over the installer's workers.
const workerPool = "worker"

func (e *entry) deploymentObjects() []driver.RenderedObject {
	main := e.mainObject(map[string]string{"vendor": "OpenShift"}, "", map[string]any{
		"clusterName":          e.name,
		"installAttemptsLimit": cmp.Or(driver.Field[int64](e.Options, "installAttemptsLimit"), 1),
		"powerState":           driver.Field[string](e.Options, "powerState"),
		"provisioning": map[string]any{
			"imageSetRef":            reference(imageSetOf(e.text(string(versionPath)))),
			"installConfigSecretRef": reference(e.name + installConfigSuffix),
			"sshPrivateKeySecretRef": reference(e.secretName(sshKey, e.source.Existing.SSHPrivateKey)),
		},
	})
	namespace := driver.RenderedObject{Object: driver.NewObject(namespaceKind, "v1", "", e.namespace, nil, nil), Teardown: removeNamespace}
	return slices.Concat(
		[]driver.RenderedObject{namespace, e.installConfigSecret()},
		e.externalSecrets(e.cloud.account, pullSecret, sshKey),
		[]driver.RenderedObject{main, e.machinePool(), e.clusterSet(), e.managedCluster(), e.addonConfig()},
	)
}

// machinePool outlasts the deployment, since deleting it first would drain the workers for nothing.
func (e *entry) machinePool() driver.RenderedObject {
	platform, _ := e.machinePoolPlatform() // checkMachinePool warns of what it leaves out.
	spec := map[string]any{
		"clusterDeploymentRef": reference(e.name),
		"name":                 workerPool,
		"replicas":             e.count(workersRole),
		"platform":             map[string]any{e.cloud.key: platform},
	}
	object := driver.NewObject(machinePoolKind, "v1", e.namespace, e.name+"-"+workerPool, nil, values.Merge(map[string]any{"spec": spec}))
	object.SetAnnotations(argoAnnotations(""))
	return driver.RenderedObject{Object: object, Teardown: cleanUp}
}

func (e *entry) managedCluster() driver.RenderedObject {
	object := driver.NewObject(managedClusterKind, "v1", "", e.name, e.placementLabels(clusterSetLabel, e.group), map[string]any{
		"spec": map[string]any{"hubAcceptsClient": true},
	})
	object.SetAnnotations(argoAnnotations(""))
	return driver.RenderedObject{Object: object, Teardown: detach}
}

func (e *entry) addonConfig() driver.RenderedObject {
	spec := map[string]any{}
	for _, addon := range []string{"applicationManager", "certPolicyController", "policyController", "searchCollector"} {
		spec[addon] = map[string]any{"enabled": true}
	}
	object := driver.NewObject(addonConfigKind, "v1", e.namespace, e.name, nil, map[string]any{"spec": spec})
	object.SetAnnotations(argoAnnotations(""))
	return driver.RenderedObject{Object: object, Teardown: cleanUp}
}
