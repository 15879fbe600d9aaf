package layout

import (
	"path"
	"slices"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery"
	"slipway.dev/slipway/internal/delivery/git/repo"
)

// checkFree refuses a new cluster whose paths are taken. A folder is free unless it has a kustomization:
// what else was left in it, such as a README, is no part of the cluster.
func checkFree(tree *repo.Tree, plan cluster.Plan, paths ...string) error {
	if plan.Operation != cluster.Create {
		return nil
	}
	for _, file := range paths {
		entry, err := tree.Entry(file)
		if err != nil {
			return err
		}
		taken := entry != nil
		if taken && entry.Mode == filemode.Dir {
			found, err := kustomizationsIn(tree, file)
			if err != nil {
				return err
			}
			taken = len(found) > 0
		}
		if taken {
			return cluster.Refuse(cluster.Conflict, "%s already exists in Git. Choose another name.", file)
		}
	}
	return nil
}

// applyListed edits a cluster's files, and its entry in the kustomization that lists it.
// It writes no file for the reused objects, which the repository has already.
func applyListed(change *repo.Change, job delivery.Job, entry string, reused []cluster.Ref) error {
	plan := job.Plan
	if plan.Operation == cluster.Adopt {
		return checkRecovered(change.Base, plan)
	}
	before := job.Previous.FilesAfterDelivery()
	after := plan.FilesAfterDelivery()
	if len(before) == 0 && plan.Operation == cluster.Delete {
		before = plan.Files
	}
	if err := checkStillAccepted(change.Base, plan); err != nil {
		return err
	}
	index, err := readIndex(change.Base, plan.Index)
	if err != nil {
		return err
	}
	for _, file := range before {
		if fileAt(after, file.Path) != nil || slices.Contains(job.StillUsed, file.SharedObject) {
			continue
		}
		if err := replace(change, index, &file, nil); err != nil {
			return err
		}
	}
	for _, file := range after {
		if slices.Contains(reused, file.SharedObject) {
			continue
		}
		if plan.Operation == cluster.Delete {
			// A deletion brings back nothing that has gone, and leaves shared files as their last writer made them.
			if there, err := change.Base.Entry(file.Path); err != nil {
				return err
			} else if there == nil || isShared(file) {
				continue
			}
		}
		if err := replace(change, index, fileAt(before, file.Path), &file); err != nil {
			return err
		}
	}
	switch {
	case plan.Operation == cluster.Create:
		err = index.add(entry)
	case len(plan.LaterStages) > 0:
	case plan.Operation == cluster.Delete:
		err = index.remove(entry)
	default:
		var listed bool
		listed, err = index.lists(entry)
		if err == nil && !listed {
			// Listing it again would bring back a cluster that someone took out on purpose.
			err = cluster.Refuse(cluster.Conflict, "%s no longer lists %s. List it again in Git, then retry.", index.path, path.Base(entry))
		}
	}
	if err != nil {
		return err
	}
	index.save(change)
	return nil
}

func fileAt(files []cluster.File, path string) *cluster.File {
	if i := slices.IndexFunc(files, func(file cluster.File) bool { return file.Path == path }); i >= 0 {
		return &files[i]
	}
	return nil
}

// replace changes a file from what Slipway last wrote to what it writes now, unless someone has edited it.
// old is nil for a new file, and next for one that is removed.
func replace(change *repo.Change, index *index, old, next *cluster.File) error {
	file := next
	if next == nil {
		file = old
	}
	content, exists, err := change.Base.Read(file.Path)
	if err != nil {
		return err
	}
	ours := content == file.Content || old != nil && content == old.Content || isShared(*file) && hasValidChecksum(content)
	ours = ours || next != nil && next.Replaces == cluster.Checksum(content)
	switch {
	case exists && !ours && old == nil:
		return cluster.Refuse(cluster.Conflict,
			"%s is in Git, but is not as Slipway writes it. Move it away or undo the change to it, then retry.", file.Path)
	case exists && !ours:
		return changedByHand(file.Path)
	case !exists && old != nil && next != nil && !isShared(*file):
		return cluster.Refuse(cluster.Conflict, "%s was removed from Git after Slipway wrote it. Restore it, then retry.", file.Path)
	}
	if next == nil {
		change.Remove(file.Path)
		if isShared(*file) {
			return index.remove(file.Path)
		}
		return nil
	}
	change.Write(file.Path, file.Content)
	if isShared(*file) {
		return index.add(file.Path)
	}
	return nil
}
