package fleet

import (
	"context"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/plan"
)

const (
	maxCauses = 5
	// recentEntries is how far back in the timeline warnings are looked for.
	recentEntries = 100
)

// Trouble is what is known of why a cluster has failed or is stuck.
type Trouble struct {
	// Exists is false for a cluster that is doing well, and the rest is then empty.
	Exists bool
	Causes []Cause
	// Field is the value that the causes most likely concern, or "".
	Field cluster.Path
	// CanEdit is set if the caller can change the cluster or its failed request now.
	CanEdit bool
}

// Cause is one message about a cluster's trouble, in full.
type Cause struct {
	// Source says who reported it, such as an object and its condition.
	Source  string
	Message string
}

// Trouble explains a cluster that Cluster has returned, if it has failed or is stuck.
func (s *Service) Trouble(ctx context.Context, caller identity.Caller, c ClusterDetail) (trouble Trouble, err error) {
	if _, err := caller.MembershipIn(c.Org); err != nil {
		return trouble, err
	}
	refused := c.Last.State == cluster.DeliveryFailed
	// A deletion, and a commit that Flux or Argo CD holds, have explanations of their own.
	if c.Phase.Tone() != cluster.Bad && !c.Stuck() && !refused || c.Removing || c.CommitProgress.Held() {
		return trouble, nil
	}
	trouble = Trouble{Exists: true, CanEdit: c.CanChange}
	request := c.Current
	if refused {
		request = c.Last
		trouble.CanEdit = caller.MayRequest(c.Org) == nil && request.Requester.ID == caller.ID && !request.Attempted &&
			request.Plan.Operation != cluster.Delete
		trouble.add("Target "+request.Plan.Target, request.Outcome)
	}
	trouble.addConditions(c.Objects, cluster.Bad)
	if err := s.addWarnings(ctx, &trouble, c.ID); err != nil {
		return trouble, err
	}
	if len(trouble.Causes) == 0 {
		trouble.addConditions(c.Objects, cluster.Busy)
	}
	trouble.Causes = trouble.Causes[:min(len(trouble.Causes), maxCauses)]
	if request.ID == "" {
		return trouble, nil
	}
	trouble.Field, err = s.likelyField(ctx, c.Cluster.Cluster, request, trouble.Causes)
	return trouble, err
}

// add leaves out a message that another repeats, as a parent's condition repeats its child's.
func (t *Trouble) add(source, message string) {
	if !slices.ContainsFunc(t.Causes, func(cause Cause) bool { return strings.Contains(cause.Message, message) }) && message != "" {
		t.Causes = slices.DeleteFunc(t.Causes, func(cause Cause) bool { return strings.Contains(message, cause.Message) })
		t.Causes = append(t.Causes, Cause{source, message})
	}
}

func (t *Trouble) addConditions(objects []cluster.ObjectStatus, tone cluster.Tone) {
	for _, object := range objects {
		for _, condition := range object.Conditions {
			if condition.Tone == tone && len(t.Causes) < 4*maxCauses {
				t.add(object.String()+", "+condition.Type, condition.Message)
			}
		}
	}
}

// addWarnings adds the Warning Events since the cluster was last ready or changed, newest first.
func (s *Service) addWarnings(ctx context.Context, t *Trouble, clusterID string) error {
	entries, err := s.Store.EntriesBefore(ctx, clusterID, 0, recentEntries)
	for _, entry := range entries {
		if entry.Type == string(cluster.Deliver) || entry.Kind == cluster.PhaseEntry && entry.Reason == string(cluster.Ready) {
			break
		}
		if entry.Kind == cluster.WarningEntry {
			t.add(entry.Object+", warning "+entry.Reason, entry.Message)
		}
	}
	return err
}

func (s *Service) likelyField(ctx context.Context, c cluster.Cluster, r cluster.Request, causes []Cause) (cluster.Path, error) {
	revision, err := s.CurrentRevision(ctx, c, r)
	if err != nil {
		return "", err
	}
	messages := []string{c.Summary}
	for _, cause := range causes {
		messages = append(messages, cause.Message)
	}
	org, _ := s.Config.Org(c.Org)
	return plan.LikelyField(s.Drivers[c.Driver], s.Env(org, c.Hub)(c.Driver), revision, strings.Join(messages, "\n")), nil
}
