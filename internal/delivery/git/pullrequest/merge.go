package pullrequest

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/aymanbagabas/go-udiff"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery/forge"
	"slipway.dev/slipway/internal/delivery/git"
	"slipway.dev/slipway/internal/delivery/git/repo"
	"slipway.dev/slipway/internal/plan"
)

const (
	// replicationTime is how long a host's API may know of a merge before its Git server shows it.
	replicationTime = 10 * time.Minute
	// maxCommits is the most that a pull request is expected to have.
	maxCommits    = 250
	maxDifference = 64 << 10
)

// refetch returns the job's commit if the branch has it. The batch's fetch may be older than the pull request's end.
func (a *lockedAttempt) refetch(ctx context.Context) (plumbing.Hash, error) {
	if err := a.base.Fetch(ctx); err != nil {
		return plumbing.ZeroHash, err
	}
	return a.base.FindCommit(a.job)
}

// closed looks for the job's commit on the base branch, since a host shows as closed what was merged with Git alone.
func (a *lockedAttempt) closed(ctx context.Context, pull forge.PullRequest) error {
	switch arrived, err := a.refetch(ctx); {
	case err != nil:
		return err
	case !arrived.IsZero():
		if last := plumbing.NewHash(pull.Head); !last.IsZero() && a.base.Contains(last) {
			arrived = last
		}
		summary := fmt.Sprintf("Its %s is closed, but its commit has reached %s", a.PullRequest, a.base.Name)
		return a.deliverAt(a.base.Tip.At(arrived), summary)
	case a.job.Stopping:
		a.addEvent(cluster.ClosePull, "Its %s is closed, and nothing was merged.", a.PullRequest)
	default:
		a.addEvent(cluster.ClosePull, "Its %s was closed on the Git host, and nothing was merged.", a.PullRequest)
	}
	return nil
}

// merged delivers the job at the commit that the merge made. It never fails the job:
// a failed request lapses, which would free the name and address ranges of a cluster that may be running.
func (a *lockedAttempt) merged(ctx context.Context, pull forge.PullRequest) error {
	after, err := a.findMerge(ctx, pull)
	if err != nil {
		return err
	}
	summary := fmt.Sprintf("%s merged %s", cmp.Or(repo.OneLine(pull.MergedBy), "Someone"), a.PullRequest)
	if !after.IsZero() {
		return a.deliverAt(a.base.Tip.At(after), summary)
	}
	if time.Since(pull.MergedAt) < replicationTime {
		return fmt.Errorf("%s is merged, but %s does not show that yet", a.PullRequest, a.base.Name)
	}
	missing, err := a.isMissingFromBase()
	switch {
	case err != nil:
		return err
	case !missing:
		a.PullRequest.Difference = fmt.Sprintf("No commit on %s makes exactly the approved change, and the Git host names none. "+
			"The cluster's page shows the files that differ from the plan.\n", a.base.Name)
		a.addEvent(cluster.MergeEdited, "%s, but no commit on %s makes exactly the approved change.", summary, a.base.Name)
		a.delivered = new(a.base.Receipt(a.base.Tip.Hash))
	case a.job.Stopping:
		a.ShownAsMerged = true
		a.addEvent(cluster.ClosePull, "Its %s was merged, but %s does not have its change.", a.PullRequest, a.base.Name)
	default:
		a.Trouble = fmt.Sprintf("It was merged, but %s does not have its change. If that stays so, withdraw the request.", a.base.Name)
	}
	return nil
}

// deliverAt marks the job as delivered by a merge, and records how what was merged differs from what was approved.
func (a *lockedAttempt) deliverAt(after repo.Revision, summary string) error {
	before, err := a.beforeMerge(after)
	if err != nil {
		return err
	}
	a.PullRequest.Difference, err = a.difference(before, after)
	if err != nil {
		return err
	}
	if a.PullRequest.Difference == "" {
		a.addEvent(cluster.Merge, "%s, exactly as approved.", summary)
	} else {
		a.addEvent(cluster.MergeEdited, "%s, with changes that were not approved.", summary)
	}
	a.delivered = new(a.base.Receipt(after.Hash))
	return nil
}

// beforeMerge returns the branch as it was without the pull request. After a merge commit or a squash that is the
// first parent. A rebase or fast-forward puts the pull request's own commits in the line, down to the job's.
func (a *lockedAttempt) beforeMerge(after repo.Revision) (repo.Revision, error) {
	var line []*object.Commit
	for hash := after.Hash; len(line) < maxCommits; {
		commit, err := after.At(hash).Commit()
		if err != nil {
			return repo.Revision{}, err
		}
		if commit.NumParents() == 0 {
			break
		}
		if strings.Contains(commit.Message, git.CommitTrailers(a.job)) {
			// The last merge among those commits brought in a later tip.
			if i := slices.IndexFunc(line, func(c *object.Commit) bool { return c.NumParents() > 1 }); i >= 0 {
				return after.At(line[i].ParentHashes[1]), nil
			}
			return after.At(commit.ParentHashes[0]), nil
		}
		line, hash = append(line, commit), commit.ParentHashes[0]
	}
	if len(line) == 0 {
		return after.At(plumbing.ZeroHash), nil
	}
	return after.At(line[0].ParentHashes[0]), nil
}

// difference is a diff from what the job makes of the branch to what the merge made of it.
// Files that the job does not write are only named, since they may be another org's.
// It is stored, so lines that may hold a secret are hidden.
func (a *lockedAttempt) difference(before, after repo.Revision) (string, error) {
	var text strings.Builder
	change, err := a.base.Apply(before, a.job)
	if cluster.CodeOf(err) != "" {
		fmt.Fprintf(&text, "The approved change no longer fitted %s, so this is all that was merged. %v\n", a.base.Name, err)
		change, err = repo.NewChange(before)
	}
	if err != nil {
		return "", err
	}
	approved, err := change.Commit(repo.Committer, "")
	if err != nil {
		return "", err
	}
	files, err := repo.ChangedFiles(approved, after)
	if err != nil {
		return "", err
	}
	for _, file := range slices.Sorted(maps.Keys(files)) {
		written := change.Touches(file)
		planned := cluster.FileAt(a.job.Plan.Files, file)
		if text.Len() > maxDifference {
			break
		} else if !written && planned.Path == "" {
			fmt.Fprintf(&text, "Also changed: %s\n", file)
			continue
		}
		old, oldErr := textAt(approved, file)
		merged, mergedErr := textAt(after, file)
		template, templateErr := a.job.Template()
		if err := cmp.Or(oldErr, mergedErr, templateErr); err != nil {
			return "", err
		}
		// In a file that clusters share, the lines around a change are someone else's.
		around := 0
		if planned.Path != "" && planned.Content == old {
			around = udiff.DefaultContextLines
		}
		old, merged = plan.Redact(template, old, merged), plan.Redact(template, merged, old)
		diff, err := udiff.ToUnified("approved/"+file, "merged/"+file, old, udiff.Lines(old, merged), around)
		if err != nil {
			return "", err
		}
		text.WriteString(cmp.Or(diff, "Also changed: "+file+"\n"))
	}
	shown := text.String()
	if len(shown) > maxDifference {
		shown = shown[:maxDifference] + "\nThe rest is on the Git host.\n"
	}
	return strings.ToValidUTF8(shown, "\uFFFD"), nil
}

// textAt returns a file's content, which is empty unless it is an ordinary file.
func textAt(at repo.Revision, file string) (string, error) {
	tree, err := at.Tree()
	if err != nil {
		return "", err
	}
	content, _, err := tree.Read(file)
	if cluster.CodeOf(err) != "" {
		return "", nil
	}
	return content, err
}
