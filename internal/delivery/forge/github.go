package forge

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/google/go-github/v88/github"
)

const userAgent = "Slipway"

type gitHub struct {
	pulls  *github.PullRequestsService
	issues *github.IssuesService
	// Only the GraphQL API, at graphURL, can turn on auto-merge.
	http              *http.Client
	graphURL          string
	owner, name, base string
}

func gitHubClient(api string, transport http.RoundTripper) (*github.Client, error) {
	return github.NewClient(github.WithURLs(new(api+"/"), nil), github.WithTransport(transport),
		github.WithTimeout(callTimeout), github.WithUserAgent(userAgent), github.WithDisableRateLimitCheck())
}

func newGitHub(options Options) (Host, error) {
	signedIn := tokenClient(options, "Authorization", "Bearer ")
	if options.App != nil {
		signedIn.Transport = options.App
	}
	client, err := gitHubClient(options.API, signedIn.Transport)
	if err != nil {
		return nil, err
	}
	owner, name, _ := strings.Cut(options.Repository, "/")
	return &gitHub{
		pulls: client.PullRequests, issues: client.Issues, http: signedIn, graphURL: strings.TrimSuffix(options.API, "/v3") + "/graphql",
		owner: owner, name: name, base: options.Base,
	}, nil
}

func (h *gitHub) ListOpen(ctx context.Context) ([]PullRequest, error) {
	return allPages(h.pages(ctx, github.PullRequestListOptions{State: "open", Base: h.base}, pageSize))
}

func (h *gitHub) ListChanged(ctx context.Context, since time.Time) ([]PullRequest, error) {
	query := github.PullRequestListOptions{State: "all", Base: h.base, Sort: "updated", Direction: "desc"}
	return changedSince(since, h.base, h.pages(ctx, query, changedPageSize))
}

func (h *gitHub) Find(ctx context.Context, branch string) (PullRequest, error) {
	return newest(allPages(h.pages(ctx, github.PullRequestListOptions{State: "all", Head: h.owner + ":" + branch}, pageSize)))
}

func (h *gitHub) pages(ctx context.Context, query github.PullRequestListOptions, size int) pageReader {
	return func(page int) (pulls []PullRequest, next int, err error) {
		query.ListOptions = github.ListOptions{Page: page, PerPage: size}
		listed, reply, err := h.pulls.List(ctx, h.owner, h.name, &query)
		if err != nil {
			return nil, 0, err
		}
		for _, pull := range listed {
			pulls = append(pulls, fromGitHub(pull))
		}
		return pulls, reply.NextPage, nil
	}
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

func (h *gitHub) Comment(ctx context.Context, number int64, text string) error {
	_, _, err := h.issues.CreateComment(ctx, h.owner, h.name, int(number), &github.IssueComment{Body: &text})
	return err
}

// EnableAutoMerge merges by itself if nothing is left to wait for, because GitHub then refuses to turn auto-merge on.
func (h *gitHub) EnableAutoMerge(ctx context.Context, pull PullRequest, method MergeMethod) error {
	err := h.mutate(ctx, "enablePullRequestAutoMerge", "EnablePullRequestAutoMergeInput", map[string]string{
		"pullRequestId": pull.nodeID, "expectedHeadOid": pull.Head, "mergeMethod": strings.ToUpper(string(method)),
	})
	if hasReason(err, "clean status") {
		options := &github.PullRequestOptions{SHA: pull.Head, MergeMethod: string(method)}
		_, _, err = h.pulls.Merge(ctx, h.owner, h.name, int(pull.Number), "", options)
	}
	return err
}

func (h *gitHub) CancelAutoMerge(ctx context.Context, pull PullRequest) error {
	if !pull.AutoMergeOn {
		return nil
	}
	input := map[string]string{"pullRequestId": pull.nodeID}
	return h.mutate(ctx, "disablePullRequestAutoMerge", "DisablePullRequestAutoMergeInput", input)
}

// mutate runs a GraphQL mutation. That API reports a refusal in the body of a 200, which becomes the 422 that REST would give.
func (h *gitHub) mutate(ctx context.Context, name, inputType string, input map[string]string) error {
	query := fmt.Sprintf("mutation($input: %s!) { %s(input: $input) { clientMutationId } }", inputType, name)
	body, err := json.Marshal(map[string]any{"query": query, "variables": map[string]any{"input": input}})
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, h.graphURL, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", userAgent)
	reply, err := h.http.Do(request)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	var answer struct{ Errors []struct{ Message string } }
	if err := json.NewDecoder(io.LimitReader(reply.Body, maxReply)).Decode(&answer); err != nil {
		return fmt.Errorf("reading the answer to %s: %w", name, err)
	}
	if len(answer.Errors) > 0 {
		return &StatusError{http.StatusUnprocessableEntity, quote(reply.Request, answer.Errors[0].Message)}
	}
	return nil
}

// fromGitHub tells a merge by merged_at, because GitHub's lists leave out the field merged.
func fromGitHub(p *github.PullRequest) PullRequest {
	return PullRequest{
		Number: int64(p.GetNumber()), URL: p.GetHTMLURL(), State: stateOf(p.GetState() == "closed", !p.GetMergedAt().IsZero()),
		Branch: p.GetHead().GetRef(), Base: p.GetBase().GetRef(), Head: p.GetHead().GetSHA(),
		Commit: p.GetMergeCommitSHA(), MergedAt: p.GetMergedAt().Time, MergedBy: p.GetMergedBy().GetLogin(),
		HeadRef:   fmt.Sprintf("refs/pull/%d/head", p.GetNumber()),
		ChangedAt: p.GetUpdatedAt().Time, AutoMergeOn: p.GetAutoMerge() != nil, nodeID: p.GetNodeID(),
		fromFork: p.GetHead().GetRepo().GetID() != p.GetBase().GetRepo().GetID(),
	}
}
