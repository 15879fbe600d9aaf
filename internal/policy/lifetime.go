package policy

import (
	"fmt"
	"strings"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
)

// Lifetime returns the lifetime that a request gives a cluster, or zero for none. The org's default applies only to new clusters,
// and its maximum only to a lifetime that changes, so that a new policy leaves existing clusters alone.
func Lifetime(
	limits config.Lifetime, asked string, isNew bool, current cluster.Expiry, now time.Time,
) (lifetime cluster.Duration, err error) {
	switch {
	case asked == "" && isNew:
		return limits.Default, nil
	case asked == "":
		return current.Lifetime(), nil
	case !strings.EqualFold(asked, cluster.Never):
		lifetime, err = cluster.ParseDuration(asked)
		if err != nil {
			return 0, err
		}
	}
	if err := checkMaxLifetime(limits, lifetime, isNew, current); err != nil {
		return 0, err
	}
	end := current.WithLifetime(lifetime, now).End
	if lifetime > 0 && lifetime != current.Lifetime() && end.Before(now) {
		return 0, fmt.Errorf("would have ended on %s, as it counts from %s", cluster.FormatTime(end), cluster.FormatTime(current.Start))
	}
	return lifetime, nil
}

func checkMaxLifetime(limits config.Lifetime, lifetime cluster.Duration, isNew bool, current cluster.Expiry) error {
	changes := isNew || lifetime != current.Lifetime()
	if changes && limits.Max > 0 && (lifetime == 0 || lifetime > limits.Max) {
		return fmt.Errorf("must be at most %s in this org, extensions included", limits.Max)
	}
	return nil
}

// ExpiryStep is what is to be done about a cluster's expiry.
type ExpiryStep int

// The steps.
const (
	Wait ExpiryStep = iota
	Warn
	Expire
)

// NextExpiryStep says what is due at a time, given the state of the cluster's last request.
// With Warn, it also returns the time of deletion to announce.
func NextExpiryStep(limits config.Lifetime, e cluster.Expiry, last cluster.State, now time.Time) (ExpiryStep, time.Time) {
	notice := time.Duration(min(limits.Warning, e.Lifetime()/2))
	switch {
	case e.End.IsZero(), last.InDeliveryQueue(), now.Before(e.End.Add(-notice)), now.Before(e.Announced):
		return Wait, time.Time{}
	case e.Announced.IsZero(), now.Sub(e.Announced) > maxDelay:
		return Warn, now.Add(notice)
	// A pending request may be an extension, so its approvers get one more warning period.
	case last.Open() && e.Announced.Before(e.End.Add(notice)):
		return Warn, now.Add(notice)
	}
	return Expire, time.Time{}
}

// LifetimeExtensions returns the longer lifetimes to offer for a cluster, up to the org's limit.
func LifetimeExtensions(limits config.Lifetime, e cluster.Expiry, now time.Time) (lifetimes []cluster.Duration) {
	if e.End.IsZero() {
		return nil
	}
	spent := max(e.Lifetime(), cluster.Duration(now.Sub(e.Start).Round(time.Minute)))
	for _, more := range []cluster.Duration{cluster.Day, 7 * cluster.Day, 30 * cluster.Day} {
		if limits.Max == 0 || spent+more < limits.Max {
			lifetimes = append(lifetimes, spent+more)
		}
	}
	if limits.Max > spent {
		lifetimes = append(lifetimes, limits.Max)
	}
	return lifetimes
}
