package hive

import (
	"cmp"
	"maps"
	"slices"

	"slipway.dev/slipway/internal/cluster"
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
	platform := map[string]any{e.cloud.disk: maps.Clone(e.cloud.diskDefaults)}
	at := cluster.Path("workers.platform").Key(e.cloud.key)
	leaveOut := func(path cluster.Path) {
		e.problems.Warn(path, "reaches only the installer's workers: the MachinePool that takes them over does without it")
	}
	for key, value := range e.machines("workers") {
		switch disk, _ := value.(map[string]any); key {
		case "type", "zones":
			platform[key] = value
		case e.cloud.disk:
			for field, value := range disk {
				if slices.Contains(e.cloud.diskFields, field) {
					driver.Field[map[string]any](platform, key)[field] = value
				} else {
					leaveOut(at.Key(key).Key(field))
				}
			}
		default:
			leaveOut(at.Key(key))
		}
	}
	spec := map[string]any{
		"clusterDeploymentRef": reference(e.name),
		"name":                 workerPool,
		"replicas":             e.count("workers"),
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
