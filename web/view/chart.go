package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/timeline"
)

// formatDuration formats a duration in at most two units, as in "3 min 20 s".
func formatDuration(d time.Duration) string {
	units := []struct {
		size time.Duration
		name string
	}{{24 * time.Hour, "d"}, {time.Hour, "h"}, {time.Minute, "min"}, {time.Second, "s"}}
	for i, unit := range units {
		if d < unit.size {
			continue
		}
		text := fmt.Sprintf("%d %s", d/unit.size, unit.name)
		if rest := d % unit.size; i+1 < len(units) && rest >= units[i+1].size && d < 10*unit.size {
			text += fmt.Sprintf(" %d %s", rest/units[i+1].size, units[i+1].name)
		}
		return text
	}
	return "under 1 s"
}

func percent(share float64) string { return fmt.Sprintf("%.2f%%", share) }

// extent is the position and width of a bar in the chart, in percent of the lane's width.
type extent struct{ x, width float64 }

// extentOf gives even the briefest state a width that can be seen.
func extentOf(w timeline.Window, from, to time.Time) extent {
	width := max(w.Percent(to)-w.Percent(from), 0.5)
	return extent{min(w.Percent(from), 100-width), width}
}

func gapExtent(w timeline.Window, gap cluster.WatchGap) extent {
	return extentOf(w, gap.From, cmp.Or(gap.To, w.To))
}

// The width of a letter, in percent of a track.
const phoneLetter, deskLetter = 2.1, 0.9

// room returns the CSS class of the narrowest screen on which a text fits into the bar, or "" if it fits on none.
func (e extent) room(text string) string {
	switch perLetter := e.width / float64(len(text)+2); {
	case perLetter > phoneLetter:
		return "phone"
	case perLetter > deskLetter:
		return "desk"
	default:
		return ""
	}
}

// paintOrder puts brief spans last, so that their neighbours do not cover them.
func paintOrder(spans []timeline.Span) []timeline.Span {
	longestFirst := func(a, b timeline.Span) int { return cmp.Compare(b.To.Sub(b.From), a.To.Sub(a.From)) }
	return slices.SortedStableFunc(slices.Values(spans), longestFirst)
}

func spanWords(span timeline.Span) string {
	switch {
	case span.Changes > 0:
		return fmt.Sprintf("%d changes in %s", span.Changes, formatDuration(span.To.Sub(span.From)))
	case span.From.IsZero():
		return span.State
	default:
		return span.State + " for " + formatDuration(span.To.Sub(span.From))
	}
}

// spanLabel returns the longest label that fits onto a span's bar.
func spanLabel(span timeline.Span, e extent) string {
	labels := []string{spanWords(span), span.State, formatDuration(span.To.Sub(span.From))}
	if span.Changes > 0 {
		labels = []string{spanWords(span), fmt.Sprint("×", span.Changes)}
	}
	if i := slices.IndexFunc(labels, func(label string) bool { return e.room(label) != "" }); i >= 0 {
		return labels[i]
	}
	return ""
}

var bulletsInLine = strings.NewReplacer("\n* ", "; ", "* ", "", "\n", " ")

// spanNote returns as much of a bad or busy span's message as fits onto its bar after the label.
func spanNote(span timeline.Span, e extent, label string) string {
	room := int(e.width/deskLetter) - len(label) - 4
	if span.Changes > 0 || room < 16 || span.Tone != cluster.Bad && span.Tone != cluster.Busy {
		return ""
	}
	note := []rune(bulletsInLine.Replace(strings.TrimPrefix(span.Detail, "* ")))
	if len(note) > room {
		return string(note[:room-1]) + "…"
	}
	return string(note)
}

func spanTitle(span timeline.Span) string {
	if span.Changes > 0 || span.Detail == "" {
		return spanWords(span)
	}
	return fmt.Sprintf("%s\n%.200s", spanWords(span), span.Detail)
}

// trackWords describes a lane's latest states for screen readers.
func trackWords(spans []timeline.Span) string {
	const told = 4
	var words []string
	if earlier := len(spans) - told; earlier > 0 {
		words = append(words, count(earlier, "earlier state"))
		spans = spans[earlier:]
	}
	for _, span := range spans {
		words = append(words, spanWords(span))
	}
	return cmp.Or(strings.Join(words, ", then "), "No conditions")
}

func tickPlace(w timeline.Window, tick time.Duration) string {
	if w.Live {
		return percent(w.Percent(w.To.Add(-tick)))
	}
	return percent(w.Percent(w.From.Add(tick)))
}

func tickWords(w timeline.Window, tick time.Duration) string {
	switch {
	case w.Live && tick == 0:
		return "now"
	case w.Live:
		return formatDuration(tick) + " ago"
	case tick == 0:
		return "start"
	default:
		return "+" + formatDuration(tick)
	}
}

func lanesByRoutine(g *timeline.Group, routine bool) []timeline.Lane {
	return slices.DeleteFunc(slices.Clone(g.Lanes), func(lane timeline.Lane) bool { return lane.Routine != routine })
}

// likelyCause picks the object whose lanes start expanded, beside the main one: the last that is bad or, in a stuck cluster, busy.
// Objects appear after their owners, so the last is the likeliest cause.
func likelyCause(groups []*timeline.Group, stuck bool) (worst *timeline.Group) {
	for _, g := range groups {
		foundBad := worst != nil && worst.Tone == cluster.Bad
		if !g.Gone && (g.Tone == cluster.Bad || stuck && g.Tone == cluster.Busy && !foundBad) {
			worst = g
		}
	}
	return worst
}

func warningCount(warnings []cluster.Entry) (n int) {
	for _, warning := range warnings {
		n += int(warning.Count)
	}
	return n
}

func markWords(mark cluster.Entry) string {
	switch mark.Kind {
	case cluster.StuckEntry:
		return "Marked as stuck"
	case cluster.WarningEntry:
		return fmt.Sprintf("Warning %s: %.200s", mark.Reason, mark.Message)
	default:
		return actionWords(mark)
	}
}

func marksWords(marks []cluster.Entry) string {
	var words []string
	for _, mark := range marks[max(0, len(marks)-6):] {
		words = append(words, markWords(mark))
	}
	return cmp.Or(strings.Join(slices.Compact(words), ", then "), "None in this range")
}

// markShape returns the SVG path of a mark, centred on the origin.
func markShape(kind cluster.EntryKind) string {
	switch kind {
	case cluster.StuckEntry:
		return "M-5-5H5V5H-5z"
	case cluster.WarningEntry:
		return "M0-6 7 6H-7z"
	default:
		return "M0-6 6 0 0 6-6 0z"
	}
}

// labelledMarks returns the marks that have room for a label beside them. One near the end has it on its left.
func labelledMarks(w timeline.Window, marks []cluster.Entry) (labelled []cluster.Entry) {
	const room = 25
	for i, mark := range marks {
		at := w.Percent(mark.Time)
		free := i == len(marks)-1 || w.Percent(marks[i+1].Time)-at > room
		if lateMark(w, mark) {
			free = i == 0 || at-w.Percent(marks[i-1].Time) > 2*room
		}
		if free {
			labelled = append(labelled, mark)
		}
	}
	return labelled
}

func lateMark(w timeline.Window, mark cluster.Entry) bool { return w.Percent(mark.Time) > 70 }

func markLabel(mark cluster.Entry) string {
	switch mark.Kind {
	case cluster.StuckEntry:
		return "Stuck"
	case cluster.WarningEntry:
		return mark.Reason
	default:
		return cmp.Or(gitEventLabels[cluster.Action(mark.Type)], mark.Type)
	}
}
