package plan

import (
	"slices"

	"slipway.dev/slipway/internal/cluster"
)

// Combine gathers the objects and problems of several clusters' plans. An object that they share is listed once.
func Combine(results []Result) (objects []cluster.Object, problems cluster.Problems) {
	owners := map[cluster.Ref]string{}
	for _, result := range results {
		for _, problem := range result.Problems {
			if !slices.Contains(problems, problem) {
				problems = append(problems, problem)
			}
		}
		for _, object := range result.Plan.Objects {
			if owner, taken := owners[object.Ref]; !taken {
				objects = append(objects, object)
				owners[object.Ref] = result.Spec.Name
			} else if !object.Shared {
				problems.AddIn(cluster.InName, "the clusters %s and %s would both own %s", owner, result.Spec.Name, object.Ref)
			}
		}
	}
	return objects, problems
}
