package timeline

import (
	"slices"
	"time"

	"slipway.dev/slipway/internal/cluster"
)

// Window is the stretch of time that is shown.
type Window struct {
	From, To time.Time
	// Live is true if To is now.
	Live bool
}

// Length is never zero.
func (w Window) Length() time.Duration { return max(w.To.Sub(w.From), time.Millisecond) }

// Percent places a time in the window, from 0 to 100.
func (w Window) Percent(t time.Time) float64 {
	return min(100, max(0, 100*float64(t.Sub(w.From))/float64(w.Length())))
}

func (w Window) holds(t time.Time) bool { return !t.Before(w.From) && !t.After(w.To) }

// Range is a way to choose a Window.
type Range struct {
	Key, Label string
	// last is how far back the range goes, if it is fixed.
	last time.Duration
}

const lastChange = "change"

// Ranges are the choices, the default first.
var Ranges = []Range{
	{"", "All", 0}, {lastChange, "Last change", 0},
	{"15m", "15 min", 15 * time.Minute}, {"1h", "1 hour", time.Hour}, {"24h", "1 day", 24 * time.Hour}, {"7d", "1 week", 7 * 24 * time.Hour},
}

// RangeOf returns the range with that key, or else the default.
func RangeOf(key string) Range {
	return Ranges[max(0, slices.IndexFunc(Ranges, func(r Range) bool { return r.Key == key }))]
}

func isDelivery(entry cluster.Entry) bool {
	return entry.Kind == cluster.RequestEntry && entry.Type == string(cluster.Deliver)
}

// Window returns the part of a history that the range covers.
func (r Range) Window(history cluster.History, now time.Time) Window {
	w := Window{From: history.From, To: now, Live: true}
	var start, end time.Time
	for _, entry := range history.Entries {
		settled := entry.Kind == cluster.PhaseEntry && (entry.Tone == cluster.Good || entry.Tone == cluster.Neutral)
		switch {
		case isDelivery(entry) && r.Key == lastChange:
			start, end = entry.Time, time.Time{}
		case isDelivery(entry) && start.IsZero() && !history.More:
			// The wait for the first approval could crowd out all the rest.
			start = entry.Time
		case settled && r.Key == lastChange && !start.IsZero() && end.IsZero(), settled && entry.Reason == string(cluster.Deleted) && end.IsZero():
			end = entry.Time
		}
	}
	if r.last > 0 {
		w.From = later(w.From, now.Add(-r.last))
		return w
	}
	w.From = later(w.From, start)
	if padded := end.Add(8 * margin(Window{From: w.From, To: end})); end.After(w.From) && padded.Before(now) {
		w.To, w.Live = padded, false
	}
	w.From = later(w.From.Add(-margin(w)), history.From)
	return w
}

// margin is the room added at a window's edge, so that what happens there can be seen.
func margin(w Window) time.Duration { return w.Length() / 40 }

func later(a, b time.Time) time.Time { return slices.MaxFunc([]time.Time{a, b}, time.Time.Compare) }

var tickSteps = []time.Duration{
	time.Second, 2 * time.Second, 5 * time.Second, 10 * time.Second, 15 * time.Second, 30 * time.Second, time.Minute, 2 * time.Minute, 5 * time.Minute, 10 * time.Minute, 15 * time.Minute, 30 * time.Minute,
	time.Hour, 2 * time.Hour, 4 * time.Hour, 8 * time.Hour, 24 * time.Hour,
}

// Ticks returns a few round distances that fit into the window, the first of them zero.
func (w Window) Ticks() (ticks []time.Duration) {
	const most, day = 4, 24 * time.Hour
	step := (w.Length() / most).Truncate(day) + day
	if i := slices.IndexFunc(tickSteps, func(step time.Duration) bool { return step*most >= w.Length() }); i >= 0 {
		step = tickSteps[i]
	}
	for tick := time.Duration(0); tick < w.Length()*9/10; tick += step {
		ticks = append(ticks, tick)
	}
	return ticks
}
