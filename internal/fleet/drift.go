package fleet

import (
	"context"
	"slices"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/platform"
)

// pageTimeout is how long a page waits for a Git host.
const pageTimeout = time.Second

// Drift reads a cluster's objects from its hub, and compares them with what Slipway wrote.
func (s *Service) Drift(ctx context.Context, caller identity.Caller, org, name string) (platform.Drift, error) {
	c, err := s.cluster(ctx, caller, org, name)
	if err != nil {
		return platform.Drift{}, err
	}
	return s.ReadDrift(ctx, c, time.Now().Add(-platform.GlanceAge))
}

// cleanFor is how long a page that refreshes itself goes by an earlier read of the hub that found nothing.
const cleanFor = time.Minute

// cleanRead is a read of the hub that found no drift, and the state of the cluster at the time.
type cleanRead struct {
	at            time.Time
	lastRequestID string
	revision      int
}

// DriftForPage is Drift for a cluster's page. A page refreshes itself at each change of status, and need not read the hub for that:
// WatchDrift marks the cluster when its objects are edited. The state of add-ons is not watched, and so is always read.
func (s *Service) DriftForPage(ctx context.Context, c ClusterDetail, isRefresh bool) (platform.Drift, error) {
	now := cleanRead{at: time.Now(), lastRequestID: c.LastRequestID, revision: c.Revision}
	stored, _ := s.cleanReads.Load(c.ID)
	last, _ := stored.(cleanRead)
	unchanged := !c.Drifted && last.lastRequestID == now.lastRequestID && last.revision == now.revision
	if isRefresh && unchanged && now.at.Sub(last.at) < cleanFor && s.HubStatus(c.Hub).Fault == "" {
		return platform.Drift{}, nil
	}
	s.cleanReads.Delete(c.ID)
	found, err := s.ReadDrift(ctx, c.Cluster.Cluster, now.at.Add(-platform.GlanceAge))
	isClean := err == nil && len(found.Objects) == 0 && found.Unchecked == "" && found.Ahead == ""
	if isClean && len(c.Current.Plan.AddOns()) == 0 {
		s.cleanReads.Store(c.ID, now)
	}
	return found, err
}

// HandEdits is what people have changed in a cluster's files, as one caller sees it.
type HandEdits struct {
	platform.HandEdits
	// CanAccept is set if the caller may ask for them to be accepted now.
	CanAccept bool

	lastRequestID string
}

// HandEdits fetches a cluster's files, and compares them with its revision.
func (s *Service) HandEdits(ctx context.Context, caller identity.Caller, org, name string) (HandEdits, error) {
	return s.handEdits(ctx, caller, org, name, time.Now(), platform.ReadTimeout)
}

// recentHandEdits is HandEdits for a page. It may be a few seconds behind, and does not wait for a slow host.
func (s *Service) recentHandEdits(ctx context.Context, caller identity.Caller, org, name string) (HandEdits, error) {
	return s.handEdits(ctx, caller, org, name, time.Now().Add(-platform.GlanceAge), pageTimeout)
}

// HandEditsBesideDrift is HandEdits for the page of a cluster. Drift may come from an edit that is newer than the last fetch, so
// it fetches again if that is the only way to tell.
func (s *Service) HandEditsBesideDrift(
	ctx context.Context, caller identity.Caller, org, name string, found platform.Drift,
) (HandEdits, error) {
	edits, err := s.recentHandEdits(ctx, caller, org, name)
	if err != nil {
		return edits, err
	}
	if len(found.Objects) == 0 || len(edits.Files) > 0 || edits.Unchecked != "" {
		return edits, nil
	}
	return s.handEdits(ctx, caller, org, name, time.Now(), pageTimeout)
}

// HandEditsInTheWay returns the recent hand edits that keep a request from being delivered.
func (s *Service) HandEditsInTheWay(ctx context.Context, caller identity.Caller, r cluster.Request) (HandEdits, error) {
	waits := r.State == cluster.Pending || r.State == cluster.DeliveryFailed
	if !waits || r.Plan.BaseRevision == 0 || !r.Plan.InGit {
		return HandEdits{}, nil
	}
	edits, err := s.recentHandEdits(ctx, caller, r.Spec.Org, r.Spec.Name)
	if err != nil {
		return HandEdits{}, err
	}
	if edits.lastRequestID != r.ID {
		return HandEdits{}, nil
	}
	edits.Files = slices.DeleteFunc(edits.Files, func(edit platform.HandEdit) bool {
		planned := cluster.FileAt(slices.Concat(r.Plan.Files, r.Plan.BaseFiles()), edit.Path)
		found := cluster.FileAt(edits.Found, edit.Path)
		wasBase := cluster.FileAt(edits.Current.Plan.BaseFiles(), edit.Path).Path != ""
		rereadsFiles := r.Plan.Origin != nil && r.Plan.AcceptsEdits()
		if planned.Path == "" && (wasBase || rereadsFiles) {
			return true
		}
		if edit.Gone {
			return planned.Path == "" || r.Plan.Operation == cluster.Delete
		}
		return planned.Content == found.Content || planned.Replaces == cluster.Checksum(found.Content)
	})
	return edits, nil
}

func (s *Service) handEdits(
	ctx context.Context, caller identity.Caller, org, name string, notBefore time.Time, timeout time.Duration,
) (HandEdits, error) {
	c, err := s.cluster(ctx, caller, org, name)
	if err != nil {
		return HandEdits{}, err
	}
	last, err := s.Store.LastRequest(ctx, c)
	if err != nil {
		return HandEdits{}, err
	}
	edits, err := s.ReadHandEdits(ctx, c, notBefore, timeout)
	canAccept := !last.State.Open() && !c.Removing && caller.MayRequest(org) == nil
	return HandEdits{HandEdits: edits, CanAccept: canAccept, lastRequestID: last.ID}, err
}
