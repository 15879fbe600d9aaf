package folder

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery"
	"slipway.dev/slipway/internal/delivery/git/kustomize"
	"slipway.dev/slipway/internal/delivery/git/repo"
)

// Query names a folder that an engine builds, and the part of it that is one cluster's.
type Query struct {
	Folder string
	// Own are the paths of the folder's resources that are the cluster's. The first must be built, unless it Deletes.
	Own     []string
	Deletes bool
	// Namespace is the one that the cluster's own files count on getting from a kustomization above them.
	Namespace string
}

// comparison is one change to a folder. before is nil if the cluster's own entries did not build before it.
type comparison struct {
	before, after *version
	selected      selection
}

// Compare builds a folder before and after a change. before is nil if nothing built the folder until now.
//
// It returns a delivery.AlteredError unless the difference is that of the cluster's own entries, apart from added labels and annotations.
// A folder that does not build gives another refusal.
func (b *Builder) Compare(before, after *repo.Tree, query Query) (cluster.GitBuild, error) {
	var c comparison
	var err error
	c.after, err = readVersion(after, cmp.Or(before, after), query)
	if err != nil {
		return cluster.GitBuild{}, err
	}
	levels := c.after.levels
	if err := c.after.checkListed(); err != nil {
		return cluster.GitBuild{}, err
	}
	if before != nil {
		c.before, err = readVersion(before, before, query)
		// The change may be what mends the folder.
		if err != nil && cluster.CodeOf(err) == "" {
			return cluster.GitBuild{}, err
		}
	}
	neighbours, err := b.neighbours(c.after.files, levels, query)
	if err != nil {
		return cluster.GitBuild{}, err
	}
	skipped, err := checkBuildable(levels, neighbours)
	if err != nil {
		return cluster.GitBuild{}, err
	}
	if before == nil && len(neighbours) > 0 {
		return cluster.GitBuild{}, refuse("%s holds %s, which would be applied with the cluster. Move it away in Git, or choose another name.",
			query.Folder, neighbours[0].resource)
	}
	own := refsOf(c.after.own)
	if err := checkUnique(levels, neighbours, own, false); err != nil {
		return cluster.GitBuild{}, err
	}

	c.selected = selectNeighbours(levels, neighbours, query, c.ownRefs())
	build, err := c.judge(func(all []level) []level { return all })
	if err != nil {
		return build, c.blame(err)
	}
	if namespaceOf(levels) != "" {
		err = checkUnique(levels, neighbours, own, true)
	}
	build.Skipped = skipped
	return build, err
}

// readVersion reads a tree's kustomizations, and builds the cluster's own entries. Its messages name the lines of inGit.
func readVersion(tree, inGit *repo.Tree, query Query) (*version, error) {
	v := &version{files: newCheckout(tree), query: query}
	var err error
	v.levels, err = v.files.levels(query.Folder)
	if err != nil {
		return nil, err
	}
	for i := range v.levels {
		l := &v.levels[i]
		l.text, _, err = inGit.Read(l.file)
		if err != nil {
			return nil, err
		}
		if err := l.checkSupported(); err != nil {
			return nil, delivery.AlteredError{Refusal: err}
		}
	}
	if err := v.buildOwn(); err != nil {
		return nil, err
	}
	return v, nil
}

// checkListed refuses a change that the engine would never see.
func (v *version) checkListed() error {
	first, entry := v.levels[0], v.query.Own[0]
	if v.query.Deletes || slices.Contains(first.paths, entry) {
		return nil
	}
	if first.generated {
		return refuse("Flux would not build %s, since a %s file hides its kustomization. Mend that in Git, then try again.", entry, ignoreFile)
	}
	return refuse("%s does not list %s. List it in Git, then try again.", first.file, entry)
}

func (c comparison) ownRefs() []cluster.Ref {
	refs := refsOf(c.after.own)
	if c.before != nil {
		refs = append(refs, refsOf(c.before.own)...)
	}
	return refs
}

// judge builds both versions with the levels that pick returns, and compares them.
func (c comparison) judge(pick func([]level) []level) (cluster.GitBuild, error) {
	after, err := c.after.buildWithOthers(pick(c.after.levels), c.selected)
	if err != nil {
		return cluster.GitBuild{}, err
	}
	var build cluster.GitBuild
	if !c.after.query.Deletes {
		build, err = additions(c.after.own, after)
		if err != nil {
			return build, err
		}
	}
	if c.before == nil {
		return build, nil
	}
	before, err := c.before.buildWithOthers(pick(c.before.levels), c.selected)
	if cluster.CodeOf(err) != "" {
		return build, nil // The change mends the folder.
	}
	if err != nil {
		return build, err
	}
	own := c.ownRefs()
	if c.after.query.Deletes {
		renamed := renamedFrom(c.before.own, before)
		// A renamed Namespace may be anyone's, so the deletion does not begin, even if only a later commit would remove that.
		if at := slices.IndexFunc(renamed, cluster.Ref.IsNamespace); at >= 0 {
			return build, altered("make this change delete %s from the hub", renamed[at])
		}
		// A cluster that runs under names which a kustomization has given it can still be deleted.
		own = append(own, renamed...)
		build.NotPruned = notPruned(before, after)
	}
	return build, checkOthersUnchanged(before, after, own)
}

// blame adds to what judge found the field that causes it. It tries the fields one at a time.
func (c comparison) blame(found error) error {
	_, isAlteration := errors.AsType[alteration](found)
	if !isAlteration && cluster.CodeOf(found) == "" {
		return found
	}
	culprit := c.after.levels[0].file
	if !c.failsWithOnly("", "") {
		culprit = c.culprit()
	}
	if !isAlteration {
		if _, unsupported := errors.AsType[kustomize.UnsupportedError](found); unsupported {
			return refuse("Slipway cannot tell what %s makes of the cluster. %v", culprit, found)
		}
		return refuse("With this change the folder would not build, because of %s. %v", culprit, found)
	}
	return delivery.AlteredError{Refusal: refuse(
		"%s would %v, which is not what the review shows. Limit it to the objects that it is meant for, then try again. "+
			"Mind that the engine deletes any object that it has applied and that this gives another name or namespace.", culprit, found)}
}

func (c comparison) failsWithOnly(file, field string) bool {
	_, err := c.judge(func(all []level) []level { return withOnly(all, file, field) })
	return err != nil
}

// culprit names the first field that is enough to cause the fault or, if it takes several, the first of all.
func (c comparison) culprit() string {
	var first string
	for _, l := range c.after.levels {
		for _, field := range l.fields() {
			place := fmt.Sprintf("`%s:` at %s", field, l.locate(cluster.Path("").Key(field)))
			if c.failsWithOnly(l.file, field) {
				return place
			}
			first = cmp.Or(first, place)
		}
	}
	return first
}
