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

// NotRunning is the cause of a gap that no fault of the hub explains.
const NotRunning = "Slipway was not running"

// Status says whether what is known of a hub is current.
type Status struct {
	// Settled is true once the hub has been read or has failed to answer.
	Settled bool
	// Fault is empty while the hub answers and every kind can be watched.
	Fault string
	// Cause is the error behind the Fault, for platform admins.
	Cause string
	// Since is when the Fault began.
	Since time.Time
}

// Status says whether the Snapshot and the clusters' phases are current.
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

// fault says what keeps the hub from being watched, if anything. Status is sound without Events.
func (o *Observer) fault() string {
	var blind string
	var broken bool
	for kind, w := range o.watches {
		switch {
		case kind == eventKind, w.fault == nil:
		case w.listed:
			broken = true
		case blind == "" || kind.String() < blind:
			blind = kind.String()
		}
	}
	switch {
	case o.unreachable != nil, broken:
		return "Slipway cannot reach hub " + o.client.Name
	case blind != "":
		return "Slipway cannot list " + blind + " on hub " + o.client.Name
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
	status := Status{Settled: old.Settled || o.unreachable != nil || o.synced(), Fault: o.fault(), Since: old.Since}
	if status.Fault == "" && o.behind() {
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
	if status.Settled != old.Settled || status.Fault != old.Fault {
		o.store.Notify(store.Hubs)
	}
}

// noteFault keeps the cause of a gap until the gap has ended.
func (o *Observer) noteFault() {
	if fault := o.fault(); fault != "" {
		o.gapCause = cmp.Or(o.gapCause, fault)
		if o.gapCause == NotRunning {
			o.gapCause += ", and then could not read hub " + o.client.Name
		}
	}
}

// keepWatch records that the hub is being watched, and the gap if it was not before.
// It writes only when that is news, or when asked to renew the record.
func (o *Observer) keepWatch(ctx context.Context, renew bool) error {
	if o.fault() != "" || !o.synced() || !renew && o.gapCause == "" {
		return nil
	}
	err := o.term.Write(ctx, func(tx *store.Tx) error {
		from, err := tx.WatchedUntil(ctx, o.client.Name)
		if err != nil {
			return err
		}
		gap := cluster.Gap{From: from, To: tx.Now, Cause: cmp.Or(o.gapCause, NotRunning)}
		if status := o.Status(); from.IsZero() && status.Fault != "" {
			gap.From, gap.Cause = status.Since, status.Fault
		}
		// A lapse with no cause is a process that was suspended.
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
