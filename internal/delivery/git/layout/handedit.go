package layout

import (
	"path"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery"
	"slipway.dev/slipway/internal/delivery/git/repo"
	"slipway.dev/slipway/internal/drift"
	"slipway.dev/slipway/internal/values"
)

func changedByHand(what string) error {
	return cluster.Refuse(cluster.Conflict,
		"%s was changed in Git after Slipway wrote it. Accept that change on the cluster's page, or undo it.", what)
}

func changedAgain(what string) error {
	return cluster.Refuse(cluster.Conflict,
		"%s is no longer as this request accepts it. Withdraw the request, and see the cluster's page for what Git has now.", what)
}

// checkStillAccepted keeps a request that accepts hand edits from bringing back an edit that someone has undone since.
func checkStillAccepted(tree *repo.Tree, plan cluster.Plan) error {
	if !plan.AcceptsEdits() {
		return nil
	}
	for _, file := range plan.Files {
		if file.Replaces == "" {
			continue
		}
		content, exists, err := tree.Read(file.Path)
		if err != nil {
			return err
		}
		asAccepted := content == file.Content || cluster.Checksum(content) == file.Replaces
		if !exists || !asAccepted {
			return changedAgain(file.Path)
		}
	}
	return nil
}

// readFiles is Layout.Read for the layouts that give each cluster files of its own.
func readFiles(tree *repo.Tree, plan cluster.Plan) (found []cluster.File, err error) {
	for _, file := range slices.Concat(plan.FilesAfterDelivery(), plan.BaseFiles()) {
		content, exists, err := tree.Read(file.Path)
		if err != nil {
			return nil, err
		}
		// Another cluster may have written a shared file last, and there is none if the repository has the object elsewhere.
		if isShared(file) && (!exists || hasValidChecksum(content)) {
			found = append(found, file)
		} else if exists {
			file.Content = content
			found = append(found, file)
		}
	}
	added, err := readAdded(tree, plan, found)
	return append(found, added...), err
}

// readAdded returns the files that someone has put beside a cluster's own, and listed in its kustomization.
func readAdded(tree *repo.Tree, plan cluster.Plan, found []cluster.File) (added []cluster.File, err error) {
	for _, index := range found {
		if plan.Origin != nil || !isKustomization(index) {
			continue
		}
		resources, _ := dataOf(index.Content)["resources"].([]any)
		for _, resource := range resources {
			name, _ := resource.(string)
			file := cluster.File{Path: path.Join(path.Dir(index.Path), name)}
			if path.Dir(file.Path) != path.Dir(index.Path) || path.Ext(name) != ".yaml" || fileAt(plan.Files, file.Path) != nil {
				continue
			}
			var exists bool
			file.Content, exists, err = tree.Read(file.Path)
			if err != nil {
				return nil, err
			}
			// Only an object with Slipway's label can be part of the cluster. Any other file is not read back as values.
			if exists && strings.Contains(file.Content, cluster.ClusterLabel) {
				added = append(added, file)
			}
		}
	}
	return added, nil
}

// keepHandEdits carries over into an update's files what people have written in them: what this update accepts, or an earlier one did.
// fresh and stale are the files as Slipway alone would write them, for the update and for the current revision.
func keepHandEdits(input delivery.LayoutInput, fresh, stale []cluster.File) (files []cluster.File, problems cluster.Problems) {
	for _, file := range fresh {
		wrote := fileAt(input.Previous.Files, file.Path)
		bare := fileAt(stale, file.Path)
		found := fileAt(input.Accepts, file.Path)
		var more cluster.Problems
		switch {
		case wrote == nil || bare == nil || isShared(file):
		case found != nil && found.Content != wrote.Content:
			file, more = accept(file, found.Content)
		case wrote.Content != bare.Content:
			file, more = carryOver(file, bare.Content, wrote.Content)
		}
		files = append(files, file)
		problems = append(problems, more...)
	}
	return files, problems
}

// accept takes a hand-edited file in place of Slipway's own, provided that it has every field that Slipway would write.
func accept(file cluster.File, found string) (cluster.File, cluster.Problems) {
	var problems cluster.Problems
	text, unreadable := values.Parse(file.Path, found)
	if text == nil {
		problems.AddIn(cluster.InTarget, "%s cannot be read, at line %d: %s", file.Path, unreadable[0].Line, unreadable[0])
		return file, problems
	}
	want := dataOf(file.Content)
	revision := cluster.Path("metadata.annotations").Key(cluster.RevisionAnnotation)
	if number, numbered := values.Get(want, revision); numbered {
		if err := text.Set(revision, number); err != nil {
			problems.AddIn(cluster.InTarget, "%s cannot take its new revision: %v", file.Path, err)
		}
	}
	if lost := drift.MissingFields(text.Data(nil), want); len(lost) > 0 {
		problems.AddIn(cluster.InTarget, "the values cannot express what %s has at %s. Undo that part in Git", file.Path, listed(lost))
	}
	file.Content = text.Text()
	file.Replaces = cluster.Checksum(found)
	return file, problems
}

// carryOver makes an update's changes in a file that holds more than Slipway's own text.
func carryOver(file cluster.File, bare, wrote string) (cluster.File, cluster.Problems) {
	var problems cluster.Problems
	text, _ := values.Parse("", wrote)
	want := dataOf(file.Content)
	if text == nil || text.Patch(dataOf(bare), want) != nil || len(drift.MissingFields(text.Data(nil), want)) > 0 {
		problems.AddIn(cluster.InTarget,
			"%s cannot take this change and keep what was added to it by hand. Make the change in Git, and accept it", file.Path)
		return file, problems
	}
	file.Content = text.Text()
	return file, nil
}

// dataOf parses a YAML file. It returns nil for one that is malformed.
func dataOf(content string) map[string]any {
	if text, _ := values.Parse("", content); text != nil {
		return text.Data(nil)
	}
	return nil
}

func listed(paths []cluster.Path) string {
	const most = 5
	var names []string
	for _, path := range paths[:min(len(paths), most)] {
		names = append(names, string(path))
	}
	if len(paths) > most {
		names = append(names, "more")
	}
	return strings.Join(slices.Compact(names), ", ")
}
