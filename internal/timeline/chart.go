package timeline

import (
	"cmp"
	"slices"
	"time"

	"slipway.dev/slipway/internal/cluster"
)

// These limit the chart's size, however large the cluster is.
const (
	maxGroups = 16
	maxMarks  = 60
)

// Chart is a period of a cluster's history, laid out as lanes on a time axis.
type Chart struct {
	Window
	Phase Lane
	// Marks are the events of requests, and the moments at which the cluster was found stuck.
	Marks  []cluster.Entry
	Gaps   []cluster.WatchGap
	Groups []*Group
	// Omitted counts the objects that did not fit into Groups. Unhealthy ones are the last to be left out.
	Omitted int
}

// Group is the part of the chart for one Kubernetes object: a lane for each condition, and its warnings.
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
		at = len(g.Lanes)
		g.Lanes = append(g.Lanes, Lane{Name: name})
	}
	return &g.Lanes[at]
}

// NewChart lays out a window of a history. The history must reach up to now, and objects are the current ones, the main one first.
func NewChart(history cluster.History, objects []cluster.ObjectStatus, w Window, now time.Time) Chart {
	chart := Chart{Window: w, Phase: Lane{Name: "Phase"}}
	groups := map[string]*Group{}
	group := func(object string) *Group {
		if groups[object] == nil {
			groups[object] = &Group{Object: object, Gone: true}
			chart.Groups = append(chart.Groups, groups[object])
		}
		return groups[object]
	}
	if len(objects) > 0 {
		group(objects[0].String())
	}
	for _, entry := range slices.Concat(history.Prior, history.Entries) {
		switch entry.Kind {
		case cluster.PhaseEntry:
			chart.Phase.enter(entry, now)
		case cluster.ConditionEntry:
			group(entry.Object).lane(entry.Type).enter(entry, now)
		case cluster.ObjectEntry:
			// The object was deleted, or replaced by another of the same name, so its conditions end here.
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
				chart.Marks = append(chart.Marks, entry)
			}
		}
	}
	for _, object := range objects {
		group(object.String()).syncConditions(object, now)
	}
	var gaps []Span
	for _, gap := range history.Gaps {
		if end := cmp.Or(gap.To, now); end.After(w.From) && gap.From.Before(w.To) {
			chart.Gaps = append(chart.Gaps, gap)
			gaps = append(gaps, Span{From: gap.From, To: end, State: "Not watched", Tone: cluster.Neutral})
		}
	}
	chart.Phase.Spans = fit(chart.Phase.Spans, w, gaps)
	chart.Marks = newest(chart.Marks)
	chart.Groups = slices.DeleteFunc(chart.Groups, func(g *Group) bool { return !g.fit(w, gaps) })
	chart.limitGroups()
	return chart
}

// syncConditions adds lanes for an object's current conditions that have no entries, and ends those that it no longer has.
func (g *Group) syncConditions(object cluster.ObjectStatus, now time.Time) {
	g.Gone = false
	for i, lane := range g.Lanes {
		if !slices.ContainsFunc(object.Conditions, func(c cluster.Condition) bool { return c.Type == lane.Name }) {
			g.Lanes[i].close(lane.Spans[len(lane.Spans)-1].From)
		}
	}
	for _, c := range object.Conditions {
		if lane := g.lane(c.Type); len(lane.Spans) == 0 {
			lane.enter(cluster.Entry{
				Kind:    cluster.ConditionEntry,
				Time:    c.Since,
				Type:    c.Type,
				Status:  c.Status,
				Reason:  c.Reason,
				Message: c.Message,
				Tone:    c.Tone,
			}, now)
		} else {
			// A driver can change a condition's tone while its text stays the same, and that adds no entry.
			lane.Spans[len(lane.Spans)-1].Tone = c.Tone
		}
	}
}

// fit cuts the group down to a window, and reports whether anything is left.
func (g *Group) fit(w Window, gaps []Span) bool {
	g.Summary = fit(summarise(g.Lanes), w, gaps)
	g.Warnings = newest(g.Warnings)
	if len(g.Summary) > 0 {
		g.Tone = g.Summary[len(g.Summary)-1].Tone
	}
	for i := range g.Lanes {
		g.Lanes[i].Spans = fit(g.Lanes[i].Spans, w, gaps)
	}
	g.Lanes = slices.DeleteFunc(g.Lanes, func(lane Lane) bool { return len(lane.Spans) == 0 })
	return len(g.Lanes) > 0 || len(g.Warnings) > 0
}

// limitGroups cuts the chart down to maxGroups. It keeps the main object and the least healthy others, in their order.
func (chart *Chart) limitGroups() {
	chart.Omitted = max(0, len(chart.Groups)-maxGroups)
	if chart.Omitted == 0 {
		return
	}
	weight := func(g *Group) int {
		if g.Gone {
			return -1
		}
		return Severity(g.Tone)
	}
	ranked := slices.Clone(chart.Groups[1:])
	slices.SortStableFunc(ranked, func(a, b *Group) int { return weight(b) - weight(a) })
	kept := slices.Concat(chart.Groups[:1], ranked[:maxGroups-1])
	chart.Groups = slices.DeleteFunc(chart.Groups, func(g *Group) bool { return !slices.Contains(kept, g) })
}

func newest(marks []cluster.Entry) []cluster.Entry { return marks[max(0, len(marks)-maxMarks):] }
