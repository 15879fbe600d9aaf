package git

import (
	"crypto/sha256"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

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
type plain struct{ home place }

func (plain) carries(string) bool { return true }

// arrange gives each object a file in the cluster's folder, or beside it if the object is shared.
func (l plain) arrange(order delivery.Order) (cluster.Plan, cluster.Problems) {
	plan := order.Plan
	if plan.Operation == cluster.Delete {
		return l.stagger(order)
	}
	plan.Index = l.indexPath(plan.Org)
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
	if err := l.confine(plan, plan.Org, plan.Cluster); err != nil {
		return err
	}
	before, after := job.Previous.Remaining(), plan.Remaining()
	if len(before) > 0 {
		if err := l.confine(job.Previous, plan.Org, plan.Cluster); err != nil {
			return err
		}
	} else if plan.Operation == cluster.Delete {
		before = plan.Files
	}
	if plan.Operation == cluster.Create {
		if taken, err := d.entry(folderOf(plan)); err != nil {
			return err
		} else if taken != nil {
			return cluster.Refuse(cluster.Conflict, "%s already exists in Git. Choose another name.", folderOf(plan))
		}
	}
	index, err := readIndex(d, plan.Index)
	if err != nil {
		return err
	}
	for _, file := range before {
		if fileAt(after, file.Path) != nil || slices.Contains(job.StillUsed, file.SharedObject) {
			continue
		}
		if err := replace(d, index, &file, nil); err != nil {
			return err
		}
	}
	for _, file := range after {
		if plan.Operation == cluster.Delete {
			// A deletion brings back nothing that has gone, and leaves shared files as their last writer made them.
			if there, err := d.entry(file.Path); err != nil {
				return err
			} else if there == nil || isShared(file) {
				continue
			}
		}
		if err := replace(d, index, fileAt(before, file.Path), &file); err != nil {
			return err
		}
	}
	switch folder := folderOf(plan); {
	case plan.Operation == cluster.Create:
		err = index.add(folder)
	case len(plan.Remnants) > 0:
	case plan.Operation == cluster.Delete:
		err = index.remove(folder)
	default:
		var listed bool
		if listed, err = index.lists(folder); err == nil && !listed {
			// Listing it again would bring back a cluster that someone took out on purpose.
			err = cluster.Refuse(cluster.Conflict, "%s no longer lists %s. List it again in Git, then retry.", index.path, path.Base(folder))
		}
	}
	if err != nil {
		return err
	}
	index.save(d)
	return nil
}

func (l plain) indexPath(org string) string { return path.Join(l.home.of(org), kustomizationNames[0]) }

func folderOf(plan cluster.Plan) string       { return path.Join(path.Dir(plan.Index), plan.Cluster) }
func sharedFolderOf(plan cluster.Plan) string { return path.Join(path.Dir(plan.Index), sharedFolder) }
func isShared(file cluster.File) bool         { return file.SharedObject != cluster.Ref{} }

// fileName is kind-name.yaml, with a hash of the whole identity where that might not tell objects apart.
func fileName(ref cluster.Ref, ambiguous bool) string {
	stem := strings.ToLower(ref.Kind) + "-" + ref.Name
	safe := notInFileName.ReplaceAllString(stem, "-")
	if safe = safe[:min(len(safe), maxFileStem)]; safe == stem && !ambiguous {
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

// confine refuses a stored plan that reaches outside the cluster's place.
func (l plain) confine(plan cluster.Plan, org, name string) error {
	if len(validation.IsDNS1123Label(org))+len(validation.IsDNS1123Label(name)) > 0 {
		return cluster.Refuse(cluster.Invalid, "%q cannot name a folder: orgs and clusters are named by DNS labels.", org+"/"+name)
	}
	if index := l.indexPath(org); plan.Index != index {
		return cluster.Refuse(cluster.Conflict, "This cluster was planned for %q, but the target now writes to %q. Ask an administrator to restore the target's path.", plan.Index, index)
	}
	for _, file := range slices.Concat(plan.Files, plan.Remaining()) {
		folder := path.Join(path.Dir(plan.Index), name)
		if isShared(file) {
			folder = sharedFolderOf(plan)
		}
		if !isPlainPath(file.Path) || path.Dir(file.Path) != folder {
			return cluster.Refuse(cluster.Invalid, "%q is not a file in %s, so Slipway will not touch it.", file.Path, folder)
		}
	}
	return nil
}
