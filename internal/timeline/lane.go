// Package timeline arranges a cluster's history for people: as lanes on a time axis, and as a list. It does no I/O.
package timeline

import (
	"slices"
	"time"

	"slipway.dev/slipway/internal/cluster"
)

// Span is a time in which a lane kept one state.
type Span struct {
	// From may lie before the picture's start. It is zero if it is not known.
	From, To time.Time
	// State is a condition's status, or a phase. Detail is the last thing that was said of it.
	State, Detail string
	Tone          cluster.Tone
	// Changes is set on a span that stands for several which are too short to draw.
	Changes int
}

// Lane is the life of one condition, or of the phase.
type Lane struct {
	Name  string
	Spans []Span
	// Resting is true if nothing in the lane is worth a look.
	Resting bool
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

// rests reports whether a condition says nothing: that an activity or a fault is
// absent, or that a detail is fine. Whether an object is ready is always news.
func rests(entry cluster.Entry) bool {
	switch {
	case entry.Kind != cluster.ConditionEntry, entry.Tone == cluster.Bad, entry.Tone == cluster.Busy:
		return false
	case entry.Status != "True":
		return true
	default:
		return entry.Tone == cluster.Good && entry.Message == "" && entry.Type != "Ready" && entry.Type != "Available"
	}
}

// enter puts the lane into an entry's state from then on, until end.
func (l *Lane) enter(entry cluster.Entry, end time.Time) {
	span := Span{From: entry.Time, To: end, State: stateOf(entry), Detail: entry.Message, Tone: entry.Tone}
	if span.Detail == "" && entry.Kind == cluster.ConditionEntry {
		span.Detail = entry.Reason
	}
	if entry.Kind == cluster.PhaseEntry && entry.Tone != cluster.Bad {
		span.Detail = "" // It says what was awaited at first, which is soon out of date.
	}
	l.Resting = (l.Resting || len(l.Spans) == 0) && rests(entry)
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

// gravity orders the tones from the least to the most in need of attention.
var gravity = []cluster.Tone{cluster.Neutral, cluster.Good, cluster.Busy, cluster.Bad}

// Severity is higher for a tone that needs more attention.
func Severity(tone cluster.Tone) int { return max(0, slices.Index(gravity, tone)) }

// Worse returns the tone that needs more attention.
func Worse(a, b cluster.Tone) cluster.Tone { return gravity[max(Severity(a), Severity(b))] }

// resolution is how many spans fit side by side and can still be told apart.
const resolution = 200

// interrupt puts a gap in the place of whatever the spans claim for its time.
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
			joined.To, joined.Tone, joined.Changes = span.To, Worse(joined.Tone, span.Tone), max(joined.Changes, 1)+1
			continue
		}
		fitted, joining = append(fitted, span), brief(span)
	}
	return fitted
}

// summarise gives the worst tone among lanes at each moment.
func summarise(lanes []Lane) (spans []Span) {
	type edge struct {
		at   time.Time
		tone cluster.Tone
		step int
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
		active[edges[i].tone] += edges[i].step
		span := Span{From: edges[i].at, To: edges[i+1].at}
		for _, tone := range gravity {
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

// ToneWords say what a tone means for a whole object.
var ToneWords = map[cluster.Tone]string{cluster.Bad: "Trouble", cluster.Busy: "Working", cluster.Good: "Healthy", cluster.Neutral: "At rest"}
