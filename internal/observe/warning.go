package observe

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

var eventKind = driver.GroupKind{Kind: "Event"}

// onlyWarnings is the field selector that keeps the hub from sending its very many Normal Events.
const onlyWarnings = "type=" + corev1.EventTypeWarning

// warning is a Warning Event.
type warning struct {
	uid string
	// subjectUID is empty if the Event names its object only by name.
	subject         cluster.Ref
	subjectUID      string
	reason, message string
	count           int64
	last            time.Time
}

func trimEvent(event *driver.Object) {
	event.SetAnnotations(nil)
	event.SetLabels(nil)
	event.Object["message"] = clip(driver.Field[string](event.Object, "message"))
}

// readWarning reads an Event of either style: with a count and a last timestamp, or with a series.
func readWarning(event *driver.Object) warning {
	text := func(keys ...string) string { return driver.Field[string](event.Object, keys...) }
	kind := schema.FromAPIVersionAndKind(text("involvedObject", "apiVersion"), text("involvedObject", "kind"))
	last, _ := time.Parse(time.RFC3339, cmp.Or(text("series", "lastObservedTime"), text("lastTimestamp"), text("eventTime")))
	namespace, name := text("involvedObject", "namespace"), text("involvedObject", "name")
	return warning{
		uid:        string(event.GetUID()),
		subject:    cluster.Ref{Group: kind.Group, Kind: kind.Kind, Namespace: namespace, Name: name},
		subjectUID: text("involvedObject", "uid"),
		reason:     clip(text("reason")), message: text("message"), last: last,
		count: max(1, driver.Field[int64](event.Object, "count"), driver.Field[int64](event.Object, "series", "count")),
	}
}

// warnings holds a hub's Warning Events by their object, and then by their UID.
type warnings map[cluster.Ref]map[string]warning

func (ws warnings) about(objects []*driver.Object) (found []warning) {
	for _, object := range objects {
		for w := range maps.Values(ws[driver.RefOf(object)]) {
			// Events outlive their object, and its name may have been taken again.
			if w.subjectUID == "" || w.subjectUID == string(object.GetUID()) {
				found = append(found, w)
			}
		}
	}
	slices.SortFunc(found, func(a, b warning) int { return cmp.Or(a.last.Compare(b.last), cmp.Compare(a.uid, b.uid)) })
	return found
}

// handleWarning caches a Warning Event, and adds its object's cluster to the batch. If the object has not been seen yet, the Event is
// recorded when it is.
func (o *Observer) handleWarning(ctx context.Context, e event, work *batch) {
	w := readWarning(e.item.object())
	if e.gone {
		delete(o.warnings[w.subject], w.uid)
		if len(o.warnings[w.subject]) == 0 {
			delete(o.warnings, w.subject)
		}
		return
	}
	if o.warnings[w.subject] == nil {
		o.warnings[w.subject] = map[string]warning{}
	}
	o.warnings[w.subject][w.uid] = w
	if subject := o.watches[kindOf(w.subject)]; subject != nil && e.watch.listed && o.graph.nodes[w.subject] != nil {
		if owner, found := o.owningCluster(ctx, w.subject, subject.observers); found {
			work.changesOf(owner)
		}
	}
}

// recordWarnings appends one timeline entry for each Warning Event, counting the occurrences that are not in the timeline yet.
func (l *timelineWriter) recordWarnings(ctx context.Context, present []warning) error {
	counted, err := l.tx.WarningCounts(ctx, l.clusterID)
	if err != nil {
		return err
	}
	for _, w := range present {
		fresh := w.count - counted[w.uid]
		delete(counted, w.uid)
		if fresh <= 0 {
			continue
		}
		entry := cluster.Entry{
			Kind: cluster.WarningEntry, Time: l.entryTime(w.last), Object: w.subject.String(),
			Reason: w.reason, Message: w.message, Tone: cluster.Bad, Count: fresh,
		}
		if err := l.tx.AppendEntries(ctx, l.clusterID, entry); err != nil {
			return err
		}
		if err := l.tx.SaveWarningCount(ctx, l.clusterID, w.uid, w.count); err != nil {
			return err
		}
	}
	for uid := range counted {
		if err := l.tx.ForgetWarning(ctx, l.clusterID, uid); err != nil {
			return err
		}
	}
	return nil
}
