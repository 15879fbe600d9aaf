package cli

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/client"
	"slipway.dev/slipway/internal/cluster"
)

func stateOf(r apitypes.Request) span {
	if r.ChangesRequested {
		return span{"changes-requested", cluster.Bad}
	}
	return span{string(r.State), r.State.Tone()}
}

// Requests lists requests, newest first.
func (s *Session) Requests(ctx context.Context, filter apitypes.RequestFilter) error {
	list, err := s.Client.Requests(ctx, s.Org, filter)
	if err != nil {
		return err
	}
	if printEncoded(s.Out, s.Output, list) {
		return nil
	}
	var rows [][]span
	head := plainRow("ID", "ORG", "KIND", "CLUSTER", "STATE", "REQUESTER", "AGE")
	for _, r := range list.Items {
		row := slices.Concat(plainRow(r.ID, r.Org, string(r.Kind), r.Cluster), []span{stateOf(r)}, plainRow(r.Requester, age(r.CreatedAt)))
		if r.State == cluster.AwaitingMerge && r.PullRequest != nil {
			head = append(head[:len(row)], plain("PULL REQUEST"))
			row = append(row, plain(r.PullRequest.URL))
		}
		rows = append(rows, row)
	}
	s.table("requests", head, rows)
	if list.Next != "" {
		s.Err.Linef("These are the newest %d. --limit 0 shows all.", len(rows))
	}
	return nil
}

// request finds a request by its id or, given a cluster's name, that cluster's last.
func (s *Session) request(ctx context.Context, idOrName string) (apitypes.RequestDetail, error) {
	if err := s.resolveOrg(ctx); err != nil {
		return apitypes.RequestDetail{}, err
	}
	r, err := s.Client.Request(ctx, s.Org, idOrName)
	if client.Status(err) != http.StatusNotFound {
		return r, err
	}
	c, failure := s.Client.Cluster(ctx, s.Org, idOrName)
	if failure == nil && c.LastRequest != "" {
		return s.Client.Request(ctx, s.Org, c.LastRequest)
	} else if failure != nil && client.Status(failure) != http.StatusNotFound {
		return r, failure
	}
	return r, err
}

// Request shows one request, with all that is needed to decide on it.
func (s *Session) Request(ctx context.Context, idOrName string) error {
	r, err := s.request(ctx, idOrName)
	if err != nil {
		return err
	}
	if printEncoded(s.Out, s.Output, r) {
		return nil
	}
	switch s.Output {
	case Values:
		s.Out.PrintData(r.Values)
	case Manifests:
		s.Out.PrintData(r.Manifests)
	default:
		s.printRequestDetail(s.Out, r)
	}
	return nil
}

// printRequestDetail prints a request's diff, its other Git files and then its details. The details come last,
// so that a long diff does not push them off the screen.
func (s *Session) printRequestDetail(screen *Screen, r apitypes.RequestDetail) {
	screen.diff(r.Diff)
	if r.Diff != "" {
		screen.Linef("")
	}
	for _, file := range r.Files {
		if r.Kind != cluster.Delete && !strings.Contains(r.Manifests, file.Content) {
			screen.Linef("In %s:", file.Path)
			screen.diff(strings.ReplaceAll("  "+strings.TrimSuffix(file.Content, "\n"), "\n", "\n  ") + "\n\n")
		}
	}
	if pull := r.PullRequest; pull != nil && pull.Difference != "" {
		screen.Linef("What was merged differs from what was approved:")
		screen.diff(pull.Difference + "\n")
	}
	about := requestStatus(r.Request)
	for _, hop := range r.Hops {
		text := fmt.Sprintf("%s: %s. %s", hop.Hop, hop.State, hop.Explanation())
		about.add("Hop", span{strings.TrimSpace(text), hop.State.Tone()})
	}
	about.add("Requester", plain(r.Requester+", "+formatTime(r.CreatedAt)))
	about.add("Reason", plain(r.Reason))
	about.add("Template", plain(r.Template))
	about.add("Target", plain(r.Target))
	about.add("Credential", plain(r.Credential))
	about.add("Labels", plain(cluster.LabelsText(r.Labels)))
	about.add("Lifetime", plain(r.Lifetime))
	for _, file := range r.Files {
		about.add("File", plain(file.Path))
	}
	about.addChanges(r.Changes, r.Unchecked)
	for _, warning := range r.Warnings {
		about.add("Note", span{strings.TrimSpace(warning.Path + " " + warning.Message), cluster.Busy})
	}
	for _, comment := range r.Comments {
		about.add("Comment", plain(comment.Author+": "+comment.Text))
	}
	about.add("Rule", plain(r.Rule))
	about.add("Approvals", plain(fmt.Sprintf("%d of %d", len(r.Approvers), r.ApprovalsNeeded)))
	about.add("Approved by", plain(strings.Join(r.Approvers, ", ")))
	about.add("Page", plain(s.Client.RequestPage(r.Request)))
	about.add("Digest", plain(r.Digest))
	screen.columns(about...)
}

// requestStatus returns the rows that give a request's id, state and outcome.
func requestStatus(r apitypes.Request) (about facts) {
	about.add("Request", plain(fmt.Sprintf("%s, to %s %s/%s", r.ID, r.Kind, r.Org, r.Cluster)))
	about.add("State", stateOf(r))
	about.add("Outcome", plain(r.Outcome))
	if pull := r.PullRequest; pull != nil {
		about.add("Pull request", plain(pull.URL))
		about.add("Edited there", span{strings.Join(pull.Edited, ", "), cluster.Bad})
		about.add("Withdrawn by", plain(pull.WithdrawnBy))
	}
	about.add("Commit", plain(cmp.Or(r.CommitURL, r.Commit)))
	return about
}

func (f *facts) addChanges(changes []cluster.Change, unchecked string) {
	for _, change := range changes {
		if change.Destructive {
			f.add("Destructive", span{change.Text, cluster.Bad})
		} else {
			f.add("Change", plain(change.Text))
		}
	}
	f.add("Not checked", plain(unchecked))
}

// printRequest prints a request that has just been submitted or decided on.
func (s *Session) printRequest(r apitypes.Request) {
	if printEncoded(s.Out, s.Output, r) {
		return
	}
	about := requestStatus(r)
	about.addChanges(r.Changes, r.Unchecked)
	about.add("Page", plain(s.Client.RequestPage(r)))
	about.add("Digest", plain(r.Digest))
	s.Out.columns(about...)
}
