package git

import (
	"path"
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery"
)

// change replays a job on the fetched tip.
func (t *Target) change(job delivery.Job) (*draft, error) {
	plan := job.Plan
	if err := t.confine(plan, plan.Org, plan.Cluster); err != nil {
		return nil, err
	}
	before, after := job.Previous.Files, plan.Files
	if len(before) > 0 {
		if err := t.confine(job.Previous, plan.Org, plan.Cluster); err != nil {
			return nil, err
		}
	} else if plan.Operation == cluster.Delete {
		before = plan.Files
	}
	if plan.Operation == cluster.Delete {
		after = nil
	}
	d, err := newDraft(t.head)
	if err != nil {
		return nil, err
	}
	if plan.Operation == cluster.Create {
		if taken, err := d.entry(folderOf(plan)); err != nil {
			return nil, err
		} else if taken != nil {
			return nil, cluster.Refuse(cluster.Conflict, "%s already exists on branch %s. Choose another name.", folderOf(plan), t.branch)
		}
	}
	index, err := readIndex(d, plan.Index)
	if err != nil {
		return nil, err
	}
	for _, file := range before {
		if fileAt(after, file.Path) != nil || slices.Contains(job.StillUsed, file.SharedObject) {
			continue
		}
		if err := replace(d, index, &file, nil); err != nil {
			return nil, err
		}
	}
	for _, file := range after {
		if err := replace(d, index, fileAt(before, file.Path), &file); err != nil {
			return nil, err
		}
	}
	switch folder := folderOf(plan); {
	case plan.Operation == cluster.Create:
		err = index.add(folder)
	case plan.Operation == cluster.Delete:
		err = index.remove(folder)
	case index.position(folder) < 0:
		// Listing it again would bring back a cluster that someone took out on purpose.
		err = cluster.Refuse(cluster.Conflict, "%s no longer lists %s. List it again in Git, then retry.", index.path, path.Base(folder))
	}
	if err != nil {
		return nil, err
	}
	index.save(d)
	return d, nil
}

func fileAt(files []cluster.File, path string) *cluster.File {
	if i := slices.IndexFunc(files, func(file cluster.File) bool { return file.Path == path }); i >= 0 {
		return &files[i]
	}
	return nil
}

// replace takes a file from what Slipway last wrote to what it writes now. One of the two may be nil.
func replace(d *draft, index *index, old, next *cluster.File) error {
	file := next
	if next == nil {
		file = old
	}
	content, exists, err := d.read(file.Path)
	if err != nil {
		return err
	}
	ours := content == file.Content || old != nil && content == old.Content || isShared(*file) && isSealed(content)
	switch {
	case exists && !ours && old == nil:
		return cluster.Refuse(cluster.Conflict, "%s is in Git, but is not as Slipway writes it. Move it away or undo the change to it, then retry.", file.Path)
	case exists && !ours:
		return cluster.Refuse(cluster.Conflict, "%s was changed in Git after Slipway wrote it. Undo that change, then retry.", file.Path)
	case !exists && old != nil && next != nil:
		return cluster.Refuse(cluster.Conflict, "%s was removed from Git after Slipway wrote it. Restore it, then retry.", file.Path)
	}
	if next == nil {
		d.remove(file.Path)
		if isShared(*file) {
			return index.remove(file.Path)
		}
		return nil
	}
	d.write(file.Path, file.Content)
	if isShared(*file) {
		return index.add(file.Path)
	}
	return nil
}
