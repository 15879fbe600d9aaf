package layout

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery"
	"slipway.dev/slipway/internal/delivery/git/repo"
)

const (
	// sharedFolder is no DNS label, so no cluster can have its name.
	sharedFolder = "_shared"
	maxFileStem  = 120
)

var notInFileName = regexp.MustCompile(`[^a-z0-9.-]`)

// plain is the default layout: a folder for each cluster, listed in the kustomization of the org's folder.
type plain struct{ orgFolders }

func newPlain(options Options) (Layout, error) {
	folders, err := newOrgFolders(cmp.Or(options.Path, "clusters/"+orgPlaceholder))
	return plain{folders}, err
}

func (plain) Supports(string) bool { return true }

// Arrange gives each object a file in the cluster's folder, or beside it if the object is shared.
func (l plain) Arrange(input delivery.LayoutInput) (cluster.Plan, cluster.Problems) {
	if isAdopted(input) {
		return arrangeAdopted(input)
	}
	plan := input.Plan
	if plan.Operation == cluster.Delete {
		return l.stageDeletion(input)
	}
	plan.Index = l.home.index(plan.Org)
	var err error
	plan.Objects, err = withoutSubstitution(plan.Objects)
	if err != nil {
		return plan, problemOf(err)
	}
	files, problems := keepHandEdits(input, l.files(plan, 0), l.files(input.Previous, 0))
	plan.Files = files
	return plan, problems
}

// files lays out the objects of one teardown wave and of the later ones.
func (plain) files(plan cluster.Plan, wave int) (files []cluster.File) {
	uses := map[string]int{}
	for _, object := range plan.Objects {
		uses[fileName(object.Ref, false)]++
	}
	var names []string
	for _, object := range plan.Objects {
		if object.Wave < wave {
			continue
		}
		name := fileName(object.Ref, object.Shared || uses[fileName(object.Ref, false)] > 1)
		file := cluster.File{Path: path.Join(folderOf(plan), name), Content: object.Manifest}
		if object.Shared {
			file = cluster.File{Path: path.Join(sharedFolderOf(plan), name), Content: withChecksum(object.Manifest), SharedObject: object.Ref}
		} else {
			names = append(names, name)
		}
		files = append(files, file)
	}
	return append(files, cluster.File{Path: path.Join(folderOf(plan), kustomizationNames[0]), Content: kustomization(names)})
}

func (l plain) Apply(change *repo.Change, job delivery.Job) error {
	plan := job.Plan
	if plan.Origin != nil {
		return applyAdopted(change, job, l.home)
	}
	err := l.home.checkPaths(job, func(file cluster.File) bool {
		if isShared(file) {
			return path.Dir(file.Path) == sharedFolderOf(plan)
		}
		return path.Dir(file.Path) == folderOf(plan)
	})
	if err == nil {
		err = checkFree(change.Base, plan, folderOf(plan))
	}
	if err != nil {
		return err
	}
	reused, err := l.reused(change.Base, job, folderOf(plan))
	if err != nil {
		return err
	}
	return applyListed(change, job, folderOf(plan), reused)
}

func (l plain) CheckBuild(change *repo.Change, job delivery.Job) (cluster.GitBuild, error) {
	return l.checkBuild(change, job, folderOf(job.Plan))
}

func (plain) Read(tree *repo.Tree, plan cluster.Plan) ([]cluster.File, error) {
	return readFiles(tree, plan)
}

func folderOf(plan cluster.Plan) string       { return path.Join(path.Dir(plan.Index), plan.Cluster) }
func sharedFolderOf(plan cluster.Plan) string { return path.Join(path.Dir(plan.Index), sharedFolder) }
func isShared(file cluster.File) bool         { return file.SharedObject != cluster.Ref{} }

// fileName is kind-name.yaml, with a hash of the whole identity where that might not tell objects apart.
func fileName(ref cluster.Ref, ambiguous bool) string {
	stem := strings.ToLower(ref.Kind) + "-" + ref.Name
	safe := notInFileName.ReplaceAllString(stem, "-")
	safe = safe[:min(len(safe), maxFileStem)]
	if safe == stem && !ambiguous {
		return stem + ".yaml"
	}
	sum := sha256.Sum256([]byte(strings.Join([]string{ref.Group, ref.Kind, ref.Namespace, ref.Name}, "\n")))
	return fmt.Sprintf("%s-%x.yaml", safe, sum[:4])
}

// withChecksum puts a checksum above a shared manifest. Any of the clusters that use it may have
// written it last, so one cluster's previous plan cannot show whether a person has changed it.
func withChecksum(manifest string) string {
	sum := sha256.Sum256([]byte(manifest))
	return fmt.Sprintf("# Shared by clusters; Slipway removes it with the last. Checksum %x\n%s", sum[:8], manifest)
}

func hasValidChecksum(content string) bool {
	_, manifest, _ := strings.Cut(content, "\n")
	return content == withChecksum(manifest)
}

// Find takes a folder with a kustomization, or a file of manifests.
func (l plain) Find(tree *repo.Tree, query delivery.GitAdoptionQuery) (delivery.FoundCluster, error) {
	within, err := l.home.relative(query)
	if err != nil {
		return delivery.FoundCluster{}, err
	}
	root := path.Join(l.home.of(query.Org), within)
	if slices.Contains(kustomizationNames, path.Base(root)) {
		query.Path = path.Dir(root)
		return l.Find(tree, query)
	}
	found, err := findBuilt(tree, query, l.home, cluster.AdoptedFiles{Entry: root, Root: root}, nil)
	if err != nil {
		return found, err
	}
	shared := path.Join(l.home.of(query.Org), sharedFolder)
	entries, err := tree.List(shared)
	for _, entry := range entries {
		found.SharedFiles = append(found.SharedFiles, path.Join(shared, entry.Name))
	}
	return found, err
}
