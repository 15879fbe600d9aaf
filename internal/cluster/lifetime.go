package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Never is the lifetime of a cluster that does not expire.
const Never = "never"

// Duration is a length of time in days, hours and minutes, such as 7d or 1d12h.
type Duration time.Duration

// Day is 24 hours, whatever the calendar does.
const Day = Duration(24 * time.Hour)

var (
	spanPattern = regexp.MustCompile(`^(?:(\d{1,4})d)?(?:(\d{1,5})h)?(?:(\d{1,6})m)?$`)
	spanUnits   = []Duration{Day, Duration(time.Hour), Duration(time.Minute)}
)

// ParseDuration parses a positive duration such as 1d12h. Its error is worded to come after a field's name.
func ParseDuration(text string) (span Duration, err error) {
	if match := spanPattern.FindStringSubmatch(strings.ToLower(strings.ReplaceAll(text, " ", ""))); match != nil {
		for i, unit := range spanUnits {
			count, _ := strconv.Atoi(match[i+1])
			span += Duration(count) * unit
		}
	}
	if span == 0 {
		return 0, errors.New("must be a number of days, hours or minutes, such as 7d or 36h")
	}
	return span, nil
}

// String is empty for the zero Duration.
func (s Duration) String() string {
	var text []byte
	for i, unit := range spanUnits {
		if s >= unit {
			text, s = fmt.Appendf(text, "%d%c", int64(s/unit), "dhm"[i]), s%unit
		}
	}
	return string(text)
}

// After returns the time that is s after t.
func (s Duration) After(t time.Time) time.Time { return t.Add(time.Duration(s)) }

// EndsSoonerThan reports whether changing to this lifetime brings a cluster's deletion forward. The zero Duration has no end.
func (s Duration) EndsSoonerThan(was Duration) bool { return s > 0 && (was == 0 || s < was) }

// MarshalText implements encoding.TextMarshaler.
func (s Duration) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *Duration) UnmarshalText(text []byte) (err error) {
	*s, err = ParseDuration(string(text))
	return err
}

// Expiry is when a cluster's lifetime runs. It is the zero value for a cluster that has none.
type Expiry struct {
	// Start is the delivery that first gave the cluster a lifetime.
	Start, End time.Time
	// Announced is the time of deletion that the last warning named. It is zero before a warning.
	Announced time.Time
}

// WithLifetime returns the expiry after the delivery of a plan with that lifetime.
func (e Expiry) WithLifetime(lifetime Duration, now time.Time) Expiry {
	start := cmp.Or(e.Start, now)
	switch end := lifetime.After(start); {
	case lifetime == 0:
		return Expiry{}
	case end.Equal(e.End):
		return e
	default:
		return Expiry{Start: start, End: end}
	}
}

// Lifetime is zero for a cluster that does not expire.
func (e Expiry) Lifetime() Duration { return Duration(e.End.Sub(e.Start)) }

// DueAt is the earliest time at which the cluster is deleted.
func (e Expiry) DueAt() time.Time { return cmp.Or(e.Announced, e.End) }

// FormatTime words a time for a message that is stored, and so cannot follow its reader's zone.
func FormatTime(t time.Time) string { return t.UTC().Format("2 Jan 2006 15:04 UTC") }
