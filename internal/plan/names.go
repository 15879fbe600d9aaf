package plan

import (
	"reflect"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/values"
)

func (b *builder) checkName() {
	var problems cluster.Problems
	if b.Spec.Name == "" {
		problems.AddIn(cluster.InName, "needs a name")
	} else if len(validation.IsDNS1123Label(b.Spec.Name)) > 0 {
		problems.AddIn(cluster.InName, "must be at most 63 lower-case letters, digits or dashes, with no dash first or last")
	}
	b.report(problems)
}

func (b *builder) checkLabels() {
	var problems cluster.Problems
	for key, value := range b.Spec.Labels {
		switch path := cluster.Path("").Key(key); {
		case cluster.IsReservedLabel(key, b.in.ReservedLabels):
			problems.Add(path, "is reserved, and cannot be set")
		case len(validation.IsQualifiedName(key)) > 0:
			problems.Add(path, "must be named with at most 63 letters, digits, dashes, underscores or dots, "+
				"after an optional prefix such as example.com/")
		case len(validation.IsValidLabelValue(value)) > 0:
			problems.Add(path, "must be at most 63 letters, digits, dashes, underscores or dots, with a letter or digit first and last")
		}
	}
	b.report(forInput(cluster.InLabels, problems))
}

// checkLabelsInValues refuses a reserved label that is set through a chart's own labels or clusterLabels value.
func (b *builder) checkLabelsInValues(overrides map[string]any) {
	var problems cluster.Problems
	for path, value := range values.Walk(overrides) {
		segments := path.Segments()
		if len(segments) < 2 || !strings.HasSuffix(strings.ToLower(segments[len(segments)-2].Key), "labels") {
			continue
		}
		if !cluster.IsReservedLabel(segments[len(segments)-1].Key, b.in.ReservedLabels) {
			continue
		}
		if given, _ := values.Get(b.Baseline, path); !reflect.DeepEqual(given, value) && !path.WithinAny(b.Managed) {
			problems.Add(path, "is a reserved label, and cannot be set")
		}
	}
	b.report(problems)
}

// The limits on lists for whose every entry the values are edited or checked again.
const (
	maxLabels = 256
	maxPools  = 500
)

func (b *builder) checkCounts(pools int) (withinLimits bool) {
	if len(b.Spec.Labels) > maxLabels {
		b.Problems.AddIn(cluster.InLabels, "can be at most %d", maxLabels)
	}
	if pools > maxPools {
		b.Problems.Add("", "a cluster can have at most %d pools, of which its control plane is one", maxPools)
	}
	return len(b.Spec.Labels) <= maxLabels && pools <= maxPools
}
