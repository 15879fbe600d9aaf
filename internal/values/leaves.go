package values

import (
	"iter"
	"slices"

	"slipway.dev/slipway/internal/cluster"
)

// LeavesWithin yields the leaves that a pattern covers, in each of the layers in turn.
func LeavesWithin(pattern cluster.Path, layers ...map[string]any) iter.Seq2[cluster.Path, any] {
	steps := pattern.Segments()
	if i := slices.Index(steps, cluster.PathSegment{Key: cluster.AnySegment}); i >= 0 {
		steps = steps[:i]
	}
	fixed := cluster.Path("").Join(steps...)
	return func(yield func(cluster.Path, any) bool) {
		for _, layer := range layers {
			below, found := Get(layer, fixed)
			if !found {
				continue
			}
			// As an item of a list, an empty list is a leaf too.
			for rest, leaf := range Walk([]any{below}) {
				if path := fixed.Join(rest.Segments()[1:]...); path.Within(pattern) && !yield(path, leaf) {
					return
				}
			}
		}
	}
}
