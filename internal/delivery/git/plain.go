package git

import (
	"crypto/sha256"
	"fmt"
	"path"
	"regexp"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery"
)

const (
	// sharedFolder is no DNS label, so no cluster can have its name.
	sharedFolder = "_shared"
	maxFileStem  = 120
)

var notInFileName = regexp.MustCompile(`[^a-z0-9.-]`)

// plain is a folder for each cluster, listed in the kustomization of the org's folder.
type plain struct{ place }

func (plain) carries(string) bool { return true }

// arrange gives each object a file in the cluster's folder, or beside it if the object is shared.
func (l plain) arrange(order delivery.LayoutInput) (cluster.Plan, cluster.Problems) {
	if isAdopted(order) {
		return arrangeAdopted(order)
	}
	plan := order.Plan
	if plan.Operation == cluster.Delete {
		return l.stagger(order)
	}
	plan.Index = l.place.index(plan.Org)
	files, problems := keepHandwork(order, l.files(plan, 0), l.files(order.Previous, 0))
	plan.Files = files
	return plan, problems
}

// files lays out the objects of a wave and of those after it.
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
			file = cluster.File{Path: path.Join(sharedFolderOf(plan), name), Content: seal(object.Manifest), SharedObject: object.Ref}
		} else {
			names = append(names, name)
		}
		files = append(files, file)
	}
	return append(files, cluster.File{Path: path.Join(folderOf(plan), kustomizationNames[0]), Content: kustomization(names)})
}

func (l plain) replay(d *draft, job delivery.Job) error {
	plan := job.Plan
	if plan.Origin != nil {
		return replayAdopted(d, job, l.place)
	}
	err := l.place.confine(job, func(file cluster.File) bool {
		if isShared(file) {
			return path.Dir(file.Path) == sharedFolderOf(plan)
		}
		return path.Dir(file.Path) == folderOf(plan)
	})
	if err == nil {
		err = checkFree(d, plan, folderOf(plan))
	}
	if err != nil {
		return err
	}
	return replayListed(d, job, folderOf(plan))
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

// seal puts a checksum above a shared manifest. Any of the clusters that use it may have
// written it last, so one cluster's previous plan cannot show whether a person has changed it.
func seal(manifest string) string {
	sum := sha256.Sum256([]byte(manifest))
	return fmt.Sprintf("# Shared by clusters; Slipway removes it with the last. Checksum %x\n%s", sum[:8], manifest)
}

func isSealed(content string) bool {
	_, manifest, _ := strings.Cut(content, "\n")
	return content == seal(manifest)
}
