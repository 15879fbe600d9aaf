package capi

import (
	"net/netip"
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

// checkNetwork refuses what the webhook refuses, and warns of an overlap, which the webhook does not look for.
func checkNetwork(data map[string]any) cluster.Problems {
	var problems cluster.Problems
	var earlier []netip.Prefix
	for _, use := range []string{"pods", "services"} {
		for i, item := range driver.Items[any](data, "clusterNetwork", use, "cidrBlocks") {
			text, isText := item.(string)
			if !isText {
				continue
			}
			at := cluster.Path("clusterNetwork").Key(use).Key("cidrBlocks").Index(i)
			block, err := netip.ParsePrefix(text)
			if err != nil {
				problems.Add(at, "must be an address range, such as 192.168.0.0/16")
				continue
			}
			if clash := slices.IndexFunc(earlier, block.Overlaps); clash >= 0 {
				problems.Warn(at, "overlaps %s, so some traffic will go astray", earlier[clash])
			}
			earlier = append(earlier, block)
		}
	}
	return problems
}
