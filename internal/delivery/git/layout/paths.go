package layout

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery"
)

const orgPlaceholder = "{org}"

var plainName = regexp.MustCompile(`^[\pL\pN_.@+ -]+$`)

// orgPath is a path in the repository, in which {org} stands for the name of an org.
type orgPath string

func newOrgPath(pattern string) (orgPath, error) {
	p := orgPath(path.Clean(strings.Trim(pattern, "/")))
	if p != "." && !isPlainPath(p.of("org")) {
		return "", fmt.Errorf("the path %q must be inside the repository, with %s as its only placeholder", pattern, orgPlaceholder)
	}
	return p, nil
}

func (p orgPath) of(org string) string { return strings.ReplaceAll(string(p), orgPlaceholder, org) }

func (p orgPath) index(org string) string { return path.Join(p.of(org), kustomizationNames[0]) }

// contains reports whether a file is under the folder that is named after an org.
func (p orgPath) contains(org, file string) bool {
	segments := strings.Split(string(p), "/")
	named := slices.IndexFunc(segments, func(segment string) bool { return strings.Contains(segment, orgPlaceholder) })
	return named >= 0 && isUnder(file, orgPath(path.Join(segments[:named+1]...)).of(org))
}

// relative returns a query's path relative to the org's folder, and refuses one outside it.
func (p orgPath) relative(query delivery.GitAdoptionQuery) (string, error) {
	home := p.of(query.Org)
	file := cleanPath(query.Path)
	if !isPlainPath(file) || file == home || !isUnder(file, home) {
		return "", cluster.Refuse(cluster.Invalid,
			"The path must lead to one cluster inside %s, where this target keeps the org's clusters.", home)
	}
	return strings.TrimPrefix(file, home+"/"), nil
}

// checkPaths refuses a job whose stored plans were made for another folder, or have a file that is not the cluster's own.
func (p orgPath) checkPaths(job delivery.Job, own func(cluster.File) bool) error {
	org, name := job.Plan.Org, job.Plan.Cluster
	if len(validation.IsDNS1123Label(org))+len(validation.IsDNS1123Label(name)) > 0 {
		return cluster.Refuse(cluster.Invalid, "%q cannot name a folder: orgs and clusters are named by DNS labels.", org+"/"+name)
	}
	for _, plan := range []cluster.Plan{job.Plan, job.Previous} {
		if index := p.index(org); plan.Index != index && len(plan.Files) > 0 {
			return pathChanged(plan.Index, index)
		}
	}
	return checkOwn(job, own)
}

func checkOwn(job delivery.Job, own func(cluster.File) bool) error {
	for _, file := range slices.Concat(job.Plan.Files, job.Plan.FilesAfterDelivery(), job.Previous.Files, job.Previous.FilesAfterDelivery()) {
		if !isPlainPath(file.Path) || !own(file) {
			return cluster.Refuse(cluster.Invalid, "%q is not one of the cluster's files, so Slipway will not touch it.", file.Path)
		}
	}
	return nil
}

func pathChanged(planned, now string) error {
	return cluster.Refuse(cluster.Conflict,
		"This cluster was planned for %q, but the target now writes to %q. Ask an administrator to restore the target's path.", planned, now)
}

func isUnder(file, folder string) bool {
	return folder == "." || strings.HasPrefix(file+"/", folder+"/")
}

// isPlainPath reports whether every checkout can hold the path, inside the work tree.
func isPlainPath(file string) bool {
	return !slices.ContainsFunc(strings.Split(file, "/"), func(name string) bool {
		return !plainName.MatchString(name) || strings.TrimRight(name, ". ") != name || strings.EqualFold(name, ".git")
	})
}
