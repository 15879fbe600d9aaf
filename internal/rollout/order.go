// Package rollout makes one change to many clusters, in waves and under one approval.
//
// A rollout stores a plan for each cluster. It writes nothing itself: each wave opens ordinary requests, which Admit judges like any other.
package rollout

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/fleet"
	"slipway.dev/slipway/internal/platform"
	"slipway.dev/slipway/internal/request"
)

// Service is the use cases. Every method that takes a caller checks their rights.
type Service struct {
	*platform.Platform
	Requests *request.Service
	Fleet    *fleet.Service
}

const (
	// MaxClusters is how many clusters one rollout can select.
	MaxClusters = 10_000
	maxWaves    = 100
	// defaultDeadline leaves time for an upgrade that replaces every machine.
	defaultDeadline = 3 * time.Hour
)

// Order asks for a rollout. It is the user's input.
type Order struct {
	// Orgs, when empty, means all in which the caller may start one.
	Orgs   []string
	Filter fleet.Filter
	// Clusters, if any, narrows the selection to these, each written ORG/NAME.
	Clusters []string
	Change   cluster.RolloutChange
	// Waves are counts or percentages. The last repeats.
	Waves          []string
	MaxFailures    int
	Soak, Deadline string
	Reason         string
}

func invalid(field cluster.Path, format string, args ...any) error {
	var problems cluster.Problems
	problems.Add(field, format, args...)
	return &cluster.Error{Code: cluster.Invalid, Message: string(field) + " " + problems[0].Message + ".", Problems: problems}
}

// check reads all of the order that does not depend on the clusters.
func (o *Order) check() (pace cluster.Pace, err error) {
	var problem string
	o.Reason, problem = cluster.CleanText(o.Reason, cluster.MaxReason)
	change := o.Change
	edits := len(change.Set)+len(change.Labels)+len(change.Choices) > 0 || change.Upgrade+change.Template != "" || change.RefreshTemplate
	switch {
	case problem != "":
		return pace, invalid("reason", "%s", problem)
	case edits == (change.Reverses != ""):
		return pace, invalid("change", "needs set, labels, choices, upgrade, template or refreshTemplate, or else reverses alone")
	case o.MaxFailures < 0:
		return pace, invalid("maxFailures", "must be 0 or more")
	case len(o.Waves) > maxWaves:
		return pace, invalid("waves", "can have at most %d sizes, of which the last repeats", maxWaves)
	}
	pace.MaxFailures = o.MaxFailures
	pace.Soak, err = parseTime("soak", o.Soak)
	if err != nil {
		return pace, err
	}
	pace.Deadline, err = parseTime("deadline", o.Deadline)
	if err != nil {
		return pace, err
	}
	pace.Deadline = cmp.Or(pace.Deadline, defaultDeadline)
	_, err = o.waveSizes(1)
	return pace, err
}

func parseTime(field cluster.Path, text string) (time.Duration, error) {
	if days, err := cluster.ParseDuration(text); err == nil {
		return time.Duration(days), nil
	}
	span, err := time.ParseDuration(cmp.Or(strings.TrimSpace(text), "0"))
	if err == nil && span >= 0 {
		return span, nil
	}
	return 0, invalid(field, "must be a time such as 30s, 10m or 1d")
}

// waveSizes rounds a percentage down, to at least one cluster. With no waves given, one cluster goes first, and then a quarter at a time.
func (o *Order) waveSizes(clusters int) (sizes []int, err error) {
	waves := o.Waves
	if len(waves) == 0 {
		waves = []string{"1", "25%"}
	}
	for i, text := range waves {
		digits, isShare := strings.CutSuffix(strings.TrimSpace(text), "%")
		size, _ := strconv.Atoi(digits)
		if size < 1 || isShare && size > 100 {
			return nil, invalid(cluster.Path("waves").Index(i), "must be a number of clusters such as 5, or a share such as 25%%")
		}
		if isShare {
			size = max(clusters*size/100, 1)
		}
		sizes = append(sizes, size)
	}
	return sizes, nil
}
