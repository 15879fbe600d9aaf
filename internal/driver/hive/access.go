package hive

import (
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

// Entrances returns a deployment's one, or one for each of a pool's claims. Spares belong to nobody yet.
func (Driver) Entrances(main *driver.Object, others []*driver.Object) (entrances []cluster.Entrance) {
	if driver.KindOf(main) == deploymentKind {
		return []cluster.Entrance{entranceOf(main, "")}
	}
	for _, object := range others {
		if claim := poolRef(object, "claimName"); claim != "" && driver.KindOf(object) == deploymentKind {
			entrances = append(entrances, entranceOf(object, claim))
		}
	}
	return entrances
}

func entranceOf(cd *driver.Object, name string) cluster.Entrance {
	entrance := cluster.Entrance{
		Name:       name,
		APIURL:     driver.Field[string](cd.Object, "status", "apiURL"),
		ConsoleURL: driver.Field[string](cd.Object, "status", "webConsoleURL"),
	}
	if secret := driver.Field[string](cd.Object, "spec", "clusterMetadata", "adminKubeconfigSecretRef", "name"); secret != "" {
		entrance.Kubeconfig = cluster.SecretKey{Namespace: cd.GetNamespace(), Name: secret, Key: "kubeconfig"}
	}
	return entrance
}
