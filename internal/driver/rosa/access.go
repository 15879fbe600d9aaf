package rosa

import (
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/clusterapi"
)

// Endpoints adds the console. With external authentication there is only a kubeconfig for bootstrapping.
func (Driver) Endpoints(main *driver.Object, others []*driver.Object) []cluster.Endpoint {
	entrance := clusterapi.Endpoint(main, others)
	for _, object := range others {
		if driver.KindOf(object) != controlPlaneKind {
			continue
		}
		entrance.ConsoleURL = driver.Field[string](object.Object, "status", "consoleURL")
		if specOf(object)["enableExternalAuthProviders"] == true {
			entrance.Kubeconfig.Name = main.GetName() + "-bootstrap-kubeconfig"
		}
	}
	return []cluster.Endpoint{entrance}
}
