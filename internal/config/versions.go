package config

import (
	"path"
	"strings"
	"time"

	"slipway.dev/slipway/internal/cluster"
)

// VersionSupport says from which days on the versions that match a pattern are deprecated and expired.
type VersionSupport struct {
	// Version is a version or a pattern, and is required. `"1.32"` also matches its patch versions, and a leading `v` is ignored.
	Version string `json:"version"`
	// Templates lists the patterns of the templates that the entry applies to. The default is all.
	Templates []string `json:"templates,omitempty"`
	// Deprecated is the day, in UTC, from which the version is marked as deprecated. An entry needs this, `expired` or both.
	Deprecated Date `json:"deprecated,omitempty"`
	// Expired is the day, in UTC, from which nobody can order the version or move to it.
	Expired Date `json:"expired,omitempty"`
}

// Support is how a version stands on some day. It is the zero value for one that is supported.
type Support struct {
	State SupportState
	// Expired is the day on which it expires, or did, if that is known.
	Expired Date
}

// SupportState is empty for a version that is supported.
type SupportState string

// The states of a version that is on its way out.
const (
	Deprecated SupportState = "deprecated"
	Expired    SupportState = "expired"
)

// SupportOf returns how a version stands, by the first entry that matches it. Days begin in UTC.
func (c *Config) SupportOf(template, version string, now time.Time) Support {
	version = strings.TrimPrefix(version, "v")
	for _, entry := range c.Versions {
		pattern := strings.TrimPrefix(entry.Version, "v")
		matches, _ := path.Match(pattern, version)
		matches = matches || strings.HasPrefix(version, pattern+".")
		switch {
		case !matches || version == "" || len(entry.Templates) > 0 && !MatchesTemplate(entry.Templates, template):
		case entry.Expired != "" && entry.Expired <= DateOf(now.UTC()):
			return Support{Expired, entry.Expired}
		case entry.Deprecated != "" && entry.Deprecated <= DateOf(now.UTC()):
			return Support{Deprecated, entry.Expired}
		default:
			return Support{}
		}
	}
	return Support{}
}

// String words the support to follow a version, as in "is deprecated, and expires on 2027-01-31".
func (s Support) String() string {
	switch {
	case s.State == Expired:
		return "expired on " + string(s.Expired)
	case s.Expired != "":
		return "is deprecated, and expires on " + string(s.Expired)
	case s.State == Deprecated:
		return "is deprecated"
	}
	return ""
}

func (c *Config) checkVersions(found *problems) {
	for i, entry := range c.Versions {
		key := cluster.Path("versions").Index(i)
		if found.required(key.Key("version"), entry.Version) {
			found.patterns(key.Key("version"), []string{entry.Version})
		}
		if len(entry.Templates) > 0 {
			found.patterns(key.Key("templates"), entry.Templates)
		}
		found.date(key.Key("deprecated"), entry.Deprecated)
		found.date(key.Key("expired"), entry.Expired)
		if entry.Deprecated == "" && entry.Expired == "" {
			found.add(key, "needs deprecated, expired or both")
		}
	}
}
