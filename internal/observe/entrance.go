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
func noteEntrances(ctx context.Context, tx *store.Tx, id string, backEnd driver.Driver, main cluster.Ref, members []*driver.Object) error {
	var entrances []cluster.Endpoint
	at := slices.IndexFunc(members, func(object *driver.Object) bool { return driver.RefOf(object) == main })
	if porter, ok := backEnd.(driver.EndpointLister); ok && at >= 0 {
		entrances = porter.Endpoints(members[at], slices.Delete(slices.Clone(members), at, at+1))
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
