package policy

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
)

// Hold keeps a change from being written for now. It is the zero value if nothing does.
type Hold struct {
	// Cause is a sentence that names the window or the freeze, and the time until which it holds.
	Cause string
	Until time.Time
}

// lookAhead bounds the search for the next time at which a change may be made.
const lookAhead = 400 * 24 * time.Hour

// HoldOn says whether an org's windows and freezes hold a change to a cluster that has any of some sets of labels. A freeze wins.
func HoldOn(org config.Org, now time.Time, labelSets ...map[string]string) Hold {
	windows, freezes := schedulesFor(org.Windows, labelSets), schedulesFor(org.Freezes, labelSets)
	cause := func(t time.Time) string {
		holds := func(s schedule) bool { return s.holdsAt(t) }
		if i := slices.IndexFunc(freezes, holds); i >= 0 {
			return "It is held by the freeze " + freezes[i].Name
		}
		if len(windows) > 0 && !slices.ContainsFunc(windows, holds) {
			return "It waits for a maintenance window"
		}
		return ""
	}
	hold := Hold{Cause: cause(now), Until: now}
	if hold.Cause == "" {
		return Hold{}
	}
	all := slices.Concat(windows, freezes)
	for cause(hold.Until) != "" {
		if hold.Until.Sub(now) > lookAhead {
			hold.Cause += ", with no end in sight."
			return hold
		}
		next := all[0].nextChange(hold.Until)
		for _, s := range all[1:] {
			next = earliest(next, s.nextChange(hold.Until))
		}
		hold.Until = next
	}
	hold.Cause += " until " + cluster.FormatTime(hold.Until) + "."
	return hold
}

func earliest(a, b time.Time) time.Time {
	if b.IsZero() || a.Before(b) {
		return a
	}
	return b
}

// schedule is a period that is ready to be compared with times. The config has checked it.
type schedule struct {
	config.Period
	zone       *time.Location
	start, end time.Duration
}

const day = 24 * time.Hour

// zones saves reading a time zone's file for each cluster of a rollout.
var zones sync.Map

func schedulesFor(periods []config.Period, labelSets []map[string]string) (schedules []schedule) {
	for _, period := range periods {
		selector, _ := labels.Parse(period.Selector)
		if !slices.ContainsFunc(labelSets, func(set map[string]string) bool { return selector.Matches(labels.Set(set)) }) {
			continue
		}
		zone, known := zones.Load(period.TimeZone)
		if !known {
			zone, _ = time.LoadLocation(period.TimeZone)
			zones.Store(period.TimeZone, zone)
		}
		start, _ := time.Parse(config.ClockLayout, period.Start)
		end, _ := time.Parse(config.ClockLayout, period.End)
		schedules = append(schedules, schedule{period, zone.(*time.Location), timeOfDay(start), timeOfDay(end)})
	}
	return schedules
}

// timeOfDay is what the clock shows, which differs from the time since midnight on a day when the clocks change.
func timeOfDay(t time.Time) time.Duration {
	hour, minute, second := t.Clock()
	return time.Duration(hour*3600+minute*60+second)*time.Second + time.Duration(t.Nanosecond())
}

func (s schedule) holdsAt(t time.Time) bool {
	local := t.In(s.zone)
	clock := timeOfDay(local)
	year, month, date := local.Date()
	overnight := s.end <= s.start
	switch {
	case clock >= s.start && (overnight || clock < s.end):
	case overnight && clock < s.end:
		date--
	default:
		return false
	}
	began := time.Date(year, month, date, 0, 0, 0, 0, time.UTC)
	beganOn := config.DateOf(began)
	return s.StartsOn(began.Weekday()) && beganOn >= s.From && beganOn <= cmp.Or(s.Until, beganOn)
}

// nextChange returns the next time at which the clock shows the start or the end, or is itself changed.
func (s schedule) nextChange(t time.Time) time.Time {
	local := t.In(s.zone)
	waitFor := func(clock time.Duration) time.Duration { return day - (timeOfDay(local)-clock+day)%day }
	_, clocksChange := local.ZoneBounds()
	return earliest(t.Add(min(waitFor(s.start), waitFor(s.end))), clocksChange)
}

// checkWindows holds a change to a running cluster. Nothing else disturbs one.
func (a admission) checkWindows() {
	disturbs := a.plan.Operation == cluster.Delete || a.plan.Operation == cluster.Update && !a.Effect.Extension
	if disturbs && a.Request.WindowOverride == "" {
		a.verdict.Hold = HoldOn(a.org, a.Now, a.Effect.Approved.Labels, a.Effect.Before.Labels)
	}
}
