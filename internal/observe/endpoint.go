package observe

import (
	"context"
	"net/url"
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/store"
)

// noteEntrances keeps the ways into a cluster current.
func noteEntrances(ctx context.Context, tx *store.Tx, id string, backEnd driver.Driver, main *driver.Object, parts []*driver.Object) error {
	var entrances []cluster.Endpoint
	if porter, ok := backEnd.(driver.EndpointLister); ok && main != nil {
		entrances = porter.Endpoints(main, parts)
	}
	for i, entrance := range entrances {
		entrances[i].APIURL, entrances[i].ConsoleURL = webAddress(entrance.APIURL), webAddress(entrance.ConsoleURL)
	}
	stored, err := tx.Endpoints(ctx, id)
	if err != nil || slices.Equal(stored, entrances) {
		return err
	}
	return tx.SaveEndpoints(ctx, id, entrances)
}

// webAddress returns a hub's text if it is safe to link to, and else "".
func webAddress(text string) string {
	address, err := url.Parse(text)
	if err != nil || len(text) > maxMessage || address.Host == "" || address.User != nil || address.Scheme != "https" && address.Scheme != "http" {
		return ""
	}
	return text
}
