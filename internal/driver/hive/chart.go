package hive

import (
	"maps"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/values"
)

// chartNamespace is that of a pattern's ACM application, where the objects of a pool land since they name none.
const chartNamespace = "open-cluster-management"

const notInChart = "the Validated Patterns chart behind this target"

// Chart renders a request for a Git target that uses the Validated Patterns chart. It returns the entry for the hub's values file, and
// the objects that the chart makes of it, except for unused Secrets. Render must have accepted the input.
func Chart(in driver.Input) (PatternEntry, []driver.RenderedObject, cluster.Problems) {
	s, _ := modeOf(in.Template)
	in.Namespace = chartNamespace
	e := newEntry(s, in)
	e.source, _ = readCredential(in.Credential.Settings)
	e.checkForChart()
	text := e.explicitValues()
	if e.problems.HasBlocker() {
		return PatternEntry{}, nil, e.problems
	}
	problems := slices.Clone(e.problems)
	e.chartEntry = text.Data(nil)
	objects := slices.DeleteFunc(e.objects(), func(object driver.RenderedObject) bool {
		kind := driver.KindOf(object.Object)
		return kind == machinePoolKind || kind == addonConfigKind
	})
	for _, object := range objects {
		if object.Main {
			annotations := object.GetAnnotations()
			delete(annotations, driver.CredentialAnnotation)
			object.SetAnnotations(annotations)
		}
	}
	hubEntry := PatternEntry{
		Name: in.Spec.Name, Group: e.group, Labels: unlessImplied(in.Spec.Labels, e.group), section: s.section, values: text,
	}
	return hubEntry, objects, problems
}

func (e *entry) checkForChart() {
	if e.cloud.key == "gcp" {
		e.problems.Add("platform.gcp", "cannot be used: %s knows only AWS and Azure", notInChart)
	}
	if e.text("platform", "azure", "cloudName") != "" {
		e.problems.Add("platform.azure.cloudName", "cannot be set: %s does not pass it on to Hive", notInChart)
	}
	if len(e.givenInstallSettings()) > 0 {
		e.problems.Add(installSettingsPath, "cannot be set: %s has no value for it", notInChart)
	}
	for _, role := range roles {
		for _, key := range slices.Sorted(maps.Keys(nodeDefaults)) {
			if e.nodeSetting(role, key) != nodeDefaults[key] {
				e.problems.Add(cluster.Path(role).Key(key), "must be %s: %s allows no other", nodeDefaults[key], notInChart)
			}
		}
	}
	if e.Options["powerState"] != nil {
		e.refuse(cluster.InOptions, "powerState", "cannot be set: %s has no value for it", notInChart)
	}
	if driver.Field[int64](e.Options, "installAttemptsLimit") > 1 {
		e.refuse(cluster.InOptions, "installAttemptsLimit", "must be 1: %s allows no other", notInChart)
	}
	if !e.usesStore() {
		e.problems.AddIn(cluster.InCredential, "names existing Secrets, and %s only fetches them from its secret store", notInChart)
	}
	if size, claims := e.spares(); e.mode == pool && size == 0 && claims > 0 {
		e.problems.Add(sizePath, "cannot be 0: %s would take that as unset, and keep %s", notInChart, count(claims, "spare"))
	}
	const unquoted = "would not stay text, since %s writes it without quotes"
	if !readsAsText(e.group) {
		e.refuse(cluster.InOptions, "group", unquoted, notInChart)
	}
	for _, key := range slices.Sorted(maps.Keys(e.Spec.Labels)) {
		if !readsAsText(key) || !readsAsText(e.Spec.Labels[key]) {
			e.refuse(cluster.InLabels, key, unquoted, notInChart)
		}
	}
}

func readsAsText(word string) bool { return values.Marshal(word) == word+"\n" }

// explicitValues returns the user's values, plus those of the template and the hub that differ from the chart's defaults.
func (e *entry) explicitValues() *values.Document {
	text, problems := values.Parse("", e.Spec.Values)
	if text == nil {
		e.problems = append(e.problems, problems...)
		return nil
	}
	fill := func(path cluster.Path, value any) {
		if written, _ := values.Get(text.Data(nil), path); written != nil {
			return
		}
		if err := text.Set(path, value); err != nil {
			e.problems.Add(path, "%v", err)
		}
	}
	for path, value := range values.Walk(e.Merged) {
		if usual := (path == "controlPlane.count" || path == "workers.count") && value == int64(defaultNodes); !usual {
			fill(path, value)
		}
	}
	// The chart has its defaults for workers only while nothing is said of them.
	if len(text.Keys("workers")) > 0 {
		fill("workers.count", e.count("workers"))
	}
	text = asEntry(text)
	e.checkSubstitution(text)
	for _, role := range []cluster.Path{"controlPlane", "workers"} {
		machine := role.Key("platform").Key(e.cloud.key).Key("type")
		switch isSet, hasDefault := len(text.Keys(role)) > 0, e.defaultMachines()["type"] != nil; {
		case hasDefault && !isSet:
			e.problems.Warn(machine, "is needed too: without it, %s writes %s over defaultMachinePlatform", notInChart, e.cloud.machineType)
		case !hasDefault && isSet && text.Scalar(machine) == "" && e.count(string(role)) > 0:
			e.problems.Note(machine, "is left to the installer: once %s is set, the chart no longer chooses %s", role, e.cloud.machineType)
		}
	}
	return text
}

// checkSubstitution also covers comments, since Flux may get the whole file as one text in a ConfigMap.
func (e *entry) checkSubstitution(text *values.Document) {
	const substituted = "holds ${, which Flux would take for a variable to substitute"
	before := len(e.problems)
	for path, value := range values.Walk(text.Data(nil)) {
		if word, _ := value.(string); strings.Contains(word, "${") || strings.Contains(string(path), "${") {
			e.problems.Add(path, substituted)
		}
	}
	if len(e.problems) == before && strings.Contains(text.Text(), "${") {
		e.problems.Add("", "a comment "+substituted)
	}
}

// CheckChartChange refuses a new worker count, since the Validated Patterns chart renders no MachinePool.
func CheckChartChange(current, next PatternEntry) (problems cluster.Problems) {
	workers := func(e PatternEntry) int64 {
		return (&entry{Input: driver.Input{Merged: e.values.Data(nil)}}).count("workers")
	}
	if next.section == deployment.section && workers(current) != workers(next) {
		problems.Add("workers.count", "cannot be changed: %s renders no MachinePool, so only an install reads it", notInChart)
	}
	return problems
}
