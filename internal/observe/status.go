package observe

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/store"
)

// NotRunning is the reason shown for a period in which a hub was not watched, when the hub itself was not at fault.
const NotRunning = "Slipway was not running"

// Status says whether Slipway's view of a hub is up to date, and if not, why.
type Status struct {
	// Initialized is true once the hub has been read or has failed to answer.
	Initialized bool
	// Fault is empty while the hub answers and every kind can be watched.
	Fault string
	// Cause is the error behind the Fault, for platform admins.
	Cause string
	// Since is when the Fault began.
	Since time.Time
}

// Status returns whether the hub is being watched, and so whether its catalog and its clusters' phases are up to date.
func (o *Observer) Status() Status { return *o.status.Load() }

// synced reports whether every kind has been listed, or has failed to be.
func (o *Observer) synced() bool {
	for _, w := range o.watches {
		if !w.listed && w.fault == nil {
			return false
		}
	}
	return o.api != nil
}

// fault says what keeps the hub from being watched, or returns "". Being unable to watch Events is no fault, as phases do not depend
// on them.
func (o *Observer) fault() string {
	var unlistable string
	var broken bool
	for kind, w := range o.watches {
		switch {
		case kind == eventKind, w.fault == nil:
		case w.listed:
			broken = true
		case unlistable == "" || kind.String() < unlistable:
			unlistable = kind.String()
		}
	}
	switch {
	case o.unreachable != nil, broken:
		return "Slipway cannot reach hub " + o.client.Name
	case unlistable != "":
		return "Slipway cannot list " + unlistable + " on hub " + o.client.Name
	case !o.synced():
		return o.Status().Fault // A fault is over only once the hub has been read again.
	}
	return ""
}

// cause lists the errors that keep the hub from being watched.
func (o *Observer) cause() string {
	if o.unreachable != nil {
		return o.unreachable.Error()
	}
	var causes []string
	for kind, w := range o.watches {
		if kind != eventKind && w.fault != nil {
			causes = append(causes, w.fault.Error())
		}
	}
	slices.Sort(causes)
	return strings.Join(slices.Compact(causes), "\n")
}

func (o *Observer) publishStatus() {
	old := o.Status()
	status := Status{Initialized: old.Initialized || o.unreachable != nil || o.synced(), Fault: o.fault(), Since: old.Since}
	if status.Fault == "" && o.hasBacklog() {
		return // The phases are current only once all have been looked at.
	}
	if old.Fault == "" && status.Fault != "" {
		status.Since = time.Now()
	}
	if status.Fault != "" {
		status.Cause = cmp.Or(o.cause(), old.Cause)
	}
	if status != old {
		o.status.Store(&status)
	}
	if status.Initialized != old.Initialized || status.Fault != old.Fault {
		o.store.Notify(store.Hubs)
	}
}

// noteFault remembers the first reason why the hub is not being watched, to be stored when watching resumes.
func (o *Observer) noteFault() {
	if fault := o.fault(); fault != "" {
		o.gapCause = cmp.Or(o.gapCause, fault)
		if o.gapCause == NotRunning {
			o.gapCause += ", and then could not read hub " + o.client.Name
		}
	}
}

// recordWatched stores that the hub is being watched, and the gap before that if there was one. It writes only after a gap, or if
// renew is set.
func (o *Observer) recordWatched(ctx context.Context, renew bool) error {
	if o.fault() != "" || !o.synced() || !renew && o.gapCause == "" {
		return nil
	}
	err := o.epoch.Write(ctx, func(tx *store.Tx) error {
		from, err := tx.WatchedUntil(ctx, o.client.Name)
		if err != nil {
			return err
		}
		gap := cluster.WatchGap{From: from, To: tx.Now, Cause: cmp.Or(o.gapCause, NotRunning)}
		if status := o.Status(); from.IsZero() && status.Fault != "" {
			gap.From, gap.Cause = status.Since, status.Fault
		}
		// A long silence with no known cause means that the process was suspended.
		if !gap.From.IsZero() && (o.gapCause != "" || tx.Now.Sub(from) > store.WatchLapse) {
			if err := tx.AddGap(ctx, o.client.Name, gap); err != nil {
				return err
			}
		}
		return tx.NoteWatched(ctx, o.client.Name)
	})
	if err == nil {
		o.gapCause = ""
	}
	return err
}
