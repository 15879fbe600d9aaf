package layout

import (
	"path"
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery"
	"slipway.dev/slipway/internal/delivery/git/folder"
	"slipway.dev/slipway/internal/delivery/git/repo"
)

// orgFolders is the part that the layouts share in which a kustomization lists an org's clusters.
type orgFolders struct {
	home    orgPath
	builder *folder.Builder
}

func newOrgFolders(pattern string) (orgFolders, error) {
	home, err := newOrgPath(pattern)
	return orgFolders{home, &folder.Builder{}}, err
}

// query describes a job's part of the folder that lists its cluster as entry.
func (o orgFolders) query(job delivery.Job, entry string) folder.Query {
	plan := job.Plan
	query := folder.Query{Folder: path.Dir(plan.Index), Own: []string{entry}, Deletes: plan.Operation == cluster.Delete}
	if plan.Origin != nil {
		query.Own[0], query.Namespace = plan.Origin.Entry, plan.Origin.Namespace
	}
	for _, file := range slices.Concat(plan.Files, job.Previous.Files) {
		if isShared(file) {
			query.Own = append(query.Own, file.Path)
		}
	}
	return query
}

// reused returns the plan's shared objects that the repository builds from files of its own.
func (o orgFolders) reused(tree *repo.Tree, job delivery.Job, entry string) ([]cluster.Ref, error) {
	var shared []cluster.Ref
	for _, file := range job.Plan.Files {
		if isShared(file) {
			shared = append(shared, file.SharedObject)
		}
	}
	if len(shared) == 0 || job.Plan.Operation == cluster.Delete {
		return nil, nil
	}
	return o.builder.BuiltByOthers(tree, o.query(job, entry), shared)
}

// checkBuild builds the folder that lists a job's cluster as entry.
func (o orgFolders) checkBuild(change *repo.Change, job delivery.Job, entry string) (cluster.GitBuild, error) {
	after, err := change.Result()
	if err != nil {
		return cluster.GitBuild{}, err
	}
	build, err := o.builder.Compare(change.Base, after, o.query(job, entry))
	if err != nil {
		return build, err
	}
	build.Reused, err = o.reused(change.Base, job, entry)
	if err != nil {
		return build, err
	}
	existing, err := kustomizationsIn(change.Base, path.Dir(job.Plan.Index))
	if err != nil {
		return build, err
	}
	if len(existing) == 0 && change.Touches(job.Plan.Index) {
		build.FirstKustomization.Path = job.Plan.Index
		build.FirstKustomization.Content, _, err = after.Read(job.Plan.Index)
	}
	return build, err
}
