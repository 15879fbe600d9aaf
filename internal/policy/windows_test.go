package policy_test

import (
	"testing"
	"time"

	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/expect"
	"slipway.dev/slipway/internal/policy"
)

func TestWindowsAndFreezesFollowTheClocksOfTheirZone(t *testing.T) {
	sunday := func(zone, start, end string) config.Org {
		return config.Org{Windows: []config.Period{{Days: []string{"Sun"}, Start: start, End: end, TimeZone: zone}}}
	}
	overnight := config.Org{Windows: []config.Period{{Days: []string{"saturday"}, Start: "22:00", End: "04:00", TimeZone: "Europe/Berlin"}}}
	frozen := overnight
	frozen.Freezes = []config.Period{{Name: "holidays", From: "2026-12-19", Until: "2027-01-02", TimeZone: "Europe/Berlin", Selector: "env=prod"}}
	// Berlin's clocks go forward on 28 March 2027 and back on 31 October. New York's go forward on 14 March.
	for _, c := range []struct {
		org        config.Org
		now, until string
	}{
		{overnight, "2027-03-27 20:59", "2027-03-27 21:00"},
		{overnight, "2027-03-28 01:59", ""},
		{overnight, "2027-03-28 02:00", "2027-04-03 20:00"},
		{overnight, "2027-10-31 02:59", ""},
		{overnight, "2027-10-31 03:00", "2027-11-06 21:00"},
		{sunday("Europe/Berlin", "02:30", "05:00"), "2027-03-27 12:00", "2027-03-28 01:00"},
		{sunday("America/New_York", "02:30", "05:00"), "2027-03-13 12:00", "2027-03-14 07:00"},
		{sunday("Europe/Berlin", "02:00", "03:00"), "2027-03-27 12:00", "2027-04-04 00:00"},
		{sunday("Europe/Berlin", "02:15", "02:45"), "2027-10-31 00:50", "2027-10-31 01:15"},
		{frozen, "2026-12-19 22:00", "2027-01-02 23:00"},
		{config.Org{Freezes: []config.Period{{Days: []string{"Fri", "Sat", "Sun"}}}}, "2027-01-01 09:00", "2027-01-04 00:00"},
		{config.Org{Freezes: []config.Period{{Selector: "env=dev"}}}, "2027-01-01 09:00", ""},
	} {
		const layout = "2006-01-02 15:04"
		now, err := time.Parse(layout, c.now)
		expect.NoError(t, err)
		var until string
		if hold := policy.HoldOn(c.org, now, map[string]string{"env": "prod"}); hold.Cause != "" {
			until = hold.Until.UTC().Format(layout)
		}
		expect.Equal(t, "the hold at "+c.now+" UTC", until, c.until)
	}
	expect.Contains(t, policy.HoldOn(config.Org{Freezes: []config.Period{{Name: "all"}}}, time.Now(), nil).Cause, "freeze all", "no end")
}
