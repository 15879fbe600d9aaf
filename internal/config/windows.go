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
	Name string `json:"name"`
	// Days are those on which it starts, such as Mon. With none, it starts on every day.
	Days []string `json:"days,omitempty"`
	// Start and End are times of day. An End that is not after the Start is on the next day.
	Start string `json:"start,omitempty"`
	End   string `json:"end,omitempty"`
	// From and Until are its first and last date.
	From     Date   `json:"from,omitempty"`
	Until    Date   `json:"until,omitempty"`
	TimeZone string `json:"timeZone,omitempty"`
	// Selector picks the clusters that it is for, by their labels.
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
