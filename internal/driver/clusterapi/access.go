package clusterapi

import (
	"cmp"
	"net"
	"strconv"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

// Endpoint returns the kubeconfig that Cluster API names after the main object, and the first endpoint among the objects.
func Endpoint(main *driver.Object, others []*driver.Object) cluster.Endpoint {
	entrance := cluster.Endpoint{
		APIURL:     endpoint(main),
		Kubeconfig: cluster.SecretKey{Namespace: main.GetNamespace(), Name: main.GetName() + "-kubeconfig", Key: "value"},
	}
	for _, object := range others {
		entrance.APIURL = cmp.Or(entrance.APIURL, endpoint(object))
	}
	return entrance
}

func endpoint(object *driver.Object) string {
	fields := driver.Field[map[string]any](object.Object, "spec", "controlPlaneEndpoint")
	host, port := driver.Field[string](fields, "host"), driver.Field[int64](fields, "port")
	if host == "" || port == 0 {
		return ""
	}
	// The provider for EKS puts the scheme in the host.
	return "https://" + net.JoinHostPort(strings.TrimPrefix(host, "https://"), strconv.FormatInt(port, 10))
}
