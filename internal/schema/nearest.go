package schema

import (
	"cmp"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
)

// The costs that are added to the edit distance: a typo is likelier than a key in the wrong place, and both beat a guess.
const (
	wrongPlace = 100
	wildGuess  = 1000
)

// A correction is a path that exists, and how far it is from the one that was written.
type correction struct {
	segments []cluster.PathSegment
	cost     int
}

// NearestPathHint returns a hint such as "; did you mean a.b?" for a path that none of the templates has, or "".
func NearestPathHint(path cluster.Path, templates ...PathChecker) string {
	var corrections []correction
	for _, p := range templates {
		corrections = append(corrections, p.correct(p.root, path.Segments()))
		corrections = append(corrections, p.elsewhere(path)...)
	}
	corrections = slices.DeleteFunc(corrections, func(r correction) bool { return len(r.segments) == 0 })
	if len(corrections) == 0 {
		return ""
	}
	best := cheapest(corrections)
	nearest := string(cluster.Path("").Join(best.segments...))
	if best.cost >= wildGuess {
		return "; the nearest is " + nearest
	}
	return "; did you mean " + nearest + "?"
}

func cheapest(corrections []correction) correction {
	return slices.MinFunc(corrections, func(a, b correction) int { return cmp.Compare(a.cost, b.cost) })
}

// elsewhere finds the one other place that has the path's last key.
func (p PathChecker) elsewhere(path cluster.Path) []correction {
	segments := path.Segments()
	if len(segments) == 0 {
		return nil
	}
	place, found := p.schema.otherPlace(path.Parent(), segments[len(segments)-1].Key)
	if !found {
		return nil
	}
	return []correction{{place.Segments(), wrongPlace + distance(string(path), string(place))}}
}

func (p PathChecker) correct(at location, segments []cluster.PathSegment) correction {
	if len(segments) == 0 {
		return correction{}
	}
	segment, rest := segments[0], segments[1:]
	if len(p.next(at, segment)) > 0 {
		return p.correctAfter(at, segment, rest, 0)
	}
	// The fallback is to suggest the parent, which costs more the more of the path it drops.
	corrections := []correction{{cost: 2 * wildGuess * len(segments)}}
	keys := p.keys(at)
	if len(keys) > 0 && !segment.IsIndex {
		key, cost := nearestKey(segment.Key, keys)
		corrections = append(corrections, p.correctAfter(at, cluster.PathSegment{Key: key}, rest, cost))
	}
	if len(keys) > 0 && segment.IsIndex && p.has(at, rest) {
		corrections = append(corrections, correction{rest, 1})
	}
	// The wildcard for a list's items was left out, or a name was written in its place.
	wildcard := cluster.PathSegment{Key: cluster.AnySegment}
	if len(keys) == 0 && len(p.children(at)) > 0 {
		corrections = append(corrections, p.correctAfter(at, wildcard, rest, 2))
		inserted := slices.Concat([]cluster.PathSegment{wildcard}, segments)
		if p.has(at, inserted) {
			corrections = append(corrections, correction{inserted, 1})
		}
	}
	return cheapest(corrections)
}

// correctAfter takes a segment that exists, and corrects the rest.
func (p PathChecker) correctAfter(at location, segment cluster.PathSegment, rest []cluster.PathSegment, cost int) correction {
	var corrections []correction
	for _, inner := range p.next(at, segment) {
		corrections = append(corrections, p.correct(inner, rest))
	}
	if len(corrections) == 0 {
		return correction{cost: 2 * wildGuess * (1 + len(rest))}
	}
	best := cheapest(corrections)
	return correction{slices.Concat([]cluster.PathSegment{segment}, best.segments), cost + best.cost}
}

func nearestKey(word string, keys []string) (key string, cost int) {
	key, found := ClosestSpelling(word, keys)
	if found {
		return key, distance(word, key)
	}
	key = slices.MinFunc(keys, func(a, b string) int { return cmp.Compare(distance(word, a), distance(word, b)) })
	return key, wildGuess + distance(word, key)
}

func distance(a, b string) int {
	return editDistance([]rune(strings.ToLower(a)), []rune(strings.ToLower(b)))
}
