package config

import (
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"slipway.dev/slipway/internal/cluster"
)

// Period is a maintenance window or a freeze. It holds at the times that meet all of its keys, by the clocks of its time zone.
type Period struct {
	// Name identifies the period. It is required.
	Name string `json:"name"`
	// Days lists the weekdays on which the period starts, such as `Mon`. The default is every day.
	Days []string `json:"days,omitempty"`
	// Start is the time of day at which it starts, such as `"22:00"`.
	Start string `json:"start,omitempty"`
	// End is the time of day at which it ends. If that is not after `start`, it is on the next day.
	End string `json:"end,omitempty"`
	// From is its first date.
	From Date `json:"from,omitempty"`
	// Until is its last date.
	Until Date `json:"until,omitempty"`
	// TimeZone is the time zone of its times and dates, such as `Europe/Berlin`. The default is UTC.
	TimeZone string `json:"timeZone,omitempty"`
	// Selector is a label selector for the clusters that it applies to. The default is all.
	Selector string `json:"selector,omitempty"`
}

// Date is a day such as 2027-01-31. Dates sort as text.
type Date string

// DateOf returns the day of a time in its own time zone.
func DateOf(t time.Time) Date { return Date(t.Format(time.DateOnly)) }

// ClockLayout is how a time of day is written.
const ClockLayout = "15:04"

// StartsOn reports whether the period starts on a weekday.
func (p Period) StartsOn(day time.Weekday) bool {
	return len(p.Days) == 0 || slices.ContainsFunc(p.Days, func(name string) bool { return namesDay(name, day) })
}

func namesDay(name string, day time.Weekday) bool {
	return strings.EqualFold(name, day.String()) || strings.EqualFold(name, day.String()[:3])
}

func (m *problems) periods(list cluster.Path, periods []Period) {
	names := map[string]bool{}
	for i, period := range periods {
		key := list.Index(i)
		m.uniqueName(key.Key("name"), period.Name, names)
		for i, name := range period.Days {
			if !slices.ContainsFunc([]time.Weekday{0, 1, 2, 3, 4, 5, 6}, func(day time.Weekday) bool { return namesDay(name, day) }) {
				m.add(key.Key("days").Index(i), "must be a weekday, such as Mon or Monday")
			}
		}
		m.timeOfDay(key.Key("start"), period.Start)
		m.timeOfDay(key.Key("end"), period.End)
		m.date(key.Key("from"), period.From)
		m.date(key.Key("until"), period.Until)
		if period.Until != "" && period.Until < period.From {
			m.add(key.Key("until"), "must not be before from")
		}
		if _, err := time.LoadLocation(period.TimeZone); err != nil {
			m.add(key.Key("timeZone"), "must be a time zone such as Europe/Berlin")
		}
		if _, err := labels.Parse(period.Selector); err != nil {
			m.add(key.Key("selector"), "must be a label selector, such as env=prod: %v", err)
		}
	}
}

func (m *problems) timeOfDay(key cluster.Path, text string) {
	if _, err := time.Parse(ClockLayout, text); err != nil && text != "" {
		m.add(key, "must be a time of day from 00:00 to 23:59")
	}
}

func (m *problems) date(key cluster.Path, date Date) {
	if _, err := time.Parse(time.DateOnly, string(date)); err != nil && date != "" {
		m.add(key, "must be a date such as 2027-01-31")
	}
}
