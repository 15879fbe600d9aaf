// Package timeline arranges a cluster's history as a chart and as a list. It does no I/O.
package timeline

import (
	"slices"
	"time"

	"slipway.dev/slipway/internal/cluster"
)

// Span is a period in which a condition, or the cluster's phase, kept one state. The chart draws it as a bar.
type Span struct {
	// From may be before the chart's start. It is zero if it is not known.
	From, To time.Time
	// State is a condition's status, or a phase. Detail is its latest message or reason.
	State, Detail string
	Tone          cluster.Tone
	// Changes is how many very short spans were merged into this one, or 0.
	Changes int
}

// Lane is one row of the chart: the states of one condition, or of the cluster's phase, over time.
type Lane struct {
	Name  string
	Spans []Span
	// Routine is true if the condition only ever had routine states, so that the page can collapse it.
	Routine bool
}

// laneKey names the lane of an entry.
type laneKey struct {
	kind         cluster.EntryKind
	object, name string
}

func keyOf(entry cluster.Entry) laneKey {
	if entry.Kind == cluster.WarningEntry {
		return laneKey{entry.Kind, entry.Object, entry.Reason + "\n" + entry.Message}
	}
	return laneKey{entry.Kind, entry.Object, entry.Type}
}

func stateOf(entry cluster.Entry) string {
	if entry.Kind == cluster.PhaseEntry {
		return entry.Reason
	}
	return entry.Status
}

// isRoutine reports whether a condition is routine: it says that an activity or a fault is absent, or that a detail is fine.
// Ready=True and Available=True are never routine.
func isRoutine(entry cluster.Entry) bool {
	switch {
	case entry.Kind != cluster.ConditionEntry, entry.Tone == cluster.Bad, entry.Tone == cluster.Busy:
		return false
	case entry.Status != "True":
		return true
	default:
		return entry.Tone == cluster.Good && entry.Message == "" && entry.Type != "Ready" && entry.Type != "Available"
	}
}

// enter starts a span in an entry's state, which lasts until end unless a later entry cuts it short.
func (l *Lane) enter(entry cluster.Entry, end time.Time) {
	span := Span{From: entry.Time, To: end, State: stateOf(entry), Detail: entry.Message, Tone: entry.Tone}
	if span.Detail == "" && entry.Kind == cluster.ConditionEntry {
		span.Detail = entry.Reason
	}
	if entry.Kind == cluster.PhaseEntry && entry.Tone != cluster.Bad {
		span.Detail = "" // The message of a phase says what it waited for at first, which is soon out of date.
	}
	l.Routine = (l.Routine || len(l.Spans) == 0) && isRoutine(entry)
	if last := len(l.Spans) - 1; last >= 0 && l.Spans[last].To.Equal(end) {
		if l.Spans[last].State == span.State && l.Spans[last].Tone == span.Tone {
			l.Spans[last].Detail = span.Detail
			return
		}
		l.Spans[last].To = entry.Time
	}
	l.Spans = append(l.Spans, span)
}

// close ends the lane's last state at a time, unless it has ended already.
func (l *Lane) close(at time.Time) {
	if last := len(l.Spans) - 1; last >= 0 && at.Before(l.Spans[last].To) {
		l.Spans[last].To = at
	}
}

// tonesBySeverity orders the tones from the least to the most in need of attention.
var tonesBySeverity = []cluster.Tone{cluster.Neutral, cluster.Good, cluster.Busy, cluster.Bad}

// Severity ranks a tone from 0 for neutral to 3 for bad.
func Severity(tone cluster.Tone) int { return max(0, slices.Index(tonesBySeverity, tone)) }

// WorseTone returns the tone that needs more attention.
func WorseTone(a, b cluster.Tone) cluster.Tone { return tonesBySeverity[max(Severity(a), Severity(b))] }

// resolution is how many spans fit side by side and can still be told apart.
const resolution = 200

// interrupt cuts the period of a gap out of the spans, and puts the gap in its place.
func interrupt(spans []Span, gap Span) (cut []Span) {
	for _, span := range spans {
		if !span.To.After(gap.From) || !span.From.Before(gap.To) {
			cut = append(cut, span)
			continue
		}
		before, after := span, span
		before.To, after.From = gap.From, gap.To
		if span.From.Before(gap.From) {
			cut = append(cut, before)
		}
		if last := len(cut) - 1; last < 0 || cut[last] != gap {
			cut = append(cut, gap)
		}
		if span.To.After(gap.To) {
			cut = append(cut, after)
		}
	}
	return cut
}

// fit drops the spans outside a window, and joins neighbours that are too short to see, under their worst tone.
// Only the gaps that are long enough to see interrupt a span, so that a quick restart does not reset every duration.
func fit(spans []Span, w Window, gaps []Span) (fitted []Span) {
	brief := func(span Span) bool { return span.To.Sub(span.From) < w.Length()/resolution }
	for _, gap := range gaps {
		if !brief(gap) {
			spans = interrupt(spans, gap)
		}
	}
	var joining bool
	for _, span := range spans {
		if span.To.Before(w.From) || span.From.After(w.To) {
			continue
		}
		last := len(fitted) - 1
		if joining && brief(span) && fitted[last].To.Equal(span.From) {
			joined := &fitted[last]
			joined.To = span.To
			joined.Tone = WorseTone(joined.Tone, span.Tone)
			joined.Changes = max(joined.Changes, 1) + 1
			continue
		}
		fitted = append(fitted, span)
		joining = brief(span)
	}
	return fitted
}

// summarise gives the worst tone among lanes at each moment.
func summarise(lanes []Lane) (spans []Span) {
	type edge struct {
		at    time.Time
		tone  cluster.Tone
		delta int
	}
	var edges []edge
	for _, lane := range lanes {
		for _, span := range lane.Spans {
			edges = append(edges, edge{span.From, span.Tone, 1}, edge{span.To, span.Tone, -1})
		}
	}
	slices.SortFunc(edges, func(a, b edge) int { return a.at.Compare(b.at) })
	active := map[cluster.Tone]int{}
	for i := 0; i+1 < len(edges); i++ {
		active[edges[i].tone] += edges[i].delta
		span := Span{From: edges[i].at, To: edges[i+1].at}
		for _, tone := range tonesBySeverity {
			if active[tone] > 0 {
				span.Tone, span.State = tone, ToneWords[tone]
			}
		}
		switch last := len(spans) - 1; {
		case span.Tone == "", span.From.Equal(span.To):
		case last >= 0 && spans[last].Tone == span.Tone && spans[last].To.Equal(span.From):
			spans[last].To = span.To
		default:
			spans = append(spans, span)
		}
	}
	return spans
}

// ToneWords maps a tone to the label that describes an object's overall health.
var ToneWords = map[cluster.Tone]string{
	cluster.Bad:     "Trouble",
	cluster.Busy:    "Working",
	cluster.Good:    "Healthy",
	cluster.Neutral: "At rest",
}
