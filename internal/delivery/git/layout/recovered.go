package layout

import (
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery"
	"slipway.dev/slipway/internal/delivery/git/repo"
	"slipway.dev/slipway/internal/drift"
)

// arrangeRecovered lays out the adoption of a cluster whose files Slipway wrote itself just as that of a new cluster, so that it
// keeps its shared objects and is deleted in stages. It reports false for any other request.
func arrangeRecovered(layout Layout, input delivery.LayoutInput) (cluster.Plan, bool) {
	found := input.Found
	if input.Plan.Operation != cluster.Adopt || found.Plan.Origin == nil || len(found.Plan.Origin.Bases) > 0 {
		return cluster.Plan{}, false
	}
	input.Found = delivery.FoundCluster{}
	plan, problems := layout.Arrange(input)
	if problems.HasBlocker() || plan.Index != found.Plan.Index {
		return cluster.Plan{}, false
	}
	own := 0
	for i, file := range plan.Files {
		if isShared(file) {
			isAddOn := slices.ContainsFunc(plan.AddOns(), func(object cluster.Object) bool { return object.Ref == file.SharedObject })
			if isAddOn && !slices.Contains(found.SharedFiles, file.Path) {
				return cluster.Plan{}, false
			}
			continue
		}
		inGit := fileAt(found.Plan.Files, file.Path)
		if inGit == nil || !holdsAllOf(*inGit, file) {
			return cluster.Plan{}, false
		}
		plan.Files[i].Content = inGit.Content
		own++
	}
	return plan, own == len(found.Plan.Files)
}

// holdsAllOf allows for what people have added to a manifest. What they add to a kustomization could change any object.
func holdsAllOf(inGit, planned cluster.File) bool {
	if inGit.Content == planned.Content {
		return true
	}
	return !isKustomization(planned) && len(drift.MissingFields(dataOf(inGit.Content), dataOf(planned.Content))) == 0
}

// checkRecovered makes sure that the files of such an adoption are still as they were reviewed.
func checkRecovered(tree *repo.Tree, plan cluster.Plan) error {
	return checkUnchanged(tree, slices.DeleteFunc(slices.Clone(plan.Files), isShared), changedSinceReview)
}
