package git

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
func (l *look) refetch(ctx context.Context) (plumbing.Hash, error) {
	if err := l.fetch(ctx); err != nil {
		return plumbing.ZeroHash, err
	}
	return l.history.find(l.head, l.job)
}

// closed asks the branch too, since a host shows as closed what a person or a bot has merged with Git alone.
func (l *look) closed(ctx context.Context, pull forge.PullRequest) error {
	switch arrived, err := l.refetch(ctx); {
	case err != nil:
		return err
	case !arrived.IsZero():
		if last := plumbing.NewHash(pull.Head); !last.IsZero() && l.history.seen[last] {
			arrived = last
		}
		return l.deliverAt(l.head.at(arrived), fmt.Sprintf("Its %s is closed, but its commit has reached %s", l.PullRequest, l.branch))
	case l.job.Stopping:
		l.note(cluster.ClosePull, "Its %s is closed, and nothing was merged.", l.PullRequest)
	default:
		l.note(cluster.ClosePull, "Its %s was closed on the Git host, and nothing was merged.", l.PullRequest)
	}
	return nil
}

func (l *look) merged(ctx context.Context, pull forge.PullRequest) error {
	if _, err := l.refetch(ctx); err != nil {
		return err
	}
	after := l.head.at(plumbing.NewHash(pull.Commit))
	if after.tip.IsZero() || !l.history.seen[after.tip] {
		if time.Since(pull.MergedAt) < replicationTime {
			return fmt.Errorf("%s is merged, but %s does not show that yet", l.PullRequest, l.branch)
		}
		return cluster.Refuse(cluster.Conflict, "Its %s was merged, but the commit is not on %s. Withdraw the request, and make it again.", l.PullRequest, l.branch)
	}
	return l.deliverAt(after, fmt.Sprintf("%s merged %s", cmp.Or(oneLine(pull.MergedBy), "Someone"), l.PullRequest))
}

// deliverAt compares what a merge brought to the branch with what was approved.
func (l *look) deliverAt(after head, news string) error {
	before, err := l.beforeMerge(after)
	if err != nil {
		return err
	}
	l.PullRequest.Difference, err = l.difference(before, after)
	if err != nil {
		return err
	}
	if l.PullRequest.Difference == "" {
		l.note(cluster.Merge, "%s, exactly as approved.", news)
	} else {
		l.note(cluster.MergeEdited, "%s, with changes that were not approved.", news)
	}
	l.delivered = new(l.receipt(after.tip))
	return nil
}

// beforeMerge returns the branch as it was without the pull request. After a merge commit or a squash that is the
// first parent. A rebase or fast-forward puts the pull request's own commits in the line, down to the job's.
func (l *look) beforeMerge(after head) (head, error) {
	var line []*object.Commit
	for hash := after.tip; len(line) < maxCommits; {
		commit, err := after.at(hash).commit()
		if err != nil {
			return head{}, err
		}
		if commit.NumParents() == 0 {
			break
		}
		if strings.Contains(commit.Message, mark(l.job)) {
			// The last merge among those commits brought in a later tip.
			if i := slices.IndexFunc(line, func(c *object.Commit) bool { return c.NumParents() > 1 }); i >= 0 {
				return after.at(line[i].ParentHashes[1]), nil
			}
			return after.at(commit.ParentHashes[0]), nil
		}
		line, hash = append(line, commit), commit.ParentHashes[0]
	}
	if len(line) == 0 {
		return head{objects: after.objects}, nil
	}
	return after.at(line[0].ParentHashes[0]), nil
}

// difference is a diff from what the job makes of the branch to what the merge made of it.
// Files that the job does not write are only named, since they may be another org's.
// It is stored, so lines that may hold a secret are hidden.
func (l *look) difference(before, after head) (string, error) {
	var text strings.Builder
	d, err := l.change(before, l.job)
	if cluster.CodeOf(err) != "" {
		fmt.Fprintf(&text, "The approved change no longer fitted %s, so this is all that was merged. %v\n", l.branch, err)
		d, err = newDraft(before)
	}
	if err != nil {
		return "", err
	}
	approved, err := d.commit(slipway, "")
	if err != nil {
		return "", err
	}
	files, err := changedFiles(approved, after)
	if err != nil {
		return "", err
	}
	for _, file := range slices.Sorted(maps.Keys(files)) {
		_, written := d.edits[file]
		planned := fileAt(l.job.Plan.Files, file)
		if text.Len() > maxDifference {
			break
		} else if !written && planned == nil {
			fmt.Fprintf(&text, "Also changed: %s\n", file)
			continue
		}
		old, oldErr := textAt(approved, file)
		merged, mergedErr := textAt(after, file)
		template, templateErr := l.job.Template()
		if err := cmp.Or(oldErr, mergedErr, templateErr); err != nil {
			return "", err
		}
		// In a file that clusters share, the lines around a change are someone else's.
		around := 0
		if planned != nil && planned.Content == old {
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
func textAt(at head, file string) (string, error) {
	d, err := newDraft(at)
	if err != nil {
		return "", err
	}
	content, _, err := d.read(file)
	if cluster.CodeOf(err) != "" {
		return "", nil
	}
	return content, err
}
