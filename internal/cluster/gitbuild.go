package cluster

import (
	"fmt"
	"slices"
	"strings"
)

// GitBuild is what building the org's folder with Kustomize shows of a plan, beyond the plan's own files.
type GitBuild struct {
	// Labels and Annotations are those that the repository adds to the plan's objects, as sorted key=value pairs.
	Labels      []string `json:"labels,omitempty"`
	Annotations []string `json:"annotations,omitempty"`
	// Reused are the plan's shared objects that the repository has already, so that Slipway does not write them.
	Reused []Ref `json:"reused,omitempty"`
	// NotPruned are the objects of a deletion that the repository marks for the engine to keep.
	NotPruned []Ref `json:"notPruned,omitempty"`
	// Skipped are the other entries of the folder that Slipway cannot build, such as remote bases.
	Skipped []string `json:"skipped,omitempty"`
	// FirstKustomization is set if the org's folder has none, and gets this one.
	FirstKustomization File `json:"firstKustomization,omitzero"`
}

// SameAdditions reports whether two builds add the same labels and annotations.
func (b GitBuild) SameAdditions(other GitBuild) bool {
	return slices.Equal(b.Labels, other.Labels) && slices.Equal(b.Annotations, other.Annotations)
}

// Changes describes the build for the summary of a review.
func (b GitBuild) Changes() (changes []Change) {
	add := func(format string, args ...any) {
		changes = append(changes, Change{Text: fmt.Sprintf(format, args...)})
	}
	for _, label := range b.Labels {
		add("the repository adds the label %s", label)
	}
	for _, annotation := range b.Annotations {
		add("the repository adds the annotation %s", annotation)
	}
	for _, ref := range b.Reused {
		add("uses %s as the repository has it", ref)
	}
	for _, ref := range b.NotPruned {
		add("%s stays on the hub until an admin finishes the deletion, since the repository turns pruning off for it", ref)
	}
	if b.FirstKustomization.Path != "" {
		add("adds %s, which lists the cluster and all that Flux builds from that folder today", b.FirstKustomization.Path)
	}
	if len(b.Skipped) > 0 {
		add("not checked for objects of the same names, as Slipway cannot build them: %s", strings.Join(b.Skipped, ", "))
	}
	return changes
}
