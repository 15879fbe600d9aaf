package doctor

import (
	"context"
	"time"

	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/delivery"
)

const branchRemedy = "Create it, or set git.branch to the one that the hub follows."

// fetchTime is how long the doctor waits for a first fetch. A delivery waits for five minutes.
const fetchTime = 20 * time.Second

// repository is a Git target.
type repository interface {
	delivery.Prober
	ProbeWrite(ctx context.Context) (branchExists bool, err error)
	ProbeFetch(ctx context.Context) error
}

func (e checker) git(ctx context.Context, target config.Target) Report {
	part, branch := "target "+target.Name, target.Git.Branch
	built, err := e.GitTarget(*target.Git)
	if err != nil {
		return Report{{Failure, part, err.Error(), "Correct the target's git keys; see docs/git.md."}}
	}
	remote := built.(repository)
	if err := remote.Probe(ctx); err != nil {
		return Report{{Failure, part, err.Error(),
			"Check git.url, that the credential may read the repository and any pull requests, and git.caFile or git.knownHosts."}}
	}
	switch branchExists, err := remote.ProbeWrite(ctx); {
	case err != nil:
		return Report{{Failure, part, "The repository can be read, but not written: " + err.Error(),
			"Give Slipway's credential or user the right to push."}}
	case !branchExists && target.Git.PullRequests != nil:
		return Report{{Failure, part, "The repository has no branch " + branch + " for pull requests to lead into.", branchRemedy}}
	case !branchExists:
		return Report{{Warning, part, "The repository has no branch " + branch + ".", branchRemedy}}
	}
	if report := checkFetch(ctx, part, remote); report != nil {
		return report
	}
	if target.Git.PullRequests != nil {
		return Report{{Verdict: OK, Part: part,
			Text: "Branch " + branch + " and its pull requests can be read, and the repository takes pushes. " +
				"Only opening a pull request shows the right to do so."}}
	}
	return Report{{Verdict: OK, Part: part, Text: "Branch " + branch + " can be read, and the repository takes pushes. " +
		"Only a push shows whether the branch is protected."}}
}

// checkFetch returns nil if the branch can be fetched in time. A repository that is only large or far away is not broken.
func checkFetch(ctx context.Context, part string, remote repository) Report {
	ctx, cancel := context.WithTimeout(ctx, fetchTime)
	defer cancel()
	switch err := remote.ProbeFetch(ctx); {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return Report{{Warning, part, "The repository answers and takes pushes, but its first fetch did not end in " + fetchTime.String() + ".",
			"Nothing, if it ends within five minutes. After each start, requests to this target wait for it."}}
	default:
		return Report{{Failure, part, err.Error(), "Check that git can clone the repository, and that the temporary folder has room for it."}}
	}
}
