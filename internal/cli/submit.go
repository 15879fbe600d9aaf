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

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/client"
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/values"
)

// RequestFlags holds the flags and the argument of create, update, delete, edit or diff.
type RequestFlags struct {
	apitypes.Submission
	// Edits names the request to change, by its id or by its cluster. It is empty for a new request.
	Edits string
	Files []string
	// LabelEdits are key=value, or key- to remove one. They apply to today's labels, unless those are reset.
	LabelEdits  []string
	ResetLabels bool
	// Reapply asks for an update even if it changes nothing.
	Reapply bool
	// Converge is set for apply, which has no Kind, and for delete --ignore-not-found.
	Converge bool
}

// Submit submits a request. It skips an update that changes nothing, so that a script can safely run twice.
func (s *Session) Submit(ctx context.Context, flags RequestFlags, wait WaitFlags) error {
	proposal, err := s.proposal(ctx, flags)
	if err != nil {
		return err
	}
	return s.submit(ctx, proposal, flags.Reapply, wait)
}

func (s *Session) submit(ctx context.Context, proposal client.Proposal, reapply bool, wait WaitFlags) error {
	if proposal.Kind == cluster.Update && !reapply {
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
	return s.printAndWait(ctx, r, wait)
}

func (s *Session) leaveUnchanged(ctx context.Context, p apitypes.Preview, wait WaitFlags) error {
	s.Err.findings(p.Warnings)
	if !printEncoded(s.Out, s.Output, p) {
		s.Out.Linef("%s/%s is unchanged, so no request was made.", p.Org, p.Cluster)
	}
	if !wait.On {
		return nil
	}
	w := &watcher{Session: s, WatchFlags: WatchFlags{Timeout: wait.Timeout}, name: p.Cluster, screen: NewScreen(io.Discard)}
	return w.run(ctx)
}

// DryRun has the portal check a request, and prints it without submitting it.
func (s *Session) DryRun(ctx context.Context, flags RequestFlags) error {
	p, err := s.preview(ctx, flags)
	if err == nil {
		s.printPreview(p)
	}
	return err
}

func (s *Session) printPreview(p apitypes.Preview) {
	if printEncoded(s.Out, s.Output, p) {
		return
	}
	fields := map[string]string{"": p.Manifests, Manifests: p.Manifests, Values: p.Values, Command: p.Command}
	s.Out.PrintData(fields[s.Output])
	about := facts{plainRow("Dry run:", fmt.Sprintf("%s %s/%s on target %s", p.Kind, p.Org, p.Cluster, p.Target))}
	about.addChanges(p.Changes, p.Unchecked)
	about.add("Approvals", plain(strconv.Itoa(p.ApprovalsNeeded)+" needed"))
	about.add("Digest", plain(p.Digest))
	s.Err.columns(about...)
}

func (s *Session) preview(ctx context.Context, flags RequestFlags) (apitypes.Preview, error) {
	proposal, err := s.proposal(ctx, flags)
	if err != nil {
		return apitypes.Preview{}, err
	}
	p, err := s.Client.Preview(ctx, proposal)
	s.Err.findings(p.Warnings)
	return p, err
}

// Diff prints what the flags would change in a cluster's manifests or, with nil flags, what its open request would.
// If there is a difference, it returns ErrReported.
func (s *Session) Diff(ctx context.Context, name string, flags *RequestFlags) error {
	payload, err := s.difference(ctx, name, flags)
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

func (s *Session) difference(ctx context.Context, name string, flags *RequestFlags) (apitypes.Payload, error) {
	if flags == nil {
		r, err := s.request(ctx, name)
		if err == nil && !r.State.Open() && r.ID != name {
			s.Err.Linef("%s has no open request. Give -f or --set to see what a change would do.", name)
			return apitypes.Payload{}, nil
		}
		return r.Payload, err
	}
	c, err := s.cluster(ctx, name)
	flags.Kind, flags.Cluster = cluster.Update, name
	if flags.Template != "" && (client.Status(err) == http.StatusNotFound || c.Phase == cluster.Deleted) {
		flags.Kind = cluster.Create
	} else if err != nil {
		return apitypes.Payload{}, err
	}
	p, err := s.preview(ctx, *flags)
	return p.Payload, err
}

func (s *Session) proposal(ctx context.Context, flags RequestFlags) (p client.Proposal, err error) {
	flags.Uploads, err = s.uploads(ctx, flags)
	if err != nil {
		return p, err
	}
	return s.proposalWithUploads(ctx, flags)
}

func (s *Session) proposalWithUploads(ctx context.Context, flags RequestFlags) (p client.Proposal, err error) {
	p.Submission = flags.Submission
	if err := s.resolveOrg(ctx); err != nil {
		return p, err
	}
	p.Org = s.Org
	var labels map[string]string
	switch {
	case flags.Edits != "":
		r, err := s.request(ctx, flags.Edits)
		if err != nil {
			return p, err
		}
		p.RequestID = r.ID
		labels = r.Labels
	case flags.Kind == cluster.Update && len(flags.LabelEdits) > 0:
		c, err := s.cluster(ctx, flags.Cluster)
		if err != nil {
			return p, err
		}
		// The labels are sent whole, so the portal must know which revision they were read from.
		labels = c.Labels
		if p.BaseRevision == nil {
			p.BaseRevision = &c.Revision
		} else if *p.BaseRevision != c.Revision && !flags.ResetLabels {
			const format = "%s is now at revision %d, so --label cannot start from the labels of revision %d"
			return p, exit{Conflict, fmt.Errorf(format, c.Name, c.Revision, *p.BaseRevision)}
		}
	}
	p.Labels, err = flags.labels(labels)
	return p, err
}

func (s *Session) uploads(ctx context.Context, flags RequestFlags) (uploads []apitypes.Upload, err error) {
	sources, err := interruptibly(ctx, func() ([]values.Source, error) { return ReadSources(flags.Files, s.In) })
	for i, source := range sources {
		// Empty standard input usually means that the command before the pipe failed.
		if flags.Kind != cluster.Create && flags.Files[i] == "-" && len(source.Bytes) == 0 {
			return nil, errors.New("standard input is empty, which would drop today's values: if you mean that, give -f " + os.DevNull)
		}
		if len(source.Bytes) > values.MaxBytes {
			return nil, fmt.Errorf("%s is larger than the limit of %d MiB", source.Name, values.MaxBytes>>20)
		}
		uploads = append(uploads, apitypes.Upload{Name: source.Name, Content: source.Bytes})
	}
	return uploads, err
}

// labels applies --label and --reset-labels to the current labels. It returns nil if neither flag is given.
func (flags RequestFlags) labels(current map[string]string) (map[string]string, error) {
	if len(flags.LabelEdits) == 0 && !flags.ResetLabels {
		return nil, nil
	}
	labels := map[string]string{}
	if !flags.ResetLabels {
		maps.Copy(labels, current)
	}
	for _, edit := range flags.LabelEdits {
		key, value, err := parseLabelEdit(edit)
		if err != nil {
			return nil, err
		}
		delete(labels, key)
		if value != nil {
			labels[key] = *value
		}
	}
	return labels, nil
}

func parseLabelEdit(edit string) (key string, value *string, err error) {
	key, value, isEdit := cluster.ParseLabelEdit(edit)
	if !isEdit {
		return "", nil, UsageError("--label takes key=value, or key- to remove one, and not %q", edit)
	}
	return key, value, nil
}
