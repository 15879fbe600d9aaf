package pullrequest

import (
	"fmt"
	"strings"

	"slipway.dev/slipway/internal/delivery"
	"slipway.dev/slipway/internal/delivery/forge"
	"slipway.dev/slipway/internal/delivery/git"
	"slipway.dev/slipway/internal/delivery/git/repo"
)

// These keep a pull request's body far below the hosts' limits.
const (
	maxChanges      = 50
	maxChangeLength = 600
)

// describe writes a pull request's title and body. All that users wrote goes in code blocks, where the Git host does not act on it.
func describe(job delivery.Job, branch string) forge.NewPullRequest {
	var body strings.Builder
	section := func(title string, lines []string) {
		if len(lines) > 0 {
			fmt.Fprintf(&body, "\n**%s**\n\n%s", title, forge.CodeBlock(strings.Join(lines, "\n")))
		}
	}
	fmt.Fprintf(&body, "This is [an approved request in Slipway](%s). "+
		"Merging it delivers the request, and closing it rejects the request. "+
		"If it is reopened, Slipway checks the request again.\n", job.URL)

	var changes []string
	for i, change := range job.Plan.Changes {
		if i == maxChanges {
			changes = append(changes, fmt.Sprintf("and %d more", len(job.Plan.Changes)-i))
			break
		}
		line := fmt.Sprintf("%.*s", maxChangeLength, repo.OneLine(change.Text))
		if change.Destructive {
			line += " (destructive)"
		}
		changes = append(changes, line)
	}
	section("Summary", changes)

	var reason []string
	for line := range strings.Lines(strings.TrimSpace(job.Reason)) {
		reason = append(reason, repo.OneLine(line))
	}
	section("Reason", reason)

	people := []string{"Requested by " + git.CommitAuthor(job.Requester).Name}
	for _, approver := range job.Approvers {
		people = append(people, "Approved by "+git.CommitAuthor(approver).Name)
	}
	section("Approval", append(people, "Digest "+job.Plan.Digest()))

	body.WriteString("\nSlipway keeps this branch up to date. Whatever else is pushed to it is shown on the request as not approved.\n")
	return forge.NewPullRequest{Branch: branch, Title: git.CommitSubject(job), Body: body.String()}
}
