package layout

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery"
	"slipway.dev/slipway/internal/delivery/git/repo"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/hive"
	"slipway.dev/slipway/internal/values"
)

// patterns is the layout of a Validated Pattern: a cluster is an entry of the hub's values file and a chart renders its objects.
type patterns struct{ file orgPath }

func newPatterns(options Options) (Layout, error) {
	file, err := newOrgPath(cmp.Or(options.Path, "values-hub.yaml"))
	return patterns{file}, err
}

func (patterns) Supports(name string) bool { return name == hive.Driver{}.Info().Name }

// Arrange replaces the plan's objects by those that the chart will render.
func (l patterns) Arrange(input delivery.LayoutInput) (cluster.Plan, cluster.Problems) {
	plan := input.Plan
	if plan.Operation == cluster.Delete {
		return plan, warnOfTeardown(plan, "the chart renders them all from one entry")
	}
	if len(plan.AddOns())+len(input.Template.Annotations) > 0 {
		const message = "cannot take a template's add-ons or annotations, since its chart renders all of a cluster's objects"
		return plan, cluster.Problems{{In: cluster.InTarget, Message: message}}
	}
	entry, rendered, problems := hive.Chart(input.Input)
	if problems.HasBlocker() {
		return plan, problems
	}
	if current, err := l.entryOf(input.Previous); err == nil {
		problems = append(problems, hive.CheckChartChange(current, entry)...)
	}
	for _, accepted := range slices.Concat(input.Accepts, input.Found.Plan.Files) {
		found, err := hive.ReadPatternEntry(accepted.Content)
		same := err == nil && found.SameValues(entry)
		if !same {
			problems.AddIn(cluster.InTarget,
				"the entry in %s cannot be taken as it is: it lacks a preset or workers.count, or has changed again", accepted.Path)
		}
	}
	plan.Objects = nil
	plan.Unmarked = true
	for _, r := range rendered {
		plan.Objects = append(plan.Objects, cluster.Object{
			Ref: driver.RefOf(r.Object), Manifest: values.Marshal(r.Object.Object),
			Main: r.Main, Shared: r.Shared, Teardown: r.Teardown, Wave: r.Wave,
		})
	}
	plan.Files = []cluster.File{{Path: l.file.of(plan.Org), Content: entry.Text(), Entry: true}}
	if len(input.Accepts) > 0 {
		plan.Files[0].Replaces = cluster.Checksum(input.Accepts[0].Content)
	}
	return plan, problems
}

// entryOf refuses a stored plan that is for another file or another cluster's entry.
func (l patterns) entryOf(plan cluster.Plan) (hive.PatternEntry, error) {
	file := l.file.of(plan.Org)
	if len(plan.Files) != 1 || !plan.Files[0].Entry || plan.Files[0].Path != file || !isPlainPath(file) {
		return hive.PatternEntry{}, cluster.Refuse(cluster.Conflict,
			"This cluster was not planned as an entry of %s. Ask an administrator to restore the target's layout and path.", file)
	}
	entry, err := hive.ReadPatternEntry(plan.Files[0].Content)
	isOwn := err == nil && entry.Name == plan.Cluster
	if !isOwn {
		return entry, cluster.Refuse(cluster.Invalid, "The plan does not hold the entry of %s, so Slipway will not touch %s.", plan.Cluster, file)
	}
	return entry, nil
}

func readHubFile(tree *repo.Tree, path string) (hive.PatternFile, error) {
	text, exists, err := tree.Read(path)
	if err != nil {
		return hive.PatternFile{}, err
	} else if !exists {
		return hive.PatternFile{}, cluster.Refuse(cluster.Conflict,
			"There is no %s in Git. Ask an administrator to check the target's path.", path)
	}
	file, err := hive.ParsePatternFile(text)
	return file, cannotEdit(path, err)
}

func cannotEdit(path string, err error) error {
	if err == nil {
		return nil
	}
	return cluster.Refuse(cluster.Conflict, "Slipway cannot change %s: %v.", path, err)
}

func (l patterns) Apply(change *repo.Change, job delivery.Job) error {
	next, err := l.entryOf(job.Plan)
	if err != nil {
		return err
	}
	planned := job.Plan.Files[0]
	file, err := readHubFile(change.Base, planned.Path)
	if err != nil {
		return err
	}
	found, exists := file.Find(next)
	operation := job.Plan.Operation
	switch {
	case operation == cluster.Create:
	case operation == cluster.Adopt:
		if !exists || !found.SameValues(next) || !maps.Equal(found.Labels, next.Labels) {
			return cluster.Refuse(cluster.Conflict,
				"The entry of %s has changed since the review. Withdraw this request, and adopt the cluster again.", next.Name)
		}
		return nil
	case !exists && operation == cluster.Delete:
		return nil
	case !exists:
		return cluster.Refuse(cluster.Conflict,
			"The entry of %s was removed from %s after Slipway wrote it. Restore it, or delete the cluster.", next.Name, planned.Path)
	case found.SameValues(next):
	case job.Plan.AcceptsEdits():
		return changedAgain("The entry of " + next.Name + " in " + planned.Path)
	default:
		old, err := l.entryOf(job.Previous)
		unchanged := err == nil && found.SameValues(old)
		if !unchanged {
			return changedByHand("The entry of " + next.Name + " in " + planned.Path)
		}
	}
	if labels, grouped := file.GroupLabels(next); grouped && operation != cluster.Delete && !maps.Equal(labels, next.Labels) {
		return otherLabels(next.Group, labels, planned.Path)
	}
	edit := file.Replace
	switch operation {
	case cluster.Create:
		edit = file.Add
	case cluster.Delete:
		edit = file.Remove
	}
	text, err := edit(next)
	if err == nil && text != file.Text() {
		change.Write(planned.Path, text)
	}
	return cannotEdit(planned.Path, err)
}

func otherLabels(group string, labels map[string]string, path string) error {
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		pairs = append(pairs, key+"="+labels[key])
	}
	want := "empty"
	if len(pairs) > 0 {
		want = strings.Join(pairs, ", ")
	}
	message := fmt.Sprintf("must be %s: the chart gives a cluster the acmlabels of its group %s in %s, and no others", want, group, path)
	problem := cluster.Problem{In: cluster.InLabels, Message: message}
	return &cluster.Error{Code: cluster.Conflict, Message: "The labels " + problem.Message + ".", Problems: cluster.Problems{problem}}
}

// Read returns the entry as Git has it. An entry that was only reformatted counts as unchanged.
func (l patterns) Read(tree *repo.Tree, plan cluster.Plan) ([]cluster.File, error) {
	wrote, err := l.entryOf(plan)
	if err != nil {
		return nil, err
	}
	planned := plan.Files[0]
	file, err := readHubFile(tree, planned.Path)
	if err != nil {
		return nil, err
	}
	found, exists := file.Find(wrote)
	if !exists {
		return nil, nil
	}
	if !found.SameValues(wrote) || !maps.Equal(found.Labels, wrote.Labels) {
		planned.Content = found.Text()
	}
	return []cluster.File{planned}, nil
}

// Find takes the hub's values file, with #GROUP after it where two groups use one name. It sees only the org's groups.
func (l patterns) Find(tree *repo.Tree, query delivery.GitAdoptionQuery) (delivery.FoundCluster, error) {
	at := l.file.of(query.Org)
	asked, group, _ := strings.Cut(query.Path, "#")
	asked = path.Clean(strings.TrimLeft(asked, "/"))
	if asked != at && asked != "." {
		return delivery.FoundCluster{}, cluster.Refuse(cluster.Invalid, "This target's clusters are entries of %s. Give that as the path.", at)
	}
	file, err := readHubFile(tree, at)
	if err != nil {
		return delivery.FoundCluster{}, err
	}
	entries := slices.DeleteFunc(file.Entries(), func(entry hive.PatternEntry) bool {
		otherOrg := !entry.IsFor(query.Env(hive.Driver{}.Info().Name))
		otherGroup := group != "" && entry.Group != group
		otherName := query.Name != "" && entry.Name != query.Name
		return otherOrg || otherGroup || otherName
	})
	switch {
	case len(entries) == 0:
		return delivery.FoundCluster{}, cluster.Refuse(cluster.NotFound, "%s has no such entry in the org's groups.", at)
	case len(entries) > 1:
		var names []string
		for _, entry := range entries {
			names = append(names, entry.Name+" in "+entry.Group)
		}
		return delivery.FoundCluster{}, cluster.Refuse(cluster.Invalid,
			"%s has several entries: %s. Give the name and, if that is not enough, the path %[1]s#GROUP.", at, strings.Join(names, ", "))
	}
	text := entries[0].Text()
	return delivery.FoundCluster{Text: text, Plan: cluster.Plan{Files: []cluster.File{{Path: at, Content: text, Entry: true}}}}, nil
}

func (l patterns) Locate(tree *repo.Tree, query delivery.GitAdoptionQuery, names []string) (map[string]string, error) {
	at := l.file.of(query.Org)
	file, err := readHubFile(tree, at)
	if err != nil {
		return nil, err
	}
	env := query.Env(hive.Driver{}.Info().Name)
	paths := map[string]string{}
	for _, entry := range file.Entries() {
		if _, isNamed := slices.BinarySearch(names, entry.Name); isNamed && entry.IsFor(env) {
			paths[entry.Name] = at + "#" + entry.Group
		}
	}
	return paths, nil
}

// CheckBuild has nothing to build: a chart renders the entry, and the plan's objects are what it makes of it.
func (patterns) CheckBuild(*repo.Change, delivery.Job) (cluster.GitBuild, error) {
	return cluster.GitBuild{}, nil
}
