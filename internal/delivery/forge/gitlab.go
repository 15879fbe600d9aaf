package forge

import (
	"cmp"
	"context"

	gitlab "gitlab.com/gitlab-org/api/client-go/v3"
)

type gitLab struct {
	requests      gitlab.MergeRequestsServiceInterface
	project, base string
}

// unlimited turns off the SDK's own waiting, which would hold up the target's other deliveries.
type unlimited struct{}

func (unlimited) Wait(context.Context) error { return nil }

func newGitLab(options Options) (Host, error) {
	transport := &errorTransport{next: options.Transport}
	client, err := gitlab.NewClient(options.Token, gitlab.WithBaseURL(options.API), gitlab.WithUserAgent(userAgent),
		gitlab.WithHTTPClient(transport.client()), gitlab.WithoutRetries(), gitlab.WithCustomLimiter(unlimited{}))
	if err != nil {
		return nil, err
	}
	return &gitLab{client.MergeRequests, options.Repository, options.Base}, nil
}

func (h *gitLab) ListOpen(ctx context.Context) ([]PullRequest, error) {
	return h.list(ctx, gitlab.ListProjectMergeRequestsOptions{State: new("opened"), TargetBranch: &h.base})
}

func (h *gitLab) Find(ctx context.Context, branch string) (PullRequest, error) {
	return newest(h.list(ctx, gitlab.ListProjectMergeRequestsOptions{State: new("all"), SourceBranch: &branch}))
}

func (h *gitLab) list(ctx context.Context, query gitlab.ListProjectMergeRequestsOptions) ([]PullRequest, error) {
	return allPages(func(page int) (pulls []PullRequest, next int, err error) {
		query.ListOptions = gitlab.ListOptions{Page: int64(page), PerPage: pageSize}
		listed, reply, err := h.requests.ListProjectMergeRequests(h.project, &query, gitlab.WithContext(ctx))
		if err != nil {
			return nil, 0, err
		}
		for _, request := range listed {
			// A fork's branch of the same name is listed too.
			if request.SourceProjectID == request.TargetProjectID {
				pulls = append(pulls, fromGitLab(request))
			}
		}
		return pulls, int(reply.NextPage), nil
	})
}

func (h *gitLab) Get(ctx context.Context, number int64) (PullRequest, error) {
	return oneFromGitLab(h.requests.GetMergeRequest(h.project, number, nil, gitlab.WithContext(ctx)))
}

func (h *gitLab) Create(ctx context.Context, p NewPullRequest) (PullRequest, error) {
	return oneFromGitLab(h.requests.CreateMergeRequest(h.project, &gitlab.CreateMergeRequestOptions{
		Title: &p.Title, Description: &p.Body, SourceBranch: &p.Branch, TargetBranch: &h.base, RemoveSourceBranch: new(true),
	}, gitlab.WithContext(ctx)))
}

func (h *gitLab) Close(ctx context.Context, number int64) error {
	update := &gitlab.UpdateMergeRequestOptions{StateEvent: new("close")}
	_, _, err := h.requests.UpdateMergeRequest(h.project, number, update, gitlab.WithContext(ctx))
	return err
}

func oneFromGitLab(request *gitlab.MergeRequest, _ *gitlab.Response, err error) (PullRequest, error) {
	if err != nil {
		return PullRequest{}, err
	}
	return fromGitLab(&request.BasicMergeRequest), nil
}

// fromGitLab takes "locked", which lasts while a merge runs, for open.
func fromGitLab(r *gitlab.BasicMergeRequest) PullRequest {
	pull := PullRequest{
		Number: r.IID, URL: r.WebURL, State: stateOf(r.State == "closed", r.State == "merged"),
		Branch: r.SourceBranch, Base: r.TargetBranch, Head: r.SHA,
		// A fast-forward makes no merge commit.
		Commit: cmp.Or(r.MergeCommitSHA, r.SquashCommitSHA, r.SHA),
	}
	if r.MergedAt != nil {
		pull.MergedAt = *r.MergedAt
	}
	if r.MergeUser != nil {
		pull.MergedBy = r.MergeUser.Username
	}
	return pull
}
