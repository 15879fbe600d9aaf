package hive

import (
	"maps"
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/values"
)

// The roles of machines, as the values name them.
const (
	controlPlaneRole = "controlPlane"
	workersRole      = "workers"
)

const defaultMachinesKey = "defaultMachinePlatform"

var roles = []string{controlPlaneRole, workersRole}

// firstReleaseFields are all that the first release put in a MachinePool's platform and its root disk.
var firstReleaseFields = []string{"type", "zones", "size", "iops", "kmsKeyARN", "diskSizeGB", "diskType"}

func (e *entry) platformPath() cluster.Path { return cluster.Path("platform").Key(e.cloud.key) }

func (e *entry) machinesPath(role string) cluster.Path {
	return cluster.Path(role).Key("platform").Key(e.cloud.key)
}

// defaultMachines returns the settings that the installer gives the machines of every role.
func (e *entry) defaultMachines() map[string]any {
	if e.fromFirstRelease {
		return nil
	}
	return driver.OmitEmpty(driver.Field[map[string]any](e.Merged, "platform", e.cloud.key, defaultMachinesKey))
}

// defaultType returns the machine type of a role that names none.
func (e *entry) defaultType(role string) string {
	if machineType := driver.Field[string](e.defaultMachines(), "type"); machineType != "" {
		return machineType
	}
	if e.nodeSetting(role, "architecture") == "arm64" {
		return e.cloud.armMachineType
	}
	return e.cloud.machineType
}

// ownMachines returns the settings of one role, always with a type.
func (e *entry) ownMachines(role string) map[string]any {
	return values.Merge(map[string]any{"type": e.defaultType(role)}, driver.Field[map[string]any](e.Merged, role, "platform", e.cloud.key))
}

// machines returns all the settings that the machines of a role get.
func (e *entry) machines(role string) map[string]any {
	shared := e.defaultMachines()
	if role == workersRole {
		shared = e.withoutOmitted("", shared)
	}
	return values.Merge(shared, e.ownMachines(role))
}

// machinePoolPlatform repeats what the install config says of the workers, which Hive never reads.
// It also returns the paths of the values that a MachinePool has no field for.
func (e *entry) machinePoolPlatform() (platform map[string]any, leftOut []cluster.Path) {
	known := func(fields []string, key string) bool {
		return slices.Contains(fields, key) && (!e.fromFirstRelease || slices.Contains(firstReleaseFields, key))
	}
	disk := maps.Clone(e.cloud.diskDefaults)
	platform = map[string]any{e.cloud.disk: disk}
	for key, value := range values.Merge(e.withoutOmitted("", e.networkAndTags()), e.machines(workersRole)) {
		switch {
		case key == e.cloud.disk:
			given, _ := value.(map[string]any)
			for field, value := range given {
				if known(e.cloud.diskFields, field) {
					disk[field] = value
				} else {
					leftOut = append(leftOut, e.workerValuePath(key, field))
				}
			}
		case known(e.cloud.machineFields, key), known(e.cloud.machinePoolFields, key):
			platform[key] = value
		default:
			leftOut = append(leftOut, e.workerValuePath(key))
		}
	}
	return platform, leftOut
}

// workerValuePath says where the values give a setting of the workers' machines: for the workers, or for all machines.
func (e *entry) workerValuePath(keys ...string) cluster.Path {
	own := e.machinesPath(workersRole)
	shared := e.platformPath().Key(defaultMachinesKey)
	for _, key := range keys {
		own = own.Key(key)
		shared = shared.Key(key)
	}
	if _, given := values.Get(e.Merged, own); given {
		return own
	}
	return shared
}

// networkAndTags returns the cluster-wide settings that a MachinePool has to repeat, under the MachinePool's names.
func (e *entry) networkAndTags() map[string]any {
	if e.fromFirstRelease {
		return nil
	}
	platform := driver.Field[map[string]any](e.Merged, "platform", e.cloud.key)
	settings := map[string]any{}
	for _, key := range e.cloud.machinePoolFields {
		settings[key] = platform[key]
	}
	// Later installers list subnets with their roles.
	if subnets := awsNodeSubnets(platform); len(subnets) > 0 {
		settings["subnets"] = subnets
	}
	for _, subnet := range driver.Items[map[string]any](platform, "subnets") {
		if e.cloud.key == "azure" && subnet["role"] == "node" {
			settings["computeSubnet"] = subnet["name"]
			break
		}
	}
	return driver.OmitEmpty(settings)
}

func awsNodeSubnets(platform map[string]any) (ids []any) {
	forNodes := func(role map[string]any) bool { return role["type"] == "ClusterNode" }
	for _, subnet := range driver.Items[map[string]any](platform, "vpc", "subnets") {
		if uses := driver.Items[map[string]any](subnet, "roles"); len(uses) == 0 || slices.ContainsFunc(uses, forNodes) {
			ids = append(ids, subnet["id"])
		}
	}
	return ids
}

// checkMachinePool warns of workers that Hive would make differently from the installer, or not at all.
func (e *entry) checkMachinePool() {
	platform, leftOut := e.machinePoolPlatform()
	for _, path := range leftOut {
		e.problems.Warn(path, "reaches only the installer's workers: the MachinePool that takes them over does without it")
	}
	e.checkOmitted()
	at := e.machinesPath(workersRole)
	own := e.ownMachines(workersRole)
	for _, key := range e.cloud.machinePoolFields {
		if own[key] != nil && platform[key] != nil {
			e.problems.Note(at.Key(key), "reaches only the MachinePool: Hive leaves the installer's workers as they were made")
		}
	}
	if e.cloud.key != "aws" {
		return
	}
	subnets := len(driver.Field[[]any](platform, "subnets"))
	zones := len(driver.Field[[]any](platform, "zones"))
	if subnets > 0 && subnets != zones && subnets != 2*zones {
		e.problems.Warn(at.Key("zones"), "must name the zones of the workers' %s, or Hive cannot manage the workers. "+
			"It needs one subnet in each zone, or a private and a public one. This cannot be changed later", count(int64(subnets), "subnet"))
	}
	if platform["amiID"] == nil && e.nodeSetting(workersRole, "architecture") != e.nodeSetting(controlPlaneRole, "architecture") {
		e.problems.Warn(at.Key("amiID"), "is needed for workers of another architecture: without it, Hive uses the control plane's image")
	}
}

// withMachineDefaults returns the values with defaultMachinePlatform written out for each role, or nil if they have none.
func (e *entry) withMachineDefaults() map[string]any {
	if e.cloud == nil || len(e.defaultMachines()) == 0 {
		return nil
	}
	written := map[string]any{}
	for _, role := range roles {
		written[role] = map[string]any{"platform": map[string]any{e.cloud.key: e.machines(role)}}
	}
	return values.Merge(e.Merged, written)
}
