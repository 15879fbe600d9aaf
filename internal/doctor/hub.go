package doctor

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/hub"
)

func (e checker) hub(ctx context.Context, h config.Hub) (report Report) {
	part := "hub " + h.Name
	client, err := hub.Connect(h.Name, h.Kubeconfig, h.Context)
	if err != nil {
		return Report{{Failure, part, err.Error(),
			"Give the hub a valid kubeconfig and context. It can do without only where Slipway runs in a pod on it."}}
	}
	api, err := client.Discover()
	if err != nil {
		return Report{{Failure, part, err.Error(),
			"Check that the kubeconfig's server can be reached from here, and that its credential has not expired."}}
	}

	enabled, used := e.Drivers.Only(h.Drivers), driver.Set{}
	for _, name := range slices.Sorted(maps.Keys(enabled)) {
		info := enabled[name].Info()
		if _, installed := api[info.Requires]; installed {
			used[name] = enabled[name]
		} else if len(h.Drivers) > 0 {
			report = append(report, Finding{Failure, part, fmt.Sprintf("Driver %s is enabled, but the hub does not serve %s.", name, info.Requires),
				"Install " + info.Title + " there, or take it out of the hub's drivers."})
		}
	}
	switch {
	case len(used) > 0:
		names := strings.Join(slices.Sorted(maps.Keys(used)), ", ")
		report = append(report, Finding{Verdict: OK, Part: part, Text: "It answers, and has " + names + "."})
		return append(report, e.rights(ctx, client, api, used)...)
	case len(report) == 0:
		return Report{{Warning, part, "It answers, but has none of Slipway's back ends.",
			"Install one, or check that the kubeconfig leads to the management cluster."}}
	}
	return report
}
