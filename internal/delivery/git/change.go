package git

import (
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery"
)

// change replays a job on a tip.
func (t *Target) change(at head, job delivery.Job) (*draft, error) {
	d, err := newDraft(at)
	if err != nil {
		return nil, err
	}
	return d, t.layout.replay(d, job)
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
	ours = ours || next != nil && next.Replaces == cluster.Checksum(content)
	switch {
	case exists && !ours && old == nil:
		return cluster.Refuse(cluster.Conflict, "%s is in Git, but is not as Slipway writes it. Move it away or undo the change to it, then retry.", file.Path)
	case exists && !ours:
		return changedByHand(file.Path)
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
