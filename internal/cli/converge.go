package cli

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/client"
	"slipway.dev/slipway/internal/cluster"
)

// errBusy means that the cluster is in the middle of something else, after which the command can be tried again.
var errBusy = errors.New("busy")

// Converge makes a cluster as the flags say, or deletes it, from whatever state it is in. Any number of copies can run at once.
func (s *Session) Converge(ctx context.Context, flags RequestFlags, dryRun bool, wait WaitFlags) (err error) {
	flags.Uploads, err = s.uploads(ctx, flags)
	if err != nil {
		return err
	}
	deadline := time.Now().Add(wait.Timeout)
	var said string
	for {
		err := s.tryToConverge(ctx, flags, dryRun, wait)
		if !errors.Is(err, errBusy) {
			return err
		}
		if err.Error() != said {
			said = err.Error()
			s.Err.Linef("Waiting, as %s is %s.", flags.Cluster, said)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(time.Second):
		}
		if wait.Timeout > 0 {
			wait.Timeout = time.Until(deadline)
			if wait.Timeout <= 0 {
				return exit{TimedOut, errTimedOut}
			}
		}
	}
}

// existing returns the zero value for a cluster that does not exist. An org that does not exist is an error.
func (s *Session) existing(ctx context.Context, name string) (apitypes.ClusterDetail, error) {
	c, err := s.cluster(ctx, name)
	if client.Status(err) == http.StatusNotFound {
		_, err = s.Client.Templates(ctx, s.Org)
	}
	if c.Phase == cluster.Deleted {
		c = apitypes.ClusterDetail{}
	}
	return c, err
}

func (s *Session) tryToConverge(ctx context.Context, flags RequestFlags, dryRun bool, wait WaitFlags) error {
	c, err := s.existing(ctx, flags.Cluster)
	deletes := flags.Kind == cluster.Delete
	switch {
	case err != nil:
		return err
	case deletes && c.Name == "":
		s.Err.Linef("%s/%s does not exist.", s.Org, flags.Cluster)
		return nil
	}
	last, err := s.lastRequest(ctx, c)
	isUnborn := c.Revision == 0 && last.Kind == cluster.Create
	switch {
	case err != nil:
		return err
	case deletes && c.Phase == cluster.Deleting && last.Kind == cluster.Delete && !last.State.Declined():
		return s.printAndWait(ctx, last, wait)
	case deletes && c.Phase == cluster.Deleting && !wait.On:
		return nil
	case c.Phase == cluster.Deleting && !dryRun:
		return fmt.Errorf("%w being deleted", errBusy)
	case isUnborn && !dryRun && (deletes || last.State == cluster.DeliveryFailed):
		return s.withdrawOrder(ctx, last)
	case deletes:
	case c.Revision == 0:
		flags.Kind = cluster.Create
	default:
		flags.Kind = cluster.Update
	}
	proposal, err := s.proposalWithUploads(ctx, flags)
	if err == nil && dryRun {
		p, err := s.Client.Preview(ctx, proposal)
		if err == nil {
			s.Err.findings(p.Warnings)
			s.printPreview(p)
		}
		return err
	}
	if err == nil {
		err = s.submit(ctx, proposal, false, wait)
	}
	if status := client.Status(err); status == http.StatusConflict || status == http.StatusNotFound {
		return s.afterConflict(ctx, c, proposal, wait, err)
	}
	return err
}

// lastRequest returns the zero value for a cluster that has none.
func (s *Session) lastRequest(ctx context.Context, c apitypes.ClusterDetail) (apitypes.Request, error) {
	if c.LastRequest == "" {
		return apitypes.Request{}, nil
	}
	last, err := s.Client.Request(ctx, s.Org, c.LastRequest)
	return last.Request, err
}

// withdrawOrder takes back the request for a cluster that has not been made, which frees its name.
func (s *Session) withdrawOrder(ctx context.Context, order apitypes.Request) error {
	_, err := s.Client.Decide(ctx, s.Org, order.ID, apitypes.Withdraw, apitypes.Decision{})
	if err == nil || client.Status(err) == http.StatusConflict {
		return fmt.Errorf("%w with the withdrawal of request %s", errBusy, order.ID)
	}
	return err
}

// afterConflict joins the request that is in the way if it asks for the same, and otherwise says whether waiting can help.
func (s *Session) afterConflict(
	ctx context.Context, before apitypes.ClusterDetail, p client.Proposal, wait WaitFlags, refusal error,
) error {
	if open, err := s.Client.Identical(ctx, p); err == nil && (p.Digest == "" || p.Digest == open.Digest) {
		s.Err.Linef("%s has asked for the same already.", open.Requester)
		return s.printAndWait(ctx, open, wait)
	}
	now, err := s.existing(ctx, p.Cluster)
	if err != nil {
		return err
	}
	last, err := s.lastRequest(ctx, now)
	switch {
	case err != nil:
		return err
	case last.State.Open() && (wait.On || last.State == cluster.Approved):
		return fmt.Errorf("%w with the request %s", errBusy, last.ID)
	case now.LastRequest != before.LastRequest || now.Revision != before.Revision || now.Phase != before.Phase:
		return fmt.Errorf("%w with another change", errBusy)
	}
	return refusal
}
