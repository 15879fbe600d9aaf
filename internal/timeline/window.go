package timeline

import (
	"slices"
	"time"

	"slipway.dev/slipway/internal/cluster"
)

// Window is the period that a chart shows.
type Window struct {
	From, To time.Time
	// Live is true if To is now.
	Live bool
}

// Length returns the window's duration. It is at least a millisecond, so that it is safe to divide by.
func (w Window) Length() time.Duration { return max(w.To.Sub(w.From), time.Millisecond) }

// Percent returns a time's position in the window, from 0 at its start to 100 at its end.
func (w Window) Percent(t time.Time) float64 {
	return min(100, max(0, 100*float64(t.Sub(w.From))/float64(w.Length())))
}

func (w Window) holds(t time.Time) bool { return !t.Before(w.From) && !t.After(w.To) }

// Range is one of the time ranges that a user can pick for the chart, such as the last hour.
type Range struct {
	Key, Label string
	// last is the length of a range that ends now, such as an hour. It is 0 for the other ranges.
	last time.Duration
}

const lastChange = "change"

// Ranges lists the time ranges that the page offers, the default first.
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
		steady := entry.Kind == cluster.PhaseEntry && (entry.Tone == cluster.Good || entry.Tone == cluster.Neutral)
		switch {
		case isDelivery(entry) && r.Key == lastChange:
			start, end = entry.Time, time.Time{}
		case isDelivery(entry) && start.IsZero() && !history.More:
			// Start at the first delivery: a long wait for approval would squeeze the rest of the chart.
			start = entry.Time
		case steady && end.IsZero():
			endsChange := r.Key == lastChange && !start.IsZero()
			if endsChange || entry.Reason == string(cluster.Deleted) {
				end = entry.Time
			}
		}
	}
	if r.last > 0 {
		w.From = later(w.From, now.Add(-r.last))
		return w
	}
	w.From = later(w.From, start)
	padded := end.Add(8 * margin(Window{From: w.From, To: end}))
	if end.After(w.From) && padded.Before(now) {
		w.To, w.Live = padded, false
	}
	w.From = later(w.From.Add(-margin(w)), history.From)
	return w
}

// margin is the room added at a window's edge, so that what happens there can be seen.
func margin(w Window) time.Duration { return w.Length() / 40 }

func later(a, b time.Time) time.Time { return slices.MaxFunc([]time.Time{a, b}, time.Time.Compare) }

var tickSteps = []time.Duration{
	time.Second, 2 * time.Second, 5 * time.Second, 10 * time.Second, 15 * time.Second, 30 * time.Second,
	time.Minute, 2 * time.Minute, 5 * time.Minute, 10 * time.Minute, 15 * time.Minute, 30 * time.Minute,
	time.Hour, 2 * time.Hour, 4 * time.Hour, 8 * time.Hour, 24 * time.Hour,
}

// Ticks returns the offsets of the time axis's labels: a few round durations, starting with zero.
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
