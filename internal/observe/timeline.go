package observe

import (
	"context"
	"slices"
	"strings"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/store"
)

const (
	// maxMessage bounds a hub's text in the timeline, which Kubernetes lets run to 32 KiB.
	maxMessage = 2000
	// maxPresentMessage is the bound for a condition as it is now, of which only one copy is kept.
	maxPresentMessage = 32 << 10
	// maxType is the longest type that a standard condition may have. A CRD need not enforce it.
	maxType = 316
	// lateAfter is the age from which a change counts as one that happened while nobody watched.
	lateAfter = 5 * time.Second
)

// timelineWriter appends to one cluster's timeline only what differs from the stored state, so that listing the hub again adds no
// duplicates.
type timelineWriter struct {
	tx        *store.Tx
	clusterID string
	driver    driver.Observer
	seen      []cluster.ObjectStatus
}

func (l *timelineWriter) find(uid string) int {
	return slices.IndexFunc(l.seen, func(s cluster.ObjectStatus) bool { return s.UID == uid })
}

func (l *timelineWriter) recordObject(ctx context.Context, object *driver.Object) error {
	now := cluster.ObjectStatus{Ref: driver.RefOf(object), UID: string(object.GetUID()), Conditions: l.driver.Conditions(object)}
	var entries []cluster.Entry
	at := l.find(now.UID)
	if at < 0 {
		at = len(l.seen)
		l.seen = append(l.seen, cluster.ObjectStatus{})
		created := l.entryTime(object.GetCreationTimestamp().Time)
		entries = append(entries, cluster.Entry{Kind: cluster.ObjectEntry, Reason: "Appeared", Tone: cluster.Neutral, Time: created})
	}
	before := l.seen[at].Conditions
	for i := range now.Conditions {
		condition := &now.Conditions[i]
		// PostgreSQL cannot index a type of any length.
		condition.Type, condition.Message = clipTo(condition.Type, maxType), clipTo(condition.Message, maxPresentMessage)
		var old cluster.Condition
		if i := slices.IndexFunc(before, func(c cluster.Condition) bool { return c.Type == condition.Type }); i >= 0 {
			old = before[i]
		}
		if old.Type != "" && old.Status == condition.Status && old.Reason == condition.Reason && old.Message == condition.Message {
			continue
		}
		entry := cluster.Entry{
			Kind: cluster.ConditionEntry, Type: condition.Type, Status: condition.Status,
			Reason: condition.Reason, Message: clip(condition.Message), Tone: condition.Tone,
		}
		if old.Status != condition.Status {
			entry.Time = l.entryTime(condition.Since)
		}
		entries = append(entries, entry)
	}
	sameTones := slices.EqualFunc(before, now.Conditions, func(a, b cluster.Condition) bool { return a.Tone == b.Tone })
	if len(entries) == 0 && sameTones {
		return nil
	}
	for i := range entries {
		entries[i].Object = now.Ref.String()
	}
	if err := l.tx.AppendEntries(ctx, l.clusterID, entries...); err != nil {
		return err
	}
	l.seen[at] = now
	return l.tx.SaveObjectStatus(ctx, l.clusterID, now)
}

func (l *timelineWriter) recordGone(ctx context.Context, uid string) error {
	at := l.find(uid)
	entry := cluster.Entry{Kind: cluster.ObjectEntry, Object: l.seen[at].Ref.String(), Reason: "Gone", Tone: cluster.Neutral}
	l.seen = slices.Delete(l.seen, at, at+1)
	if err := l.tx.AppendEntries(ctx, l.clusterID, entry); err != nil {
		return err
	}
	return l.tx.DeleteObjectStatus(ctx, l.clusterID, uid)
}

// entryTime picks the time for a timeline entry: the hub's for an old change, and Slipway's for a fresh one, because the hub's has
// only whole seconds.
func (l *timelineWriter) entryTime(hubTime time.Time) time.Time {
	if l.tx.Now.Sub(hubTime) > lateAfter {
		return hubTime
	}
	return l.tx.Now
}

func clip(text string) string { return clipTo(text, maxMessage) }

func clipTo(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}
