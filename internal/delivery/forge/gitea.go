package forge

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	"code.gitea.io/sdk/gitea"
)

// giteaHost serves Forgejo too.
type giteaHost struct {
	http              *http.Client
	root, token       string
	owner, name, base string
}

func newGitea(options Options) Host {
	owner, name, _ := strings.Cut(options.Repository, "/")
	transport := &errorTransport{next: options.Transport}
	root := strings.TrimSuffix(options.API, "/api/v1")
	return &giteaHost{http: transport.client(), root: root, token: options.Token, owner: owner, name: name, base: options.Base}
}

// client is made for each call, because the SDK keeps the context in it. Forgejo's versions are not Gitea's, so none is checked.
func (h *giteaHost) client(ctx context.Context) (*gitea.Client, error) {
	return gitea.NewClient(h.root, gitea.SetHTTPClient(h.http), gitea.SetToken(h.token), gitea.SetUserAgent(userAgent),
		gitea.SetGiteaVersion(""), gitea.SetContext(ctx))
}

func (h *giteaHost) ListOpen(ctx context.Context) ([]PullRequest, error) {
	client, err := h.client(ctx)
	if err != nil {
		return nil, err
	}
	return allPages(func(page int) (pulls []PullRequest, next int, err error) {
		query := gitea.ListPullRequestsOptions{State: gitea.StateOpen, ListOptions: gitea.ListOptions{Page: page, PageSize: pageSize}}
		listed, reply, err := client.ListRepoPullRequests(h.owner, h.name, query)
		if err != nil {
			return nil, 0, err
		}
		for _, p := range listed {
			if pull := fromGitea(p); pull.Base == h.base && p.Head.RepoID == p.Base.RepoID {
				pulls = append(pulls, pull)
			}
		}
		return pulls, reply.NextPage, nil
	})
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
	client, err := h.client(ctx)
	if err != nil {
		return err
	}
	query := gitea.ListPullRequestsOptions{State: gitea.StateOpen, ListOptions: gitea.ListOptions{Page: 1, PageSize: 1}}
	_, _, err = client.ListRepoPullRequests(h.owner, h.name, query)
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
	if p.Head != nil && p.Base != nil {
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
