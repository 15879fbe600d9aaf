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
)

const (
	orgPlaceholder = "{org}"
	// sharedFolder is no DNS label, so no cluster can have its name.
	sharedFolder = "_shared"
	maxFileStem  = 120
)

var (
	notInFileName = regexp.MustCompile(`[^a-z0-9.-]`)
	plainName     = regexp.MustCompile(`^[\pL\pN_.@+ -]+$`)
)

// Arrange gives each object a file in the cluster's folder, or beside it if the object is shared.
func (t *Target) Arrange(plan cluster.Plan) cluster.Plan {
	plan.Index, plan.Files = t.indexPath(plan.Org), nil
	uses := map[string]int{}
	for _, object := range plan.Objects {
		uses[fileName(object.Ref, false)]++
	}
	var names []string
	for _, object := range plan.Objects {
		name := fileName(object.Ref, object.Shared || uses[fileName(object.Ref, false)] > 1)
		file := cluster.File{Path: path.Join(folderOf(plan), name), Content: object.Manifest}
		if object.Shared {
			file = cluster.File{Path: path.Join(sharedFolderOf(plan), name), Content: seal(object.Manifest), SharedObject: object.Ref}
		} else {
			names = append(names, name)
		}
		plan.Files = append(plan.Files, file)
	}
	plan.Files = append(plan.Files, cluster.File{Path: path.Join(folderOf(plan), kustomizationNames[0]), Content: kustomization(names)})
	return plan
}

func (t *Target) indexPath(org string) string {
	return path.Join(strings.ReplaceAll(t.path, orgPlaceholder, org), kustomizationNames[0])
}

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

// isPlainPath reports whether every checkout can hold the path, inside the work tree.
func isPlainPath(file string) bool {
	return !slices.ContainsFunc(strings.Split(file, "/"), func(name string) bool {
		return !plainName.MatchString(name) || strings.TrimRight(name, ". ") != name || strings.EqualFold(name, ".git")
	})
}

// confine refuses a stored plan that reaches outside the cluster's place.
func (t *Target) confine(plan cluster.Plan, org, name string) error {
	if len(validation.IsDNS1123Label(org))+len(validation.IsDNS1123Label(name)) > 0 {
		return cluster.Refuse(cluster.Invalid, "%q cannot name a folder: orgs and clusters are named by DNS labels.", org+"/"+name)
	}
	if index := t.indexPath(org); plan.Index != index {
		return cluster.Refuse(cluster.Conflict, "This cluster was planned for %q, but the target now writes to %q. Ask an administrator to restore the target's path.", plan.Index, index)
	}
	for _, file := range plan.Files {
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
