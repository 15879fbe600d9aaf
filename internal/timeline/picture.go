package timeline

import (
	"cmp"
	"slices"
	"time"

	"slipway.dev/slipway/internal/cluster"
)

// These bound a picture, however large the cluster.
const (
	maxGroups = 16
	maxMarks  = 60
)

// Chart is a window of a cluster's history, as lanes.
type Chart struct {
	Window
	Phase Lane
	// Marks are the steps of requests, and the moments at which the cluster was found stuck.
	Marks  []cluster.Entry
	Gaps   []cluster.Gap
	Groups []*Group
	// Omitted counts the objects beyond Groups. Those in trouble are the last to be left out.
	Omitted int
}

// Group is the lanes of one object.
type Group struct {
	// Object reads Kind/name.
	Object string
	// Summary has the worst tone of all lanes at each moment, and Tone is its last.
	Summary  []Span
	Tone     cluster.Tone
	Lanes    []Lane
	Warnings []cluster.Entry
	Gone     bool
}

func (g *Group) lane(name string) *Lane {
	at := slices.IndexFunc(g.Lanes, func(lane Lane) bool { return lane.Name == name })
	if at < 0 {
		at, g.Lanes = len(g.Lanes), append(g.Lanes, Lane{Name: name})
	}
	return &g.Lanes[at]
}

// NewChart lays a history out. It must reach up to now, at which the cluster has the given objects, the main one first.
func NewChart(history cluster.History, objects []cluster.ObjectStatus, w Window, now time.Time) Chart {
	p := Chart{Window: w, Phase: Lane{Name: "Phase"}}
	groups := map[string]*Group{}
	group := func(object string) *Group {
		if groups[object] == nil {
			groups[object] = &Group{Object: object, Gone: true}
			p.Groups = append(p.Groups, groups[object])
		}
		return groups[object]
	}
	if len(objects) > 0 {
		group(objects[0].String())
	}
	for _, entry := range slices.Concat(history.Prior, history.Entries) {
		switch entry.Kind {
		case cluster.PhaseEntry:
			p.Phase.enter(entry, now)
		case cluster.ConditionEntry:
			group(entry.Object).lane(entry.Type).enter(entry, now)
		case cluster.ObjectEntry:
			// Whether it has gone or another has taken its name, its conditions end here.
			for i := range group(entry.Object).Lanes {
				groups[entry.Object].Lanes[i].close(entry.Time)
			}
		case cluster.WarningEntry:
			if w.holds(entry.Time) {
				g := group(entry.Object)
				g.Warnings = append(g.Warnings, entry)
			}
		default:
			if w.holds(entry.Time) {
				p.Marks = append(p.Marks, entry)
			}
		}
	}
	for _, object := range objects {
		group(object.String()).squareWith(object, now)
	}
	var gaps []Span
	for _, gap := range history.Gaps {
		if end := cmp.Or(gap.To, now); end.After(w.From) && gap.From.Before(w.To) {
			p.Gaps = append(p.Gaps, gap)
			gaps = append(gaps, Span{From: gap.From, To: end, State: "Not watched", Tone: cluster.Neutral})
		}
	}
	p.Phase.Spans, p.Marks = fit(p.Phase.Spans, w, gaps), newest(p.Marks)
	p.Groups = slices.DeleteFunc(p.Groups, func(g *Group) bool { return !g.fit(w, gaps) })
	p.thin()
	return p
}

// squareWith adds the conditions that have not changed in all of the history, and ends those that the object has dropped.
func (g *Group) squareWith(object cluster.ObjectStatus, now time.Time) {
	g.Gone = false
	for i, lane := range g.Lanes {
		if !slices.ContainsFunc(object.Conditions, func(c cluster.Condition) bool { return c.Type == lane.Name }) {
			g.Lanes[i].close(lane.Spans[len(lane.Spans)-1].From)
		}
	}
	for _, c := range object.Conditions {
		if lane := g.lane(c.Type); len(lane.Spans) == 0 {
			lane.enter(cluster.Entry{Kind: cluster.ConditionEntry, Time: c.Since, Type: c.Type, Status: c.Status, Reason: c.Reason, Message: c.Message, Tone: c.Tone}, now)
		} else {
			// A driver may judge the same words anew, which makes no entry.
			lane.Spans[len(lane.Spans)-1].Tone = c.Tone
		}
	}
}

// fit cuts the group down to a window, and reports whether anything is left.
func (g *Group) fit(w Window, gaps []Span) bool {
	g.Summary, g.Warnings = fit(summarise(g.Lanes), w, gaps), newest(g.Warnings)
	if len(g.Summary) > 0 {
		g.Tone = g.Summary[len(g.Summary)-1].Tone
	}
	for i := range g.Lanes {
		g.Lanes[i].Spans = fit(g.Lanes[i].Spans, w, gaps)
	}
	g.Lanes = slices.DeleteFunc(g.Lanes, func(lane Lane) bool { return len(lane.Spans) == 0 })
	return len(g.Lanes) > 0 || len(g.Warnings) > 0
}

// thin keeps the first group, and those of the others that matter most, in their order.
func (p *Chart) thin() {
	p.Omitted = max(0, len(p.Groups)-maxGroups)
	if p.Omitted == 0 {
		return
	}
	weight := func(g *Group) int {
		if g.Gone {
			return -1
		}
		return Severity(g.Tone)
	}
	ranked := slices.Clone(p.Groups[1:])
	slices.SortStableFunc(ranked, func(a, b *Group) int { return weight(b) - weight(a) })
	kept := slices.Concat(p.Groups[:1], ranked[:maxGroups-1])
	p.Groups = slices.DeleteFunc(p.Groups, func(g *Group) bool { return !slices.Contains(kept, g) })
}

func newest(marks []cluster.Entry) []cluster.Entry { return marks[max(0, len(marks)-maxMarks):] }
