package layout

import (
	"path"
	"reflect"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery"
	"slipway.dev/slipway/internal/delivery/git/kustomize"
	"slipway.dev/slipway/internal/delivery/git/repo"
)

func isAdopted(input delivery.LayoutInput) bool {
	return input.Found.Plan.Origin != nil || input.Previous.Origin != nil
}

// arrangeAdopted keeps the files that a cluster was adopted with. It edits them where its rendering changes.
func arrangeAdopted(input delivery.LayoutInput) (cluster.Plan, cluster.Problems) {
	// An adoption, and an update that accepts changes made in Git, take the files as they were found.
	asFound := input.Found.Plan.Origin != nil
	plan := input.Plan
	from := input.Previous
	if asFound {
		from = input.Found.Plan
	}
	origin := *from.Origin
	if asFound {
		origin.Rendered = plan.Objects
	}
	tree, err := treeOf(from)
	if err != nil {
		return plan, problemOf(err)
	}
	pairs, problems := pair(origin.Rendered, tree)
	switch {
	case plan.Operation == cluster.Delete:
		return plan, slices.Concat(warnOfAdoptedRemoval(input), warnOfOthers(plan, tree))
	case problems.HasBlocker():
		return plan, problems
	case asFound:
		problems = slices.Concat(pairs.clashes(tree), pairs.checkSecrets(tree))
	default:
		pairs, problems = pairs.change(plan.Objects, tree)
		// A Flux variable in the values is the likeliest cause, and makes a clearer message.
		if found := refuseSubstitutions(input.Spec, plan); problems.HasBlocker() && tree.Variables != nil && found.HasBlocker() {
			problems = found
		}
	}
	origin.Rendered = plan.Objects
	plan.Objects = pairs.objects(tree)
	plan.Files = slices.Clone(tree.Files)
	plan.Index = from.Index
	plan.Origin = &origin
	plan.Unmarked = true
	for i, file := range plan.Files {
		plan.Files[i].Replaces = ""
		if asFound && plan.Operation == cluster.Update {
			plan.Files[i].Replaces = cluster.Checksum(file.Content)
		}
	}
	if asFound {
		problems = append(problems, warnOfOthers(plan, tree)...)
	}
	return plan, problems
}

func treeOf(plan cluster.Plan) (*kustomize.Tree, error) {
	tree := &kustomize.Tree{Root: plan.Origin.Root, Files: plan.Files, Bases: plan.Origin.Bases}
	if file := adoptedFlux(plan); file != nil {
		f, err := readFlux(*file)
		if err != nil {
			return nil, err
		}
		tree.Variables = f.variables
	} else {
		tree.Namespace = plan.Origin.Namespace
	}
	return tree, tree.Build()
}

func adoptedFlux(plan cluster.Plan) *cluster.File {
	if plan.Origin.Entry == plan.Origin.Root {
		return nil
	}
	return fileAt(plan.Files, plan.Origin.Entry)
}

func problemOf(err error) cluster.Problems { return cluster.Problems{{Message: err.Error()}} }

func warnOfAdoptedRemoval(input delivery.LayoutInput) cluster.Problems {
	if file := adoptedFlux(input.Plan); file != nil {
		if problems := warnOfRemoval(*file); len(problems) > 0 {
			return problems
		}
	}
	return warnOfTeardown(input.Plan, "the cluster was adopted with files of its own")
}

// warnOfOthers names what the cluster's files build besides its objects.
func warnOfOthers(plan cluster.Plan, tree *kustomize.Tree) (problems cluster.Problems) {
	var others []string
	for _, object := range tree.Objects {
		if !plan.HasObject(object.Ref) {
			others = append(others, object.String())
		}
	}
	if len(others) > 0 {
		problems.WarnIn(cluster.InTarget,
			"%s also builds %s. Slipway does not manage those, but deleting the cluster takes them out of Git",
			tree.Root, strings.Join(others, ", "))
	}
	return problems
}

// checkSecrets keeps Slipway from storing a file with a secret in it.
func (ps pairs) checkSecrets(tree *kustomize.Tree) (problems cluster.Problems) {
	for _, object := range tree.Objects {
		if object.Kind != "Secret" || object.Data["sops"] != nil {
			continue
		}
		if !slices.ContainsFunc(ps, func(p pairing) bool {
			return p.built == object.Ref &&
				reflect.DeepEqual(p.rendered.Data["data"], object.Data["data"]) &&
				reflect.DeepEqual(p.rendered.Data["stringData"], object.Data["stringData"])
		}) {
			problems.Add("",
				"%s is not encrypted, and Slipway keeps a copy of the cluster's files but never a secret. "+
					"Encrypt it with SOPS, or move it out of %s", object.Ref, tree.Root)
		}
	}
	return problems
}

func applyAdopted(change *repo.Change, job delivery.Job, home orgPath) error {
	origin := *job.Plan.Origin
	folder := home.of(job.Plan.Org)
	if origin.Entry == folder || !isUnder(origin.Entry, folder) || job.Plan.Index != indexOf(origin) {
		return pathChanged(path.Dir(origin.Entry), folder)
	}
	own := func(file cluster.File) bool { return owns(origin, file.Path) && file.Path != job.Plan.Index }
	if err := checkOwn(job, own); err != nil {
		return err
	}
	if job.Plan.Operation == cluster.Adopt {
		return checkUnchanged(change.Base, slices.Concat(job.Plan.Files, origin.Bases), changedSinceReview)
	}
	// If a Kustomize base has changed, the cluster's files would not build what was approved.
	if err := checkUnchanged(change.Base, job.Plan.BaseFiles(), func(file string) error {
		return cluster.Refuse(cluster.Conflict,
			"%s, which the cluster is built on, has changed in Git. Accept that change on the cluster's page first.", file)
	}); err != nil {
		return err
	}
	if job.Plan.AcceptsEdits() {
		// A file that people have taken out of the build is theirs again, and stays.
		job.Previous.Files = job.Plan.Files
	}
	return applyListed(change, job, origin.Entry, nil)
}

func changedSinceReview(file string) error {
	return cluster.Refuse(cluster.Conflict, "%s has changed since the review. Withdraw this request, and adopt the cluster again.", file)
}

func checkUnchanged(tree *repo.Tree, files []cluster.File, refusal func(file string) error) error {
	for _, file := range files {
		content, exists, err := tree.Read(file.Path)
		if err != nil {
			return err
		}
		if !exists || content != file.Content {
			return refusal(file.Path)
		}
	}
	return nil
}
