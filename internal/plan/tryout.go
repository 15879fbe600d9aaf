package plan

import (
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/values"
)

// TryTemplate orders a cluster as a template's form opens, once with each option of its choices, and returns what the owner has to mend.
// A closed value that is missing only warns, since an org's presets or a hub's values may give it.
func TryTemplate(d driver.Driver, t cluster.Template) (problems cluster.Problems) {
	env := driver.Env{Org: "example", Namespace: "org-example"}
	t = d.ResolveTemplate(t, env)
	usual := map[string]string{}
	for _, choice := range t.Choices {
		usual[choice.Name] = choice.Default
		if choice.Default == "" {
			usual[choice.Name] = choice.Options[0].Name
		}
	}
	common := ownersProblems(d, t, env, usual)
	problems = slices.Clone(common)
	for _, choice := range t.Choices {
		for _, option := range choice.Options {
			picked := cluster.WithChoices(usual, map[string]string{choice.Name: option.Name})
			for _, problem := range ownersProblems(d, t, env, picked) {
				if !slices.Contains(common, problem) {
					problem.Message += " (with " + choice.Name + "=" + option.Name + ")"
					problems = append(problems, problem)
				}
			}
		}
	}
	return problems
}

func ownersProblems(d driver.Driver, t cluster.Template, env driver.Env, picked map[string]string) (problems cluster.Problems) {
	spec := cluster.Spec{Name: "example", Choices: picked, Values: Starter(t, picked)}
	result := Build(Input{Driver: d, Template: t, Env: env, Spec: spec, Offline: true})
	for _, problem := range result.Problems.Where(cluster.Problem.Blocks) {
		problem.Source, problem.Line = "", 0
		isField := problem.Path != "" && (problem.In == cluster.InValues || problem.In == cluster.InOptions)
		value, _ := values.Get(result.Rendered.Data(problem.In), problem.Path)
		_, isMap := value.(map[string]any)
		switch isMissing := value == nil || value == "" || isMap; {
		case !isField || !isMissing:
			problems = append(problems, problem)
		case !canBeFilledIn(t.Exposure, problem):
			problem.Severity = cluster.Warning
			problem.Message += ", and is not exposed: no order passes unless presets or hub values give it"
			problems = append(problems, problem)
		}
	}
	return problems
}

func canBeFilledIn(exposure *cluster.Exposure, missing cluster.Problem) bool {
	return exposure.Opens(missing.In, missing.Path) ||
		slices.ContainsFunc(exposure.In(missing.In), func(field cluster.ExposedField) bool { return missing.Path.IsAtOrAbove(field.Path) })
}
