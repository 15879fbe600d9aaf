package sim

import "time"

// maxRepeats limits how often an Event is repeated, so that the simulation stops writing even while a cluster is failing.
const maxRepeats = 5

// Warn records a Warning Event about an object. Calling it again on later ticks raises the Event's count.
func (s *Step) Warn(object *Object, reason, message string) error {
	name := GeneratedName(object.GetName()+"-", object, reason)
	count := Field[int64](s.Get(Event, object.GetNamespace(), name), "count")
	if count >= maxRepeats || !s.mayWrite(object) {
		return nil
	}
	return s.Apply(Own(object, Event.New(object.GetNamespace(), name, Map{
		"type": "Warning", "reason": reason, "message": message, "count": count + 1, "lastTimestamp": time.Now().UTC().Format(time.RFC3339),
		"involvedObject": Map{
			"apiVersion": object.GetAPIVersion(), "kind": object.GetKind(),
			"namespace": object.GetNamespace(), "name": object.GetName(), "uid": string(object.GetUID()),
		},
	})))
}
