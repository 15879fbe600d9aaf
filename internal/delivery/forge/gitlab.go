package forge

import (
	"cmp"
	"context"
	"fmt"
	"time"

	gitlab "gitlab.com/gitlab-org/api/client-go/v3"
)

type gitLab struct {
	requests      gitlab.MergeRequestsServiceInterface
	notes         gitlab.NotesServiceInterface
	project, base string
}

// unlimited turns off the SDK's own waiting, which would hold up the target's other deliveries.
type unlimited struct{}

func (unlimited) Wait(context.Context) error { return nil }

func newGitLab(options Options) (Host, error) {
	signedIn := tokenClient(options, "Private-Token", "")
	client, err := gitlab.NewClient("", gitlab.WithBaseURL(options.API), gitlab.WithUserAgent(userAgent),
		gitlab.WithHTTPClient(signedIn), gitlab.WithoutRetries(), gitlab.WithCustomLimiter(unlimited{}))
	if err != nil {
		return nil, err
	}
	return &gitLab{client.MergeRequests, client.Notes, options.Repository, options.Base}, nil
}

func (h *gitLab) ListOpen(ctx context.Context) ([]PullRequest, error) {
	return allPages(h.pages(ctx, gitlab.ListProjectMergeRequestsOptions{State: new("opened"), TargetBranch: &h.base}, pageSize))
}

func (h *gitLab) ListChanged(ctx context.Context, since time.Time) ([]PullRequest, error) {
	query := gitlab.ListProjectMergeRequestsOptions{State: new("all"), TargetBranch: &h.base, OrderBy: new("updated_at"), Sort: new("desc")}
	return changedSince(since, h.base, h.pages(ctx, query, changedPageSize))
}

func (h *gitLab) Find(ctx context.Context, branch string) (PullRequest, error) {
	return newest(allPages(h.pages(ctx, gitlab.ListProjectMergeRequestsOptions{State: new("all"), SourceBranch: &branch}, pageSize)))
}

func (h *gitLab) pages(ctx context.Context, query gitlab.ListProjectMergeRequestsOptions, size int64) pageReader {
	return func(page int) (pulls []PullRequest, next int, err error) {
		query.ListOptions = gitlab.ListOptions{Page: int64(page), PerPage: size}
		listed, reply, err := h.requests.ListProjectMergeRequests(h.project, &query, gitlab.WithContext(ctx))
		if err != nil {
			return nil, 0, err
		}
		for _, request := range listed {
			pulls = append(pulls, fromGitLab(request))
		}
		return pulls, int(reply.NextPage), nil
	}
}

func (h *gitLab) Get(ctx context.Context, number int64) (PullRequest, error) {
	return oneFromGitLab(h.requests.GetMergeRequest(h.project, number, nil, gitlab.WithContext(ctx)))
}

func (h *gitLab) Create(ctx context.Context, p NewPullRequest) (PullRequest, error) {
	pull, err := oneFromGitLab(h.requests.CreateMergeRequest(h.project, &gitlab.CreateMergeRequestOptions{
		Title: &p.Title, Description: &p.Body, SourceBranch: &p.Branch, TargetBranch: &h.base, RemoveSourceBranch: new(true),
	}, gitlab.WithContext(ctx)))
	if hasReason(err, "source", "does not exist") {
		return pull, ErrBranchUnknown
	}
	return pull, err
}

func (h *gitLab) Close(ctx context.Context, number int64) error {
	update := &gitlab.UpdateMergeRequestOptions{StateEvent: new("close")}
	_, _, err := h.requests.UpdateMergeRequest(h.project, number, update, gitlab.WithContext(ctx))
	return err
}

func (h *gitLab) Comment(ctx context.Context, number int64, text string) error {
	note := &gitlab.CreateMergeRequestNoteOptions{Body: &text}
	_, _, err := h.notes.CreateMergeRequestNote(h.project, number, note, gitlab.WithContext(ctx))
	return err
}

// EnableAutoMerge sends the option under both of its names, since a GitLab that knows neither would merge at once.
func (h *gitLab) EnableAutoMerge(ctx context.Context, pull PullRequest, method MergeMethod) error {
	options := &gitlab.AcceptMergeRequestOptions{AutoMerge: new(true), SHA: &pull.Head, Squash: new(method == Squash)}
	options.MergeWhenPipelineSucceeds = new(true) //nolint:staticcheck // Older versions know only this name.
	_, _, err := h.requests.AcceptMergeRequest(h.project, pull.Number, options, gitlab.WithContext(ctx))
	return err
}

func (h *gitLab) CancelAutoMerge(ctx context.Context, pull PullRequest) error {
	if !pull.AutoMergeOn {
		return nil
	}
	//nolint:staticcheck // Its successor is only in GitLab 19.5 and later.
	_, _, err := h.requests.CancelMergeWhenPipelineSucceeds(h.project, pull.Number, gitlab.WithContext(ctx))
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
		Branch: r.SourceBranch, Base: r.TargetBranch, Head: r.SHA, HeadRef: fmt.Sprintf("refs/merge-requests/%d/head", r.IID),
		// A fast-forward makes no merge commit.
		Commit:      cmp.Or(r.MergeCommitSHA, r.SquashCommitSHA, r.SHA),
		AutoMergeOn: r.MergeWhenPipelineSucceeds, fromFork: r.SourceProjectID != r.TargetProjectID,
	}
	if r.UpdatedAt != nil {
		pull.ChangedAt = *r.UpdatedAt
	}
	if r.MergedAt != nil {
		pull.MergedAt = *r.MergedAt
	}
	if r.MergeUser != nil {
		pull.MergedBy = r.MergeUser.Username
	}
	return pull
}
