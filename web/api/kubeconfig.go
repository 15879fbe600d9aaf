package api

import (
	"context"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/fleet"
	"slipway.dev/slipway/internal/identity"
)

func endpointsOf(access fleet.Access) (endpoints []apitypes.Endpoint) {
	for _, e := range access.Endpoints {
		if endpoint := (apitypes.Endpoint{Name: e.Name, APIURL: e.APIURL, ConsoleURL: e.ConsoleURL}); endpoint != (apitypes.Endpoint{}) {
			endpoints = append(endpoints, endpoint)
		}
	}
	return endpoints
}

type kubeconfigInput struct {
	ClusterPath
	Endpoint string `query:"entrance" doc:"The name of one of the cluster's entrances, if it has several."`
}

type kubeconfigFile struct {
	ContentType  string `header:"Content-Type"`
	CacheControl string `header:"Cache-Control"`
	Body         []byte
}

func (h *handlers) kubeconfig(ctx context.Context, caller identity.Caller, in *kubeconfigInput) (*kubeconfigFile, error) {
	kubeconfig, err := h.Fleet.Kubeconfig(ctx, caller, in.Org, in.Name, in.Endpoint)
	return &kubeconfigFile{ContentType: "application/yaml", CacheControl: "no-store", Body: kubeconfig}, err
}
