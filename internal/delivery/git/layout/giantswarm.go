package layout

import (
	"fmt"
	"path"
	"regexp"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery"
	"slipway.dev/slipway/internal/delivery/git/folder"
	"slipway.dev/slipway/internal/delivery/git/kustomize"
	"slipway.dev/slipway/internal/delivery/git/repo"
	"slipway.dev/slipway/internal/values"
)

var workloadClusters = regexp.MustCompile(`(?:^|/)management-clusters/([\w.-]+)/organizations/[^/]+/workload-clusters$`)

// giantSwarm is the layout of Giant Swarm's gitops-template: a folder for each cluster, and beside it
// the Flux Kustomization that applies it, which the org's kustomization lists.
type giantSwarm struct {
	orgFolders
	// hub is the management cluster's name, and source the GitRepository that Flux reads the branch as.
	hub, source string
}

func newGiantSwarm(options Options) (Layout, error) {
	folders, err := newOrgFolders(options.Path)
	badPath := fmt.Errorf("the path %q must end in management-clusters/NAME/organizations/%s/workload-clusters",
		options.Path, orgPlaceholder)
	if err != nil {
		return nil, badPath
	}
	match := workloadClusters.FindStringSubmatch(string(folders.home))
	if match == nil {
		return nil, badPath
	}
	return giantSwarm{folders, notInFileName.ReplaceAllString(strings.ToLower(match[1]), "-"), options.FluxSource}, nil
}

func (giantSwarm) Supports(driver string) bool { return driver == "giantswarm" }

// Arrange writes the objects out in full. With the repository's base, Flux would apply other than what was approved.
func (l giantSwarm) Arrange(input delivery.LayoutInput) (cluster.Plan, cluster.Problems) {
	plan := input.Plan
	if isAdopted(input) {
		return arrangeAdopted(input)
	}
	if plan.Operation == cluster.Delete {
		if file := fileAt(plan.Files, fluxFileOf(plan)); file != nil {
			return plan, warnOfRemoval(*file)
		}
		return plan, nil
	}
	plan.Index = l.home.index(plan.Org)
	files, problems := keepHandEdits(input, l.files(plan), l.files(input.Previous))
	plan.Files = files
	problems = append(problems, refuseSubstitutions(input.Spec, plan)...)
	for _, object := range plan.AddOns() {
		if object.Shared {
			problems.AddIn(cluster.InTarget, "has no place for %s, which clusters share: its name needs ${CLUSTER_NAME}", object.Ref)
		}
	}
	if fluxFileOf(plan) == plan.Index {
		problems.AddIn(cluster.InName, "cannot be %s here, since the org's own file has that name", plan.Cluster)
	}
	return plan, problems
}

func (l giantSwarm) files(plan cluster.Plan) (files []cluster.File) {
	dir := objectsFolderOf(plan)
	variables := map[string]any{"cluster_name": plan.Cluster}
	var names []any
	for _, object := range plan.Objects {
		name := fileName(object.Ref, false)
		names = append(names, name)
		files = append(files, cluster.File{Path: path.Join(dir, name), Content: object.Manifest})
		if app, err := kustomize.Parse(object.Manifest); err == nil && object.Main {
			variables["organization"] = strings.TrimPrefix(app.Namespace, "org-")
			if release := app.Text(cluster.Path("metadata.annotations").Key(cluster.MarkPrefix + "release")); release != "" {
				variables["release"] = release
			}
		}
	}
	return append(files, cluster.File{Path: path.Join(dir, kustomizationNames[0]), Content: values.Marshal(map[string]any{
		"apiVersion": "kustomize.config.k8s.io/v1beta1", "kind": "Kustomization", "resources": names,
		"labels": []any{map[string]any{"pairs": map[string]any{"giantswarm.io/managed-by": "flux"}}},
	})}, cluster.File{Path: fluxFileOf(plan), Content: values.Marshal(map[string]any{
		"apiVersion": fluxGroup + "/v1", "kind": "Kustomization",
		"metadata": map[string]any{"name": l.hub + "-clusters-" + plan.Cluster, "namespace": "default"},
		"spec": map[string]any{
			"path": "./" + path.Dir(dir), "interval": "1m", "timeout": "2m", "prune": false, "serviceAccountName": "automation",
			"sourceRef": map[string]any{"kind": "GitRepository", "name": l.source},
			// The cluster's own files use none of these. They are for the apps that people add beside them.
			"postBuild": map[string]any{"substitute": variables},
		},
	})})
}

func (giantSwarm) Read(tree *repo.Tree, plan cluster.Plan) ([]cluster.File, error) {
	return readFiles(tree, plan)
}

func fluxFileOf(plan cluster.Plan) string      { return folderOf(plan) + ".yaml" }
func objectsFolderOf(plan cluster.Plan) string { return path.Join(folderOf(plan), "mapi", "cluster") }

func (l giantSwarm) Apply(change *repo.Change, job delivery.Job) error {
	plan := job.Plan
	if plan.Origin != nil {
		return applyAdopted(change, job, l.home)
	}
	err := l.home.checkPaths(job, func(file cluster.File) bool {
		return path.Dir(file.Path) == objectsFolderOf(plan) || file.Path == fluxFileOf(plan) && file.Path != plan.Index
	})
	if err == nil {
		err = checkFree(change.Base, plan, folderOf(plan), objectsFolderOf(plan), fluxFileOf(plan))
	}
	if err != nil {
		return err
	}
	return applyListed(change, job, fluxFileOf(plan), nil)
}

// CheckBuild builds the org's folder, which gives the cluster's Flux Kustomization, and then the folder that this names.
func (l giantSwarm) CheckBuild(change *repo.Change, job delivery.Job) (cluster.GitBuild, error) {
	plan := job.Plan
	fluxFile, objects := fluxFileOf(plan), objectsFolderOf(plan)
	if plan.Origin != nil {
		fluxFile, objects = plan.Origin.Entry, plan.Origin.Root
	}
	build, err := l.checkBuild(change, job, fluxFile)
	if err != nil {
		return build, err
	}
	if plan.Operation == cluster.Delete {
		return build, nil
	}
	f, err := readFlux(cluster.FileAt(plan.Files, fluxFile))
	if err != nil {
		return build, err
	}
	if f.path == objects {
		return build, nil
	}
	before := change.Base
	if plan.Operation == cluster.Create {
		before = nil
	}
	after, err := change.Result()
	if err != nil {
		return build, err
	}
	inner, err := l.builder.Compare(before, after, folder.Query{Folder: f.path, Own: []string{objects}})
	// What the org's folder adds goes on the Flux Kustomization, and not on the cluster.
	build.Labels, build.Annotations = inner.Labels, inner.Annotations
	build.Skipped = append(build.Skipped, inner.Skipped...)
	return build, err
}

// Find takes a cluster's Flux Kustomization, its folder, or anything in that.
func (l giantSwarm) Find(tree *repo.Tree, query delivery.GitAdoptionQuery) (delivery.FoundCluster, error) {
	within, err := l.home.relative(query)
	if err != nil {
		return delivery.FoundCluster{}, err
	}
	name, _, _ := strings.Cut(within, "/")
	name = strings.TrimSuffix(name, ".yaml")
	if !isPlainPath(name) {
		return delivery.FoundCluster{}, cluster.Refuse(cluster.Invalid, "%q cannot be a cluster's folder.", name)
	}
	dir := path.Join(l.home.of(query.Org), name)
	entry := cluster.File{Path: dir + ".yaml"}
	var exists bool
	entry.Content, exists, err = tree.Read(entry.Path)
	if err != nil {
		return delivery.FoundCluster{}, err
	} else if !exists {
		return delivery.FoundCluster{}, cluster.Refuse(cluster.NotFound,
			"There is no %s, which would be the cluster's Flux Kustomization.", entry.Path)
	}
	f, err := readFlux(entry)
	if err != nil {
		return delivery.FoundCluster{}, err
	}
	if !isUnder(f.path, dir) {
		return delivery.FoundCluster{}, cluster.Refuse(cluster.Conflict,
			"%s applies %s, which is not in the cluster's folder, %s.", entry.Path, f.path, dir)
	}
	// Without a kustomization there, Flux applies each folder by itself, and the others hold apps.
	origin := cluster.AdoptedFiles{Entry: entry.Path, Root: f.path}
	if found, err := kustomizationsIn(tree, f.path); err != nil {
		return delivery.FoundCluster{}, err
	} else if len(found) == 0 {
		origin.Root = path.Join(f.path, "cluster")
	}
	return findBuilt(tree, query, l.home, origin, f.variables, entry)
}
