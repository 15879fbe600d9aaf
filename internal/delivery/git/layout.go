package git

import (
	"cmp"
	"fmt"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery"
)

// layout is the shape of a repository: where a cluster goes, and how it is listed.
type layout interface {
	carries(driver string) bool
	// arrange gives a plan its Files and Index. It also sees deletions, which have them already.
	arrange(order delivery.LayoutInput) (cluster.Plan, cluster.Problems)
	// replay makes a job's edits on a draft. It refuses a stored plan that reaches outside the cluster's place.
	replay(d *draft, job delivery.Job) error
	// read returns a plan's files as Git has them.
	read(d *draft, plan cluster.Plan) ([]cluster.File, error)
	// find reads a cluster that is to be adopted.
	find(d *draft, search delivery.AdoptionQuery) (delivery.FoundCluster, error)
}

func newLayout(options Options) (layout, error) {
	switch options.Layout {
	case "", "plain":
		home, err := newPlace(cmp.Or(options.Path, "clusters/"+orgPlaceholder))
		return plain{home}, err
	case "patterns":
		file, err := newPlace(cmp.Or(options.Path, "values-hub.yaml"))
		return patterns{file}, err
	case "giantswarm":
		return newGiantSwarm(options)
	}
	return nil, fmt.Errorf("there is no layout named %q", options.Layout)
}

// Supports reports whether the layout can hold the clusters of a driver.
func (t *Target) Supports(driver string) bool { return t.layout.carries(driver) }

// LayOut lays a plan out as files.
func (t *Target) LayOut(order delivery.LayoutInput) (cluster.Plan, cluster.Problems) {
	plan, problems := t.layout.arrange(order)
	plan.InGit = true
	if problems.Block() || !plan.AcceptsEdits() {
		return plan, problems
	}
	uncounted, refused := handwork(order, plan)
	plan.Uncounted = uncounted
	return plan, append(problems, refused...)
}
