package forge

import (
	"context"
	"net/http"
	"strings"

	"github.com/google/go-github/v88/github"
)

const userAgent = "Slipway"

type gitHub struct {
	pulls             *github.PullRequestsService
	owner, name, base string
}

func gitHubClient(api string, transport http.RoundTripper, more ...github.ClientOptionsFunc) (*github.Client, error) {
	return github.NewClient(append(more, github.WithURLs(new(api+"/"), nil), github.WithTransport(transport),
		github.WithTimeout(callTimeout), github.WithUserAgent(userAgent), github.WithDisableRateLimitCheck())...)
}

func newGitHub(options Options) (Host, error) {
	var transport http.RoundTripper = &errorTransport{next: options.Transport}
	var auth []github.ClientOptionsFunc
	if options.App != nil {
		transport = options.App
	} else {
		auth = append(auth, github.WithAuthToken(options.Token))
	}
	client, err := gitHubClient(options.API, transport, auth...)
	if err != nil {
		return nil, err
	}
	owner, name, _ := strings.Cut(options.Repository, "/")
	return &gitHub{client.PullRequests, owner, name, options.Base}, nil
}

func (h *gitHub) ListOpen(ctx context.Context) ([]PullRequest, error) {
	return h.list(ctx, github.PullRequestListOptions{State: "open", Base: h.base})
}

func (h *gitHub) Find(ctx context.Context, branch string) (PullRequest, error) {
	return newest(h.list(ctx, github.PullRequestListOptions{State: "all", Head: h.owner + ":" + branch}))
}

func (h *gitHub) list(ctx context.Context, query github.PullRequestListOptions) ([]PullRequest, error) {
	return allPages(func(page int) (pulls []PullRequest, next int, err error) {
		query.ListOptions = github.ListOptions{Page: page, PerPage: pageSize}
		listed, reply, err := h.pulls.List(ctx, h.owner, h.name, &query)
		if err != nil {
			return nil, 0, err
		}
		for _, pull := range listed {
			if pull.GetHead().GetRepo().GetID() == pull.GetBase().GetRepo().GetID() {
				pulls = append(pulls, fromGitHub(pull))
			}
		}
		return pulls, reply.NextPage, nil
	})
}

func (h *gitHub) Get(ctx context.Context, number int64) (PullRequest, error) {
	pull, _, err := h.pulls.Get(ctx, h.owner, h.name, int(number))
	return fromGitHub(pull), err
}

func (h *gitHub) Create(ctx context.Context, p NewPullRequest) (PullRequest, error) {
	wanted := &github.NewPullRequest{Title: &p.Title, Body: &p.Body, Head: &p.Branch, Base: &h.base}
	pull, _, err := h.pulls.Create(ctx, h.owner, h.name, wanted)
	return fromGitHub(pull), err
}

func (h *gitHub) Close(ctx context.Context, number int64) error {
	_, _, err := h.pulls.Edit(ctx, h.owner, h.name, int(number), &github.PullRequest{State: new("closed")})
	return err
}

// fromGitHub tells a merge by merged_at, because GitHub's lists leave out the field merged.
func fromGitHub(p *github.PullRequest) PullRequest {
	return PullRequest{
		Number: int64(p.GetNumber()), URL: p.GetHTMLURL(), State: stateOf(p.GetState() == "closed", !p.GetMergedAt().IsZero()),
		Branch: p.GetHead().GetRef(), Base: p.GetBase().GetRef(), Head: p.GetHead().GetSHA(),
		Commit: p.GetMergeCommitSHA(), MergedAt: p.GetMergedAt().Time, MergedBy: p.GetMergedBy().GetLogin(),
	}
}
