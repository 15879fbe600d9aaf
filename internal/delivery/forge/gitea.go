package forge

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"code.gitea.io/sdk/gitea"
)

// giteaHost serves Forgejo too.
type giteaHost struct {
	http              *http.Client
	root              string
	owner, name, base string
}

func newGitea(options Options) Host {
	owner, name, _ := strings.Cut(options.Repository, "/")
	root := strings.TrimSuffix(options.API, "/api/v1")
	return &giteaHost{http: tokenClient(options, "Authorization", "token "), root: root, owner: owner, name: name, base: options.Base}
}

// client is made for each call, because the SDK keeps the context in it. Forgejo's versions are not Gitea's, so none is checked.
func (h *giteaHost) client(ctx context.Context) (*gitea.Client, error) {
	return gitea.NewClient(h.root, gitea.SetHTTPClient(h.http), gitea.SetUserAgent(userAgent),
		gitea.SetGiteaVersion(""), gitea.SetContext(ctx))
}

func (h *giteaHost) ListOpen(ctx context.Context) ([]PullRequest, error) {
	query := gitea.ListPullRequestsOptions{State: gitea.StateOpen}
	pulls, err := allPages(h.pages(ctx, query, pageSize))
	return slices.DeleteFunc(pulls, func(pull PullRequest) bool { return pull.Base != h.base }), err
}

func (h *giteaHost) ListChanged(ctx context.Context, since time.Time) ([]PullRequest, error) {
	query := gitea.ListPullRequestsOptions{State: gitea.StateAll, Sort: "recentupdate"}
	return changedSince(since, h.base, h.pages(ctx, query, changedPageSize))
}

func (h *giteaHost) pages(ctx context.Context, query gitea.ListPullRequestsOptions, size int) pageReader {
	return func(page int) (pulls []PullRequest, next int, err error) {
		client, err := h.client(ctx)
		if err != nil {
			return nil, 0, err
		}
		query.ListOptions = gitea.ListOptions{Page: page, PageSize: size}
		listed, reply, err := client.ListRepoPullRequests(h.owner, h.name, query)
		if err != nil {
			return nil, 0, err
		}
		for _, pull := range listed {
			pulls = append(pulls, fromGitea(pull))
		}
		return pulls, reply.NextPage, nil
	}
}

// Find asks by base and head, since the list cannot be filtered by branch.
func (h *giteaHost) Find(ctx context.Context, branch string) (PullRequest, error) {
	pull, err := h.one(ctx, func(c *gitea.Client) (*gitea.PullRequest, *gitea.Response, error) {
		return c.GetPullRequestByBaseHead(h.owner, h.name, h.base, branch)
	})
	if HasStatus(err, http.StatusNotFound) {
		// A repository that the token cannot see answers the same.
		return PullRequest{}, cmp.Or(h.checkVisible(ctx), ErrNoPullRequest)
	}
	return pull, err
}

func (h *giteaHost) checkVisible(ctx context.Context) error {
	_, _, err := h.pages(ctx, gitea.ListPullRequestsOptions{State: gitea.StateOpen}, 1)(1)
	return err
}

func (h *giteaHost) Get(ctx context.Context, number int64) (PullRequest, error) {
	return h.one(ctx, func(c *gitea.Client) (*gitea.PullRequest, *gitea.Response, error) {
		return c.GetPullRequest(h.owner, h.name, number)
	})
}

func (h *giteaHost) Create(ctx context.Context, p NewPullRequest) (PullRequest, error) {
	return h.one(ctx, func(c *gitea.Client) (*gitea.PullRequest, *gitea.Response, error) {
		return c.CreatePullRequest(h.owner, h.name, gitea.CreatePullRequestOption{Title: p.Title, Body: p.Body, Head: p.Branch, Base: h.base})
	})
}

func (h *giteaHost) Close(ctx context.Context, number int64) error {
	_, err := h.one(ctx, func(c *gitea.Client) (*gitea.PullRequest, *gitea.Response, error) {
		return c.EditPullRequest(h.owner, h.name, number, gitea.EditPullRequestOption{State: new(gitea.StateClosed)})
	})
	return err
}

func (h *giteaHost) Comment(ctx context.Context, number int64, text string) error {
	client, err := h.client(ctx)
	if err != nil {
		return err
	}
	_, _, err = client.CreateIssueComment(h.owner, h.name, number, gitea.CreateIssueCommentOption{Body: text})
	return err
}

func (h *giteaHost) EnableAutoMerge(ctx context.Context, pull PullRequest, method MergeMethod) error {
	client, err := h.client(ctx)
	if err != nil {
		return err
	}
	_, _, err = client.MergePullRequest(h.owner, h.name, pull.Number,
		gitea.MergePullRequestOption{Style: gitea.MergeStyle(method), HeadCommitId: pull.Head, MergeWhenChecksSucceed: true})
	if hasReason(err, "already scheduled") {
		return nil
	}
	return err
}

func (h *giteaHost) CancelAutoMerge(ctx context.Context, pull PullRequest) error {
	client, err := h.client(ctx)
	if err != nil {
		return err
	}
	_, err = client.CancelScheduledAutoMerge(h.owner, h.name, pull.Number)
	if HasStatus(err, http.StatusNotFound) {
		return nil
	}
	return err
}

func (h *giteaHost) one(ctx context.Context, call func(*gitea.Client) (*gitea.PullRequest, *gitea.Response, error)) (PullRequest, error) {
	client, err := h.client(ctx)
	if err != nil {
		return PullRequest{}, err
	}
	pull, _, err := call(client)
	if err != nil {
		return PullRequest{}, err
	}
	return fromGitea(pull), nil
}

// fromGitea takes the branch from the label, which outlives the branch.
func fromGitea(p *gitea.PullRequest) PullRequest {
	pull := PullRequest{Number: p.Index, URL: p.HTMLURL, State: stateOf(p.State == gitea.StateClosed, p.HasMerged)}
	pull.HeadRef = fmt.Sprintf("refs/pull/%d/head", p.Index)
	if p.Updated != nil {
		pull.ChangedAt = *p.Updated
	}
	if p.Head != nil && p.Base != nil {
		pull.fromFork = p.Head.RepoID != p.Base.RepoID
		pull.Branch, pull.Head, pull.Base = p.Head.Name, p.Head.Sha, p.Base.Name
	}
	if p.MergedCommitID != nil && p.Merged != nil {
		pull.Commit, pull.MergedAt = *p.MergedCommitID, *p.Merged
	}
	if p.MergedBy != nil {
		pull.MergedBy = p.MergedBy.UserName
	}
	return pull
}
