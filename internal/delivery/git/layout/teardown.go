package layout

import (
	"path"
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery"
)

// laterWaves returns the waves of a deletion that come after its first.
func laterWaves(plan cluster.Plan) (waves []int) {
	for _, object := range plan.Objects {
		if object.Wave > 0 {
			waves = append(waves, object.Wave)
		}
	}
	slices.Sort(waves)
	return slices.Compact(waves)
}

// warnOfTeardown warns that a deletion which needs several commits will be made in one, for the given cause.
func warnOfTeardown(plan cluster.Plan, cause string) (problems cluster.Problems) {
	if len(laterWaves(plan)) > 0 {
		problems.WarnIn(cluster.InTarget,
			"one commit removes all of these objects, since %s. The back end needs some of them, "+
				"such as credentials, until the cluster is gone, so cloud resources may be left behind", cause)
	}
	return problems
}

// stageDeletion splits a deletion into several commits, so that credentials and the like stay until the cluster is gone.
func (l plain) stageDeletion(input delivery.LayoutInput) (cluster.Plan, cluster.Problems) {
	plan := input.Plan
	laidOut := l.files(plan, 0)
	if !slices.EqualFunc(laidOut, plan.Files, func(a, b cluster.File) bool { return a.Path == b.Path }) {
		return plan, warnOfTeardown(plan, "its files are not one for each object")
	}
	for _, wave := range laterWaves(plan) {
		files := l.files(plan, wave)
		// All but the kustomization, which is last, stay as they are.
		for i, file := range files[:len(files)-1] {
			files[i] = *fileAt(plan.Files, file.Path)
		}
		plan.LaterStages = append(plan.LaterStages, cluster.TeardownStage{Wave: wave, Files: files})
	}
	var problems cluster.Problems
	if len(plan.LaterStages) > 0 && !input.Watched {
		problems.WarnIn(cluster.InTarget, "what the teardown needs, such as credentials, stays in %s, since Slipway sees no hub "+
			"and cannot tell when the cluster is gone. Remove that folder once it is", path.Dir(laidOut[0].Path))
	}
	if last := len(laidOut) - 1; len(plan.LaterStages) > 0 && plan.Files[last].Content != laidOut[last].Content {
		problems.WarnIn(cluster.InTarget,
			"the first commit drops what was added by hand to %s. Whatever that lists or patches does not wait for the teardown",
			laidOut[last].Path)
	}
	return plan, problems
}
