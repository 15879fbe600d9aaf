package store

import (
	"context"
	"fmt"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/cost"
)

// Rollouts is the topic that is notified when someone has acted on a rollout.
const Rollouts Topic = "rollouts"

const rolloutColumns = `id, state, requester_id, requester_name, requester_email, reason, change, pace, digest, approvals, wave,
	accepted_failures, outcome, window_override, created_at, changed_at`

func rolloutFields(r *cluster.Rollout) []any {
	return []any{
		&r.ID, &r.State, &r.Requester.ID, &r.Requester.Name, &r.Requester.Email, &r.Reason, asJSON{&r.Change}, asJSON{&r.Pace}, &r.Digest,
		asJSON{&r.Approvals}, &r.Wave, &r.AcceptedFailures, &r.Outcome, &r.WindowOverride, millis{&r.CreatedAt}, millis{&r.ChangedAt},
	}
}

const memberColumns = `cluster_id, org, name, wave, state, note, request_id, since, review`

func memberFields(m *cluster.Member) []any {
	return []any{&m.ClusterID, &m.Org, &m.Name, &m.Wave, &m.State, &m.Note, &m.RequestID, millis{&m.Since}, asJSON{&m.MemberReview}}
}

// Rollout returns one rollout, whoever may see it.
func (q Queries) Rollout(ctx context.Context, id string) (cluster.Rollout, error) {
	return one(ctx, q, "rollout", rolloutFields, `SELECT `+rolloutColumns+` FROM rollouts WHERE id = $1`, id)
}

// RolloutQuery selects the rollouts that have clusters in one of Orgs.
type RolloutQuery struct {
	Orgs  []string
	State cluster.RolloutState
	After string
	Limit int
}

// Rollouts returns rollouts, newest first.
func (q Queries) Rollouts(ctx context.Context, query RolloutQuery) (Page[cluster.Rollout], error) {
	f := &filter{}
	f.and(`EXISTS (SELECT 1 FROM rollout_members m WHERE m.rollout_id = rollouts.id AND ` + anyOf(f, "m.org", query.Orgs) + `)`)
	f.equalIfSet("state", string(query.State))
	var at int64
	var id string
	if _, err := fmt.Sscanf(query.After, "%d.%s", &at, &id); err == nil {
		f.and("(created_at, id) < (" + f.arg(at) + ", " + f.arg(id) + ")")
	}
	statement := `SELECT ` + rolloutColumns + ` FROM rollouts` + f.where() + ` ORDER BY created_at DESC, id DESC LIMIT ` + f.arg(query.Limit+1)
	rollouts, err := all(ctx, q, rolloutFields, statement, f.args...)
	return pageOf(rollouts, query.Limit, func(r cluster.Rollout) string { return fmt.Sprintf("%d.%s", r.CreatedAt.UnixMilli(), r.ID) }), err
}

// RolloutsInProgress returns the rollouts that are open, or that have ended with a cluster still taking the change.
func (q Queries) RolloutsInProgress(ctx context.Context) ([]cluster.Rollout, error) {
	return all(ctx, q, rolloutFields, `SELECT `+rolloutColumns+` FROM rollouts WHERE state IN ('pending', 'running', 'paused')
		OR state = 'aborted' AND EXISTS (
			SELECT 1 FROM rollout_members m WHERE m.rollout_id = rollouts.id AND m.state IN ('changing', 'soaking'))
		ORDER BY created_at`)
}

// SaveRollout stores a new or changed rollout.
func (tx *Tx) SaveRollout(ctx context.Context, r cluster.Rollout) error {
	r.ChangedAt = tx.Now
	if err := tx.exec(ctx, `INSERT INTO rollouts (`+rolloutColumns+`)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16)
		ON CONFLICT (id) DO UPDATE SET state = $2, approvals = $10, wave = $11, accepted_failures = $12, outcome = $13,
			window_override = $14, changed_at = $16`, rolloutFields(&r)...); err != nil {
		return err
	}
	orgs, err := tx.RolloutOrgs(ctx, r.ID)
	for _, org := range orgs {
		tx.notify(OrgTopic(org))
	}
	tx.notify(Rollouts)
	return err
}

// RolloutOrgs returns the orgs in which a rollout has planned changes.
func (q Queries) RolloutOrgs(ctx context.Context, id string) ([]string, error) {
	return all(ctx, q, single[string], `SELECT org FROM rollout_costs WHERE rollout_id = $1 ORDER BY org`, id)
}

// Members returns a rollout's clusters by wave, org and name. With states, it returns only those that are in one.
func (q Queries) Members(ctx context.Context, rolloutID string, states ...cluster.MemberState) ([]cluster.Member, error) {
	f := &filter{}
	f.equalIfSet("rollout_id", rolloutID)
	if len(states) > 0 {
		whereIn(f, "state", states)
	}
	return all(ctx, q, memberFields, `SELECT `+memberColumns+` FROM rollout_members`+f.where()+` ORDER BY wave, org, name`, f.args...)
}

// Member returns one of a rollout's clusters.
func (q Queries) Member(ctx context.Context, rolloutID, clusterID string) (cluster.Member, error) {
	return one(ctx, q, "cluster", memberFields,
		`SELECT `+memberColumns+` FROM rollout_members WHERE rollout_id = $1 AND cluster_id = $2`, rolloutID, clusterID)
}

// MemberCounts counts a rollout's clusters in some orgs by their state.
func (q Queries) MemberCounts(ctx context.Context, rolloutID string, orgs []string) (map[cluster.MemberState]int, error) {
	type row struct {
		state cluster.MemberState
		count int
	}
	f := &filter{}
	f.equalIfSet("rollout_id", rolloutID)
	whereIn(f, "org", orgs)
	rows, err := all(ctx, q, func(r *row) []any { return []any{&r.state, &r.count} },
		`SELECT state, COUNT(*) FROM rollout_members`+f.where()+` GROUP BY state`, f.args...)
	counts := map[cluster.MemberState]int{}
	for _, r := range rows {
		counts[r.state] = r.count
	}
	return counts, err
}

// WaveStatus counts what the next step of a rollout depends on.
type WaveStatus struct {
	// Opened counts the clusters of the wave that have a request which has not been declined. The others count those of the whole rollout.
	Opened, Active, Waiting, Failed int
}

// WaveStatus counts a rollout's clusters.
func (q Queries) WaveStatus(ctx context.Context, r cluster.Rollout) (WaveStatus, error) {
	return one(ctx, q, "rollout", func(s *WaveStatus) []any { return []any{&s.Opened, &s.Active, &s.Waiting, &s.Failed} },
		`SELECT COUNT(*) FILTER (WHERE wave = $2 AND request_id <> '' AND state <> 'set-aside'),
			COUNT(*) FILTER (WHERE state IN ('changing', 'soaking')),
			COUNT(*) FILTER (WHERE state = 'waiting'), COUNT(*) FILTER (WHERE state = 'failed')
		FROM rollout_members WHERE rollout_id = $1`, r.ID, r.Wave)
}

// SaveMember stores a new or changed cluster of a rollout.
func (tx *Tx) SaveMember(ctx context.Context, rolloutID string, m cluster.Member) error {
	tx.notify(OrgTopic(m.Org))
	return tx.exec(ctx, `INSERT INTO rollout_members (`+memberColumns+`, rollout_id) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)
		ON CONFLICT (rollout_id, cluster_id) DO UPDATE SET wave = $4, state = $5, note = $6, request_id = $7, since = $8`,
		append(memberFields(&m), rolloutID)...)
}

// StoredPlan is what a rollout will ask for one cluster.
type StoredPlan struct {
	Spec     cluster.Spec
	Plan     cluster.Plan
	Findings cluster.Problems
	// Snapshot is the hash of the template.
	Snapshot string
}

func storedPlanFields(p *StoredPlan) []any {
	return []any{asJSON{&p.Spec}, asJSON{&p.Plan}, asJSON{&p.Findings}, &p.Snapshot}
}

// AddRolloutPlan stores the plan of one of a rollout's clusters.
func (tx *Tx) AddRolloutPlan(ctx context.Context, rolloutID, clusterID string, plan StoredPlan) error {
	return tx.exec(ctx, `INSERT INTO rollout_plans (spec, plan, findings, template_hash, rollout_id, cluster_id)
		VALUES ($1, $2, $3, $4, $5, $6)`, append(storedPlanFields(&plan), rolloutID, clusterID)...)
}

// RolloutPlan returns the plan of one of a rollout's clusters.
func (q Queries) RolloutPlan(ctx context.Context, rolloutID, clusterID string) (StoredPlan, error) {
	return one(ctx, q, "plan", storedPlanFields,
		`SELECT spec, plan, findings, template_hash FROM rollout_plans WHERE rollout_id = $1 AND cluster_id = $2`, rolloutID, clusterID)
}

// AddRolloutCost stores the change in cost that a rollout means for an org. Every org with a plan needs one, also without prices.
func (tx *Tx) AddRolloutCost(ctx context.Context, rolloutID, org string, change cost.Change) error {
	return tx.exec(ctx, `INSERT INTO rollout_costs (rollout_id, org, cost) VALUES ($1, $2, $3)`, rolloutID, org, asJSON{&change})
}

// RolloutCost returns the change in cost that a rollout means for some orgs together.
func (q Queries) RolloutCost(ctx context.Context, rolloutID string, orgs []string) (total cost.Change, err error) {
	f := &filter{}
	f.equalIfSet("rollout_id", rolloutID)
	whereIn(f, "org", orgs)
	changes, err := all(ctx, q, func(c *cost.Change) []any { return []any{asJSON{c}} }, `SELECT cost FROM rollout_costs`+f.where(), f.args...)
	for _, change := range changes {
		total = total.Plus(change)
	}
	return total, err
}

// NotifyOfRollout tells the requester of a rollout, and the admins and receivers of each of its orgs.
func (tx *Tx) NotifyOfRollout(ctx context.Context, r cluster.Rollout, event cluster.NotificationKind, headline string) error {
	orgs, err := tx.RolloutOrgs(ctx, r.ID)
	if err != nil {
		return err
	}
	for _, org := range orgs {
		notification := storedNotification{Notification: cluster.Notification{
			Org: org, Time: tx.Now, Event: event, RolloutID: r.ID, Headline: headline, Detail: r.Outcome,
		}}
		if event != cluster.ApprovalNeeded {
			notification.ownerID = r.Requester.ID
		}
		if err := tx.saveNotification(ctx, notification); err != nil {
			return err
		}
	}
	return nil
}

// SteadySince returns when a cluster last changed its phase, or its hub last went unwatched.
func (q Queries) SteadySince(ctx context.Context, c cluster.Cluster) (time.Time, error) {
	return one(ctx, q, "time", func(t *time.Time) []any { return []any{millis{t}} }, `SELECT MAX(at) FROM (
		SELECT MAX(happened_at) AS at FROM timeline WHERE cluster_id = $1 AND kind = $2
		UNION ALL SELECT MAX(ended_at) FROM gaps WHERE hub = $3) times`, c.ID, cluster.PhaseEntry, c.Hub)
}
