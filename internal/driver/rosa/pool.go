package rosa

import (
	"maps"
	"regexp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/version"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/clusterapi"
)

const (
	longestPoolName = 15
	longestDrain    = 7 * 24 * time.Hour
	// greatestSkew is how many minor versions a pool may lag behind its control plane.
	greatestSkew = 2
	mustBeKey    = "must be at most 63 letters, digits, dashes, underscores or dots, after an optional prefix such as example.com/"
	mustBeValue  = "must be at most 63 letters, digits, dashes, underscores or dots, with a letter or digit first and last"
)

var defaultPoolName = regexp.MustCompile(`^workers(-\d+)?$`)

// renderPool splits a pool: its replicas belong to the MachinePool, and all else to the ROSAMachinePool.
func (r *renderer) renderPool(name string, pool map[string]any) {
	r.checkPool(name, pool)
	spec := map[string]any{"clusterName": r.Spec.Name}
	if replicas := pool["replicas"]; replicas != nil {
		spec["replicas"] = replicas
	}
	delete(pool, "replicas")
	pool["nodePoolName"] = name
	machines := r.add(poolKind, providerVersion, poolObjectName(r.Spec.Name, name), pool, poolStage)
	spec["template"] = map[string]any{"spec": map[string]any{
		"clusterName": r.Spec.Name,
		// ROSA needs no bootstrap data, but Cluster API refuses a section that is empty.
		"bootstrap":         map[string]any{"dataSecretName": ""},
		"infrastructureRef": r.reference(machines),
	}}
	r.add(clusterapi.MachinePool, clusterapi.Version(r.Hub), machines.GetName(), spec, poolStage)
}

func (r *renderer) checkPool(name string, pool map[string]any) {
	at := cluster.Path(poolsField).Key(name)
	if len(name) > longestPoolName || len(validation.IsDNS1035Label(name)) > 0 {
		r.problems.Add(at, "must be named with at most %d lower-case letters, digits or dashes, with a letter first and no dash last",
			longestPoolName)
	} else if defaultPoolName.MatchString(name) {
		r.problems.Warn(at, "is named as ROSA names its default pools, and may take one of them over instead of adding a pool")
	}
	autoscaling := driver.Field[map[string]any](pool, "autoscaling")
	if autoscaling != nil && pool["replicas"] != nil {
		r.problems.Add(at.Key("replicas"), "cannot be set along with autoscaling, which would overwrite it")
	}
	r.checkAutoscaling(at.Key("autoscaling"), autoscaling)
	r.checkPoolVersion(at.Key("version"), pool)
	r.checkTags(at.Key("additionalTags"), pool)
	r.checkLabelsAndTaints(at, pool)

	if text := driver.Field[string](pool, "nodeDrainGracePeriod"); text != "" {
		period, err := time.ParseDuration(text)
		valid := err == nil && period >= 0 && period <= longestDrain
		if !valid {
			r.problems.Add(at.Key("nodeDrainGracePeriod"), "must be a time of at most a week, such as 30m or 168h")
		}
	}
	rolling := driver.Field[map[string]any](pool, "updateConfig", "rollingUpdate")
	if isNone(rolling["maxSurge"]) && (rolling["maxUnavailable"] == nil || isNone(rolling["maxUnavailable"])) {
		maxSurge := at.Key("updateConfig").Key("rollingUpdate").Key("maxSurge")
		r.problems.Add(maxSurge, "cannot be 0 while maxUnavailable is 0: no node could be replaced")
	}
}

func isNone(amount any) bool { return amount == int64(0) || amount == "0" || amount == "0%" }

func (r *renderer) checkAutoscaling(at cluster.Path, autoscaling map[string]any) {
	if most := driver.Field[int64](autoscaling, "maxReplicas"); most > 0 && driver.Field[int64](autoscaling, "minReplicas") > most {
		r.problems.Add(at.Key("minReplicas"), "must be at most maxReplicas, which is %d", most)
	}
}

// checkPoolVersion keeps a pool's version near the control plane's. The hub accepts one out of range, and its controller then stops
// silently.
func (r *renderer) checkPoolVersion(at cluster.Path, pool map[string]any) {
	own := r.checkVersion(at, pool)
	newest := parseVersion(driver.Field[string](r.controlPlane, "version"))
	if own == nil || newest == nil {
		return
	}
	oldest := version.MajorMinor(newest.Major(), max(newest.Minor(), greatestSkew)-greatestSkew).WithPatch(0)
	switch {
	case own.GreaterThan(newest):
		r.problems.Add(at, "cannot be newer than the control plane's %s", newest)
	case own.LessThan(oldest):
		r.problems.Add(at, "must be %s or later: a pool can lag at most %d minor versions behind the control plane's %s",
			oldest, greatestSkew, newest)
	}
}

func (r *renderer) checkLabelsAndTaints(at cluster.Path, pool map[string]any) {
	labels := driver.Field[map[string]any](pool, "labels")
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		if len(validation.IsQualifiedName(key)) > 0 {
			r.problems.Add(at.Key("labels").Key(key), "has a name that "+mustBeKey)
		} else if len(validation.IsValidLabelValue(driver.Field[string](labels, key))) > 0 {
			r.problems.Add(at.Key("labels").Key(key), mustBeValue)
		}
	}
	for i, taint := range driver.Items[map[string]any](pool, "taints") {
		if key := driver.Field[string](taint, "key"); key != "" && len(validation.IsQualifiedName(key)) > 0 {
			r.problems.Add(at.Key("taints").Index(i).Key("key"), mustBeKey)
		}
		if len(validation.IsValidLabelValue(driver.Field[string](taint, "value"))) > 0 {
			r.problems.Add(at.Key("taints").Index(i).Key("value"), mustBeValue)
		}
	}
}
