package observe

import (
	"context"
	"net/url"
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/store"
)

// recordEndpoints stores a cluster's API server and console URLs if they have changed. While some of its objects cannot be
// listed, it keeps those that are stored.
func recordEndpoints(
	ctx context.Context, tx *store.Tx, id string, backEnd driver.Driver, main *driver.Object, parts []*driver.Object, isPartial bool,
) error {
	var endpoints []cluster.Endpoint
	if backEnd != nil && main != nil {
		endpoints = backEnd.Endpoints(main, parts)
	}
	for i, endpoint := range endpoints {
		endpoints[i].APIURL, endpoints[i].ConsoleURL = webAddress(endpoint.APIURL), webAddress(endpoint.ConsoleURL)
	}
	stored, err := tx.Endpoints(ctx, id)
	if err != nil {
		return err
	}
	if slices.Equal(stored, endpoints) || isPartial && len(stored) > 0 {
		return nil
	}
	return tx.SaveEndpoints(ctx, id, endpoints)
}

// webAddress returns a hub's text if it is safe to link to, and else "".
func webAddress(text string) string {
	address, err := url.Parse(text)
	if err != nil {
		return ""
	}
	isWeb := address.Scheme == "https" || address.Scheme == "http"
	if !isWeb || len(text) > maxMessage || address.Host == "" || address.User != nil {
		return ""
	}
	return text
}
