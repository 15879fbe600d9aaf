package web

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/request"
	"slipway.dev/slipway/web/view"
)

// batchStep reviews one item of an org. If digest is set, it then acts on exactly that.
type batchStep func(r *http.Request, caller identity.Caller, org, name, digest string, row *view.BatchRow) error

// batch returns the handler of a page that reviews the ticked items together, and acts on each when it is posted.
// A refusal of one does not stop the others.
func (s *server) batch(kind view.BatchKind, section view.Section, step batchStep) handler {
	return func(w http.ResponseWriter, r *http.Request, caller identity.Caller) error {
		picked := slices.Compact(slices.Sorted(slices.Values(r.Form[kind.Field])))
		if len(picked) > pageSize {
			return cluster.Refuse(cluster.TooLarge, "At most %d can be reviewed in one go.", pageSize)
		}
		page := view.BatchPage{BatchKind: kind, Posted: !onlyReads(r)}
		for _, key := range picked {
			org, name, _ := strings.Cut(key, "/")
			if _, err := caller.MembershipIn(org); err != nil {
				return err
			}
			row := view.BatchRow{Key: key, Title: key}
			if err := step(r, caller, org, name, r.PostFormValue(row.DigestName()), &row); cluster.IsRefusal(err) {
				row.Refusal = err.Error()
			} else if err != nil {
				return err
			}
			page.Rows = append(page.Rows, row)
		}
		s.render(w, r, http.StatusOK, view.Batch(s.shell(r, section), page))
		return nil
	}
}

func (s *server) approveOne(r *http.Request, caller identity.Caller, org, id, digest string, row *view.BatchRow) error {
	detail, err := s.Requests.Request(r.Context(), caller, org, id)
	if err != nil {
		return err
	}
	row.Title, row.Link = string(detail.Plan.Operation)+" "+org+"/"+detail.Spec.Name, view.RequestPath(org, id)
	row.Previous, row.Plan, row.Problems, row.Cost = detail.Previous, detail.Plan, detail.Findings, detail.Cost
	row.Note = strings.TrimSuffix("Requested by "+detail.Requester.Name+": "+detail.Reason, ": ")
	if digest != "" {
		_, err = s.Requests.Approve(r.Context(), caller, org, id, digest)
		row.Done = err == nil
		return err
	}
	if !detail.Can.Approve {
		row.Refusal = cmp.Or(detail.Obstacle, "It does not wait for your approval.")
	}
	return nil
}

func (s *server) adoptOne(r *http.Request, caller identity.Caller, org, name, digest string, row *view.BatchRow) error {
	draft := request.DraftOfAdoption(cluster.Spec{Org: org, Name: name}, "", r.PostFormValue("reason"))
	preview, err := s.Requests.Review(r.Context(), caller, draft)
	if err != nil {
		return err
	}
	row.Link, row.Plan, row.Problems = view.ClusterPath(org, name)+"/adopt", preview.Plan, preview.Problems
	if preview.Problems.HasBlocker() {
		row.Refusal = "It cannot be adopted as it is. On its own page, you can pick another template."
		return nil
	}
	row.Note = "With template " + preview.Template.Name
	if digest != "" {
		made, err := s.Requests.Submit(r.Context(), caller, draft, digest)
		if err != nil {
			return err
		}
		row.Done, row.Link = true, view.RequestPath(org, made.ID)
	}
	return nil
}
