package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"strconv"
	"strings"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/client"
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/values"
)

// RequestFlags is a request as the command line has it.
type RequestFlags struct {
	apitypes.Submission
	// Edits is the id of the request that it replaces, or the name of that one's cluster.
	Edits string
	Files []string
	// LabelEdits are key=value, or key- to remove one. They apply to today's labels, unless those are reset.
	LabelEdits  []string
	ResetLabels bool
	// Reapply asks for an update even if it changes nothing.
	Reapply bool
}

// Submit makes a request, unless it is an update that changes nothing: a script that runs twice must not leave one to approve.
func (s *Session) Submit(ctx context.Context, order RequestFlags, wait Wait) error {
	proposal, err := s.proposal(ctx, order)
	if err != nil {
		return err
	}
	if order.Kind == cluster.Update && !order.Reapply {
		p, err := s.Client.Preview(ctx, proposal)
		if err != nil {
			return err
		} else if p.Unchanged {
			return s.leaveUnchanged(ctx, p, wait)
		}
	}
	r, err := s.Client.Submit(ctx, proposal)
	if errors.Is(err, client.ErrUnavailable) || errors.Is(err, context.Canceled) {
		s.Err.Linef("The request may have arrived all the same: see slipway requests --mine")
	}
	if err != nil {
		return err
	}
	s.Err.findings(r.Warnings)
	return s.conclude(ctx, r, wait)
}

func (s *Session) leaveUnchanged(ctx context.Context, p apitypes.Preview, wait Wait) error {
	s.Err.findings(p.Warnings)
	if !encoded(s.Out, s.Output, p) {
		s.Out.Linef("%s/%s is unchanged, so no request was made.", p.Org, p.Cluster)
	}
	if !wait.On {
		return nil
	}
	return (&watcher{Session: s, Watch: Watch{Timeout: wait.Timeout}, name: p.Cluster, screen: NewScreen(io.Discard)}).run(ctx)
}

// DryRun prints what Submit would ask for.
func (s *Session) DryRun(ctx context.Context, order RequestFlags) error {
	p, err := s.preview(ctx, order)
	if err != nil || encoded(s.Out, s.Output, p) {
		return err
	}
	s.Out.Data(map[string]string{"": p.Manifests, Manifests: p.Manifests, Values: p.Values, Command: p.Command}[s.Output])
	about := facts{plainRow("Dry run:", fmt.Sprintf("%s %s/%s on target %s", p.Kind, p.Org, p.Cluster, p.Target))}
	about.addChanges(p.Changes, p.Unchecked)
	about.add("Approvals", plain(strconv.Itoa(p.ApprovalsNeeded)+" needed"))
	about.add("Digest", plain(p.Digest))
	s.Err.columns(about...)
	return nil
}

func (s *Session) preview(ctx context.Context, order RequestFlags) (apitypes.Preview, error) {
	proposal, err := s.proposal(ctx, order)
	if err != nil {
		return apitypes.Preview{}, err
	}
	p, err := s.Client.Preview(ctx, proposal)
	s.Err.findings(p.Warnings)
	return p, err
}

// Diff prints what an order would change in a cluster's manifests or, with none, what its open request would.
// If there is a difference, it returns ErrReported.
func (s *Session) Diff(ctx context.Context, name string, order *RequestFlags) error {
	payload, err := s.difference(ctx, name, order)
	text := payload.Diff
	if s.Output == Values {
		text = payload.ValuesDiff
	} else if payload.SameManifests {
		text = ""
	}
	s.Out.diff(text)
	if err == nil && text != "" {
		return ErrReported
	}
	return err
}

func (s *Session) difference(ctx context.Context, name string, order *RequestFlags) (apitypes.Payload, error) {
	if order == nil {
		r, err := s.request(ctx, name)
		if err == nil && !r.State.Open() && r.ID != name {
			s.Err.Linef("%s has no open request. Give -f or --set to see what a change would do.", name)
			return apitypes.Payload{}, nil
		}
		return r.Payload, err
	}
	c, err := s.cluster(ctx, name)
	order.Kind, order.Cluster = cluster.Update, name
	if order.Template != "" && (client.Status(err) == http.StatusNotFound || c.Phase == cluster.Deleted) {
		order.Kind = cluster.Create
	} else if err != nil {
		return apitypes.Payload{}, err
	}
	p, err := s.preview(ctx, *order)
	return p.Payload, err
}

func (s *Session) proposal(ctx context.Context, order RequestFlags) (p client.Proposal, err error) {
	p.Submission = order.Submission
	p.Uploads, err = s.uploads(ctx, order)
	if err != nil {
		return p, err
	}
	if err := s.settleOrg(ctx); err != nil {
		return p, err
	}
	p.Org = s.Org
	var labels map[string]string
	switch {
	case order.Edits != "":
		r, err := s.request(ctx, order.Edits)
		if err != nil {
			return p, err
		}
		p.RequestID, labels = r.ID, r.Labels
	case order.Kind == cluster.Update && len(order.LabelEdits) > 0:
		c, err := s.cluster(ctx, order.Cluster)
		if err != nil {
			return p, err
		}
		// The labels are sent whole, so the portal must know which revision they were read from.
		labels = c.Labels
		if p.BaseRevision == nil {
			p.BaseRevision = &c.Revision
		} else if *p.BaseRevision != c.Revision && !order.ResetLabels {
			return p, exit{Conflict, fmt.Errorf("%s is now at revision %d, so --label cannot start from the labels of revision %d", c.Name, c.Revision, *p.BaseRevision)}
		}
	}
	p.Labels, err = order.labels(labels)
	return p, err
}

func (s *Session) uploads(ctx context.Context, order RequestFlags) (uploads []apitypes.Upload, err error) {
	sources, err := interruptibly(ctx, func() ([]values.Source, error) { return ReadSources(order.Files, s.In) })
	for i, source := range sources {
		// This is what a pipe gives whose first command has failed.
		if order.Kind != cluster.Create && order.Files[i] == "-" && len(source.Bytes) == 0 {
			return nil, errors.New("standard input is empty, which would drop today's values: if you mean that, give -f " + os.DevNull)
		}
		if len(source.Bytes) > values.MaxBytes {
			return nil, fmt.Errorf("%s is larger than the limit of %d MiB", source.Name, values.MaxBytes>>20)
		}
		uploads = append(uploads, apitypes.Upload{Name: source.Name, Content: source.Bytes})
	}
	return uploads, err
}

// labels returns nil if the order leaves them as they are.
func (order RequestFlags) labels(current map[string]string) (map[string]string, error) {
	if len(order.LabelEdits) == 0 && !order.ResetLabels {
		return nil, nil
	}
	labels := map[string]string{}
	if !order.ResetLabels {
		maps.Copy(labels, current)
	}
	for _, edit := range order.LabelEdits {
		if key, value, sets := strings.Cut(edit, "="); sets {
			labels[key] = value
		} else if key, removes := strings.CutSuffix(edit, "-"); removes {
			delete(labels, key)
		} else {
			return nil, Misuse("--label takes key=value, or key- to remove one, and not %q", edit)
		}
	}
	return labels, nil
}
