package schema

import (
	"cmp"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
)

// What each kind of repair costs, beside its edits. A slip of spelling is likelier than a wrong place, and both beat a guess.
const (
	wrongPlace = 100
	wildGuess  = 1000
)

// A repair is a path that exists, and how far it is from the one that was written.
type repair struct {
	steps []cluster.PathSegment
	cost  int
}

// Nearest ends the message about a path that none of the templates has with the nearest one that exists.
func Nearest(path cluster.Path, templates ...Paths) string {
	var repairs []repair
	for _, p := range templates {
		repairs = append(repairs, p.repair(p.root, path.Segments()))
		repairs = append(repairs, p.elsewhere(path)...)
	}
	repairs = slices.DeleteFunc(repairs, func(r repair) bool { return len(r.steps) == 0 })
	if len(repairs) == 0 {
		return ""
	}
	best := cheapest(repairs)
	nearest := string(cluster.Path("").Join(best.steps...))
	if best.cost >= wildGuess {
		return "; the nearest is " + nearest
	}
	return "; did you mean " + nearest + "?"
}

func cheapest(repairs []repair) repair {
	return slices.MinFunc(repairs, func(a, b repair) int { return cmp.Compare(a.cost, b.cost) })
}

// elsewhere finds the one other place that has the path's last key.
func (p Paths) elsewhere(path cluster.Path) []repair {
	steps := path.Segments()
	if len(steps) == 0 {
		return nil
	}
	place, found := p.schema.otherPlace(path.Parent(), steps[len(steps)-1].Key)
	if !found {
		return nil
	}
	return []repair{{place.Segments(), wrongPlace + distance(string(path), string(place))}}
}

func (p Paths) repair(at spot, steps []cluster.PathSegment) repair {
	if len(steps) == 0 {
		return repair{}
	}
	step, rest := steps[0], steps[1:]
	if len(p.next(at, step)) > 0 {
		return p.repairAfter(at, step, rest, 0)
	}
	// Giving up here names the parent. The earlier that happens, the worse it is.
	repairs := []repair{{cost: 2 * wildGuess * len(steps)}}
	keys := p.keys(at)
	if len(keys) > 0 && !step.IsIndex {
		key, cost := nearestKey(step.Key, keys)
		repairs = append(repairs, p.repairAfter(at, cluster.PathSegment{Key: key}, rest, cost))
	}
	if len(keys) > 0 && step.IsIndex && p.has(at, rest) {
		repairs = append(repairs, repair{rest, 1})
	}
	// The wildcard for a list's items was left out, or a name was written in its place.
	wildcard := cluster.PathSegment{Key: cluster.AnySegment}
	if len(keys) == 0 && len(p.children(at)) > 0 {
		repairs = append(repairs, p.repairAfter(at, wildcard, rest, 2))
		inserted := slices.Concat([]cluster.PathSegment{wildcard}, steps)
		if p.has(at, inserted) {
			repairs = append(repairs, repair{inserted, 1})
		}
	}
	return cheapest(repairs)
}

// repairAfter takes a step that exists, and repairs the rest.
func (p Paths) repairAfter(at spot, step cluster.PathSegment, rest []cluster.PathSegment, cost int) repair {
	var repairs []repair
	for _, inner := range p.next(at, step) {
		repairs = append(repairs, p.repair(inner, rest))
	}
	if len(repairs) == 0 {
		return repair{cost: 2 * wildGuess * (1 + len(rest))}
	}
	best := cheapest(repairs)
	return repair{slices.Concat([]cluster.PathSegment{step}, best.steps), cost + best.cost}
}

func nearestKey(word string, keys []string) (key string, cost int) {
	key, found := Suggest(word, keys)
	if found {
		return key, distance(word, key)
	}
	key = slices.MinFunc(keys, func(a, b string) int { return cmp.Compare(distance(word, a), distance(word, b)) })
	return key, wildGuess + distance(word, key)
}

func distance(a, b string) int {
	return editDistance([]rune(strings.ToLower(a)), []rune(strings.ToLower(b)))
}
