package editor

import (
	"fmt"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/plan"
)

// Notes describes the problems that input had before the planner rewrote it, and no longer has.
func Notes(before, after cluster.Problems) (notes []string) {
	for _, problem := range before {
		if indexOf(after, problem) < 0 && !problem.LostSetting {
			notes = append(notes, noteOf(problem))
		}
	}
	return notes
}

// LostSettings describes the settings of pasted manifests that the cluster would not have.
func LostSettings(problems cluster.Problems) (notes []string) {
	for _, problem := range problems.Where(cluster.Problem.IsLostSetting) {
		notes = append(notes, noteOf(problem))
	}
	return notes
}

// indexOf finds a problem among others, on whichever line.
func indexOf(problems cluster.Problems, wanted cluster.Problem) int {
	return slices.IndexFunc(problems, func(problem cluster.Problem) bool { return problem.String() == wanted.String() })
}

func noteOf(problem cluster.Problem) string {
	note := strings.TrimSpace(string(problem.Path) + " " + problem.Message)
	isFile := problem.Source != "" && problem.Source != plan.ValuesSource
	switch {
	case isFile && problem.Line > 0:
		return fmt.Sprintf("%s (%s, line %d)", note, problem.Source, problem.Line)
	case isFile:
		return note + " (" + problem.Source + ")"
	case problem.Line > 0:
		return fmt.Sprintf("%s (line %d of what you entered)", note, problem.Line)
	default:
		return note
	}
}
