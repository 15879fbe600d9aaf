package hive

import (
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

// Endpoints returns a deployment's one, or one for each of a pool's claims. Spares belong to nobody yet.
func (Driver) Endpoints(main *driver.Object, others []*driver.Object) (entrances []cluster.Endpoint) {
	if driver.KindOf(main) == deploymentKind {
		return []cluster.Endpoint{entranceOf(main, "")}
	}
	for _, object := range others {
		if claim := poolRef(object, "claimName"); claim != "" && driver.KindOf(object) == deploymentKind {
			entrances = append(entrances, entranceOf(object, claim))
		}
	}
	return entrances
}

func entranceOf(cd *driver.Object, name string) cluster.Endpoint {
	entrance := cluster.Endpoint{
		Name:       name,
		APIURL:     driver.Field[string](cd.Object, "status", "apiURL"),
		ConsoleURL: driver.Field[string](cd.Object, "status", "webConsoleURL"),
	}
	if secret := driver.Field[string](cd.Object, "spec", "clusterMetadata", "adminKubeconfigSecretRef", "name"); secret != "" {
		entrance.Kubeconfig = cluster.SecretKey{Namespace: cd.GetNamespace(), Name: secret, Key: "kubeconfig"}
	}
	return entrance
}
