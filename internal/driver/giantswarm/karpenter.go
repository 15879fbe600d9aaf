package giantswarm

import (
	"fmt"
	"math"
	"regexp"
	"strconv"

	"k8s.io/apimachinery/pkg/api/resource"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

const (
	cpuRequirement = "karpenter.k8s.aws/instance-cpu"
	// defaultCPUs is the smallest instance that the chart allows a Karpenter pool with no requirements.
	defaultCPUs = 4
	// leastMemory is below what EC2's smallest instances, of half a GiB, report as their capacity.
	leastMemory = 400 << 20
)

// defaultLimits are what the chart gives a Karpenter pool with no limits. If one limit is set, it does not fill in the other.
var defaultLimits = map[string]any{"cpu": "1000", "memory": "1000Gi"}

// karpenterPool counts how many of the smallest instances fit into a pool's limits, which are in CPUs and memory.
func karpenterPool(name string, entry map[string]any) cluster.Pool {
	limits := driver.Field[map[string]any](entry, "limits")
	if len(limits) == 0 {
		limits = defaultLimits
	}
	byCPU := amount(limits["cpu"]) / float64(fewestCPUs(entry))
	byMemory := amount(limits["memory"]) / leastMemory
	most := math.Ceil(min(byCPU, byMemory))
	if most >= cluster.UnlimitedNodes {
		return cluster.Pool{Name: name, Unlimited: true}
	}
	return cluster.Pool{Name: name, Max: int(most)}
}

// fewestCPUs goes by the requirements on CPUs alone. The others can only rule out more instances.
func fewestCPUs(entry map[string]any) int {
	requirements := driver.Items[map[string]any](entry, "requirements")
	if len(requirements) == 0 {
		return defaultCPUs
	}
	fewest := 1
	for _, requirement := range requirements {
		words := driver.Items[any](requirement, "values")
		if requirement["key"] != cpuRequirement || len(words) == 0 {
			continue
		}
		least := math.MaxInt16
		for _, word := range words {
			cpus, _ := strconv.Atoi(fmt.Sprint(word)) // What is no number counts as 0.
			least = min(least, cpus)
		}
		switch requirement["operator"] {
		case "In":
			fewest = max(fewest, least)
		case "Gt":
			fewest = max(fewest, least+1)
		}
	}
	return fewest
}

// plainQuantity keeps long exponents from the parser, which would spend minutes on one.
var plainQuantity = regexp.MustCompile(`^[0-9.]{1,20}([a-zA-Z]{1,2}|e\+?[0-9]{1,2})?$`)

// amount reads a limit. One that is missing or unreadable limits nothing.
func amount(limit any) float64 {
	text := fmt.Sprint(limit)
	if !plainQuantity.MatchString(text) {
		return math.Inf(1)
	}
	quantity, err := resource.ParseQuantity(text)
	if err != nil {
		return math.Inf(1)
	}
	return quantity.AsApproximateFloat64()
}
