// Package layout maps clusters to the files of a GitOps repository, and back.
// To add a layout, implement Layout in a file of its own and list its constructor in layouts.
package layout

import (
	"cmp"
	"fmt"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery"
	"slipway.dev/slipway/internal/delivery/git/repo"
)

// Layout is the folder structure of a repository: which files a cluster has, and where it is listed.
type Layout interface {
	// Supports reports whether the layout can hold the clusters of a driver.
	Supports(driver string) bool
	// Arrange gives a plan its Files and Index. It is also called for deletions, which have them already.
	Arrange(input delivery.LayoutInput) (cluster.Plan, cluster.Problems)
	// Apply adds a job's file edits to a change. It refuses to write over people's edits, or outside the cluster's own files.
	Apply(change *repo.Change, job delivery.Job) error
	// CheckBuild builds what an engine would, with and without the edits that Apply has made. See delivery.FolderBuilder.
	CheckBuild(change *repo.Change, job delivery.Job) (cluster.GitBuild, error)
	// Read returns a delivered plan's files as the repository has them now.
	Read(tree *repo.Tree, plan cluster.Plan) ([]cluster.File, error)
	// Find reads the files of a cluster that is to be adopted.
	Find(tree *repo.Tree, query delivery.GitAdoptionQuery) (delivery.FoundCluster, error)
	// Locate returns the path for Find, by name, of each of these clusters that is where Arrange puts it. The names are sorted.
	Locate(tree *repo.Tree, query delivery.GitAdoptionQuery, names []string) (map[string]string, error)
}

// Options choose a layout and configure it.
type Options struct {
	// Name defaults to plain.
	Name string
	// Path is where the layout keeps an org's clusters. It may hold {org}.
	Path string
	// FluxSource names the GitRepository of the Flux Kustomizations that the layout writes.
	FluxSource string
}

var layouts = map[string]func(Options) (Layout, error){
	"plain":      newPlain,
	"patterns":   newPatterns,
	"giantswarm": newGiantSwarm,
}

// New returns the layout that the options name.
func New(options Options) (Layout, error) {
	construct, ok := layouts[cmp.Or(options.Name, "plain")]
	if !ok {
		return nil, fmt.Errorf("there is no layout named %q", options.Name)
	}
	return construct(options)
}

// LayOut gives a plan its files in a layout. If the plan accepts edits made in Git, it also checks those.
func LayOut(layout Layout, input delivery.LayoutInput) (cluster.Plan, cluster.Problems) {
	if plan, isOwn := arrangeRecovered(layout, input); isOwn {
		plan.InGit = true
		return plan, nil
	}
	plan, problems := layout.Arrange(input)
	plan.InGit = true
	if problems.HasBlocker() || !plan.AcceptsEdits() {
		return plan, problems
	}
	uncounted, refused := uncountedEdits(input, plan)
	plan.Uncounted = uncounted
	return plan, append(problems, refused...)
}
