package clusterapi

import (
	"slices"

	"slipway.dev/slipway/internal/driver"
)

const (
	pausedAnnotation = Group + "/paused"
	pausedCluster    = "The Cluster is paused on the hub, so Cluster API applies no change and repairs no machine"
)

// IsPaused reports whether Cluster API has been told to leave an object alone. Older hubs have no condition for that.
func IsPaused(object *driver.Object) bool {
	_, annotated := object.GetAnnotations()[pausedAnnotation]
	reported := Conditions(object, nil).Get("Paused")
	return annotated || driver.Field[bool](object.Object, "spec", "paused") || reported.True() && !reported.Stale
}

// pausedPart names a control plane or group of workers that is paused by itself, or returns "".
func (s clusterStatus) pausedPart() string {
	parts := s.parts()
	i := slices.IndexFunc(parts, IsPaused)
	if i < 0 {
		return ""
	}
	return parts[i].GetKind() + " " + parts[i].GetName() + " is paused on the hub, so changes to it are not applied"
}
