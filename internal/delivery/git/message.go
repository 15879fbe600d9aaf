package git

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/object"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery"
	"slipway.dev/slipway/internal/delivery/forge"
	"slipway.dev/slipway/internal/delivery/git/repo"
)

var (
	verbs = map[cluster.Operation]string{cluster.Create: "Create", cluster.Update: "Update", cluster.Delete: "Delete"}
	// noBrackets keeps a name from closing Git's "name <email>".
	noBrackets = strings.NewReplacer("<", "", ">", "")
)

// message returns a job's commit message. The user's reason is quoted line by line, so it cannot pass for a trailer.
func message(job delivery.Job) string {
	var text strings.Builder
	if reason := strings.TrimSpace(job.Reason); reason != "" {
		for line := range strings.Lines(reason) {
			fmt.Fprintln(&text, strings.TrimSpace("> "+repo.OneLine(line)))
		}
		text.WriteString("\n")
	}
	fmt.Fprintf(&text, "Requested-by: %s\n", nameAndEmail(job.Requester))
	for _, approver := range job.Approvers {
		fmt.Fprintf(&text, "Approved-by: %s\n", nameAndEmail(approver))
	}
	words := forge.EscapeMentions(text.String())
	if job.URL != "" {
		words += "Slipway-URL: " + repo.OneLine(job.URL) + "\n"
	}
	return CommitSubject(job) + "\n\n" + words + CommitTrailers(job) + "\n"
}

// CommitTrailers returns the last two lines of a job's commit message, by which the commit is found again.
func CommitTrailers(job delivery.Job) string {
	return "Slipway-Request: " + repo.OneLine(job.RequestID) + "\nSlipway-Digest: " + job.Plan.Digest()
}

// CommitSubject returns the first line of a job's commit message, such as "Create cluster acme/c1".
func CommitSubject(job delivery.Job) string {
	return fmt.Sprintf("%s cluster %s/%s", verbs[job.Plan.Operation], job.Plan.Org, job.Plan.Cluster)
}

// CommitAuthor returns a person's name and email address as a commit can hold them.
func CommitAuthor(person cluster.Person) object.Signature {
	clean := func(text string) string { return repo.OneLine(noBrackets.Replace(text)) }
	return object.Signature{
		Name:  cmp.Or(clean(person.Name), clean(person.ID), repo.Committer.Name),
		Email: cmp.Or(clean(person.Email), repo.Committer.Email),
	}
}

func nameAndEmail(person cluster.Person) string {
	signature := CommitAuthor(person)
	if signature.Email == repo.Committer.Email {
		return signature.Name
	}
	return signature.String()
}
