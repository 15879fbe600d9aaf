package git

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery"
)

const orgPlaceholder = "{org}"

var plainName = regexp.MustCompile(`^[\pL\pN_.@+ -]+$`)

// layout is the shape of a repository: where a cluster goes, and how it is listed.
type layout interface {
	carries(driver string) bool
	// arrange gives a plan its Files and Index. It also sees deletions, which have them already.
	arrange(order delivery.Order) (cluster.Plan, cluster.Problems)
	// replay makes a job's edits on a draft. It refuses a stored plan that reaches outside the cluster's place.
	replay(d *draft, job delivery.Job) error
}

func newLayout(options Options) (layout, error) {
	switch options.Layout {
	case "", "plain":
		home, err := newPlace(cmp.Or(options.Path, "clusters/"+orgPlaceholder))
		return plain{home}, err
	case "patterns":
		file, err := newPlace(cmp.Or(options.Path, "values-hub.yaml"))
		return patterns{file}, err
	}
	return nil, fmt.Errorf("there is no layout named %q", options.Layout)
}

// Carries reports whether the layout can hold the clusters of a driver.
func (t *Target) Carries(driver string) bool { return t.layout.carries(driver) }

// Arrange lays a plan out as files.
func (t *Target) Arrange(order delivery.Order) (cluster.Plan, cluster.Problems) {
	return t.layout.arrange(order)
}

// place is a path of the repository, which may depend on the org.
type place string

func newPlace(pattern string) (place, error) {
	p := place(path.Clean(strings.Trim(pattern, "/")))
	if p != "." && !isPlainPath(p.of("org")) {
		return "", fmt.Errorf("the path %q must be inside the repository, with %s as its only placeholder", pattern, orgPlaceholder)
	}
	return p, nil
}

func (p place) of(org string) string { return strings.ReplaceAll(string(p), orgPlaceholder, org) }

// isPlainPath reports whether every checkout can hold the path, inside the work tree.
func isPlainPath(file string) bool {
	return !slices.ContainsFunc(strings.Split(file, "/"), func(name string) bool {
		return !plainName.MatchString(name) || strings.TrimRight(name, ". ") != name || strings.EqualFold(name, ".git")
	})
}
