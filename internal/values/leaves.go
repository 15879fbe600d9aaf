package values

import (
	"iter"
	"slices"

	"slipway.dev/slipway/internal/cluster"
)

// LeavesWithin yields each scalar, empty map and empty list at or below a path pattern, from each of the layers in turn.
func LeavesWithin(pattern cluster.Path, layers ...map[string]any) iter.Seq2[cluster.Path, any] {
	segments := pattern.Segments()
	if i := slices.Index(segments, cluster.PathSegment{Key: cluster.AnySegment}); i >= 0 {
		segments = segments[:i]
	}
	fixed := cluster.Path("").Join(segments...)
	return func(yield func(cluster.Path, any) bool) {
		for _, layer := range layers {
			below, found := Get(layer, fixed)
			if !found {
				continue
			}
			// Walk skips an empty root, so the value is wrapped in a list.
			for rest, leaf := range Walk([]any{below}) {
				if path := fixed.Join(rest.Segments()[1:]...); path.Within(pattern) && !yield(path, leaf) {
					return
				}
			}
		}
	}
}
