package hive

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/schema"
)

const longestName = validation.DNS1123LabelMaxLength

var (
	// reservedPrefixes begin the namespaces of the hub's own parts, and of orgs.
	reservedPrefixes = []string{"kube-", "openshift", "open-cluster-management", "multicluster-engine", "local-cluster", "org-"}
	// builtInSets are the ManagedClusterSets that every hub has.
	builtInSets = []string{"default", "global"}
)

func (e *entry) check() {
	e.checkGroups()
	e.checkName()
	e.checkLabels()
	e.checkVersion()
	if domain := e.text("baseDomain"); e.Merged["baseDomain"] == "" || domain != "" && len(validation.IsDNS1123Subdomain(domain)) > 0 {
		e.problems.Add("baseDomain", "must be a DNS name in lower case, such as clusters.example.com")
	}
	e.checkPlatform()
	if e.count("controlPlane") == 2 {
		e.problems.Add("controlPlane.count", "cannot be 2, as etcd would stop when either node does: use 3, or 1")
	}
	if e.Overrides["sshPublicKeyPath"] != nil {
		e.problems.Note("sshPublicKeyPath", "has no effect: it is for a Secret that Slipway does not write")
	}
	if e.mode == pool {
		e.checkPool()
	}
}

func (e *entry) refuse(in cluster.InputPart, key, format string, args ...any) {
	e.problems = append(e.problems, cluster.Problem{In: in, Path: cluster.Path("").Key(key), Message: fmt.Sprintf(format, args...)})
}

func (e *entry) noteLabels(message string) {
	e.problems = append(e.problems, cluster.Problem{In: cluster.InLabels, Severity: cluster.Notice, Message: message})
}

// checkGroups keeps a cluster from joining another org's group, whose applications and secrets it would be sent.
func (e *entry) checkGroups() {
	own, err := groupsOf(e.Env)
	if err != nil {
		e.problems.AddIn(cluster.InTemplate, "needs an operator to mend the org's Hive %v", err)
	}
	foreign := func(group string) bool { return !e.Offline && !slices.Contains(own, group) }
	switch {
	case len(validation.IsDNS1123Label(e.group)) > 0:
		e.refuse(cluster.InOptions, "group", "must be at most %d lower-case letters, digits or dashes, with no dash first or last", longestName)
	case slices.Contains(builtInSets, e.group):
		e.refuse(cluster.InOptions, "group", "cannot be %s, which is one of the hub's own cluster sets", e.group)
	case foreign(e.group):
		e.refuse(cluster.InOptions, "group", "must be one of the org's groups: %s", strings.Join(own, ", "))
	}
	if group, given := e.Spec.Labels[groupLabel]; given && foreign(group) {
		e.refuse(cluster.InLabels, groupLabel, "must be one of the org's groups: %s", strings.Join(own, ", "))
	}
}

// checkName also holds for a pool, whose clusters get namespaces that begin with its name.
func (e *entry) checkName() {
	if e.Spec.Name == "" {
		return
	}
	if len(e.name) > longestName {
		e.problems.Add("name", "is too long: with its group it becomes %s, and the limit is %d characters", e.name, longestName)
	}
	for _, prefix := range reservedPrefixes {
		if strings.HasPrefix(e.name, prefix) {
			e.problems.Add("name", "would give the namespace %s, and those that begin with %s are reserved", e.name, prefix)
		}
	}
}

func (e *entry) checkLabels() {
	for _, key := range []string{clusterSetLabel, claimLabel, "local-cluster"} {
		if value, given := e.Spec.Labels[key]; given && (key != clusterSetLabel || value != e.group) {
			e.refuse(cluster.InLabels, key, "is set by Slipway or the hub, and cannot be chosen")
		}
	}
	if _, given := e.Spec.Labels[groupLabel]; !given && len(e.Spec.Labels) > 0 {
		e.noteLabels(fmt.Sprintf("take the place of %s: %s. Add that label too if the group's placements select by it", groupLabel, e.group))
	}
}

// checkVersion only warns of a missing image set, so that a cluster can still be scaled once its own has been retired.
func (e *entry) checkVersion() {
	release, given := e.Merged[string(versionPath)].(string)
	switch imageSet := imageSetOf(release); {
	case !given:
	case versionOf(imageSet) == "":
		e.problems.Add(versionPath, "must be a full version with no v in front, such as 4.20.24")
	case e.Hub.Serves(imageSetKind) && e.Hub.Get(imageSetKind, "", imageSet) == nil:
		hint := ""
		if offered := offeredVersions(e.Hub); len(offered) > 0 {
			hint = "; it offers " + strings.Join(offered, ", ")
		}
		e.problems.Warn(versionPath, "cannot be installed until the hub has the ClusterImageSet %s%s", imageSet, hint)
	}
}

func (e *entry) checkPlatform() {
	if platform := driver.Field[map[string]any](e.Merged, "platform"); e.cloud == nil || len(platform) > 1 {
		e.problems.Add("platform", "must hold exactly one of aws, azure and gcp")
		return
	}
	e.checkRegion()
	e.checkInstallSettings()
	if e.mode == deployment {
		e.checkMachinePool()
	}
	for _, role := range roles {
		for _, other := range clouds {
			if other != e.cloud && len(driver.Field[map[string]any](e.Overrides, role, "platform", other.key)) > 0 {
				e.problems.Add(cluster.Path(role).Key("platform").Key(other.key), "is for %s, and the cluster runs on %s", other.title, e.cloud.title)
			}
		}
	}
}

// checkRegion only warns of an unknown name, since clouds open new regions.
func (e *entry) checkRegion() {
	path := cluster.Path("platform").Key(e.cloud.key).Key("region")
	region := e.text("platform", e.cloud.key, "region")
	if region == "" || slices.Contains(e.cloud.regions, region) {
		return
	}
	message := "is not a known region of " + e.cloud.title
	if near, found := schema.ClosestSpelling(strings.ReplaceAll(region, " ", ""), e.cloud.regions); found {
		message += "; did you mean " + near + "?"
	}
	if len(validation.IsDNS1123Label(region)) > 0 {
		e.problems.Add(path, "%s", message)
	} else {
		e.problems.Warn(path, "%q %s", region, message)
	}
}
