package store

import (
	"context"
	"time"

	"slipway.dev/slipway/internal/cluster"
)

// AccessChanged is the topic that is notified when someone has gained or lost a right to a cluster.
const AccessChanged Topic = "access"

const selectAccounts = `SELECT a.cluster_id, a.entrance, a.user_id, a.org, a.name, a.admin_secret, a.cluster_roles, a.expires_at, a.fault,
	u.name FROM cluster_accounts a JOIN users u ON u.id = a.user_id`

func storedAccountFields(a *cluster.Account) []any {
	return []any{
		&a.ClusterID, &a.Endpoint, &a.User.ID, &a.Org, &a.Name, asJSON{&a.AdminSecret}, asJSON{&a.ClusterRoles}, millis{&a.ExpiresAt}, &a.Fault,
	}
}

func accountFields(a *cluster.Account) []any { return append(storedAccountFields(a), &a.User.Name) }

// Accounts returns the accounts on one cluster or, if its id is empty, on all.
func (q Queries) Accounts(ctx context.Context, clusterID string) ([]cluster.Account, error) {
	return all(ctx, q, accountFields, selectAccounts+` WHERE $1 IN ('', a.cluster_id) ORDER BY u.name, a.entrance`, clusterID)
}

// LeaseAccount reserves an account for one writer, until ReleaseAccount is called or the time is up. It stores the account if it is new,
// and returns it as it is stored. It reports false if another has the lease.
func (tx *Tx) LeaseAccount(ctx context.Context, a cluster.Account, length time.Duration) (cluster.Account, bool, error) {
	leased, err := tx.anyRow(ctx, `INSERT INTO cluster_accounts
			(cluster_id, entrance, user_id, org, name, admin_secret, cluster_roles, expires_at, fault, leased_until)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)
		ON CONFLICT (cluster_id, entrance, user_id) DO UPDATE SET leased_until = $10 WHERE cluster_accounts.leased_until <= $11
		RETURNING user_id`, append(storedAccountFields(&a), millis{new(tx.Now.Add(length))}, millis{&tx.Now})...)
	if err != nil {
		return a, false, err
	}
	stored, err := one(ctx, tx.Queries, "account", accountFields,
		selectAccounts+` WHERE a.cluster_id = $1 AND a.entrance = $2 AND a.user_id = $3`, a.ClusterID, a.Endpoint, a.User.ID)
	return stored, leased, err
}

// SaveAccount updates an account whose lease the caller holds.
func (tx *Tx) SaveAccount(ctx context.Context, a cluster.Account) error {
	tx.notify(OrgTopic(a.Org))
	return tx.exec(ctx, `UPDATE cluster_accounts SET org = $4, name = $5, admin_secret = $6, cluster_roles = $7, expires_at = $8, fault = $9
		WHERE cluster_id = $1 AND entrance = $2 AND user_id = $3`, storedAccountFields(&a)...)
}

// ReleaseAccount saves an account and ends its lease. It forgets one that has no ClusterRole left.
func (tx *Tx) ReleaseAccount(ctx context.Context, a cluster.Account) error {
	statement := `UPDATE cluster_accounts SET leased_until = 0`
	if len(a.ClusterRoles) == 0 {
		statement = `DELETE FROM cluster_accounts`
	}
	if err := tx.SaveAccount(ctx, a); err != nil {
		return err
	}
	return tx.exec(ctx, statement+` WHERE cluster_id = $1 AND entrance = $2 AND user_id = $3`, a.ClusterID, a.Endpoint, a.User.ID)
}

// Revocations returns those whom an admin keeps out of a cluster.
func (q Queries) Revocations(ctx context.Context, clusterID string) ([]cluster.Revocation, error) {
	return all(ctx, q, func(r *cluster.Revocation) []any { return []any{&r.User.ID, &r.User.Name, &r.By} },
		`SELECT u.id, u.name, r.revoked_by FROM access_revocations r JOIN users u ON u.id = r.user_id WHERE cluster_id = $1 ORDER BY u.name`,
		clusterID)
}

// AddRevocation keeps a user out of a cluster, and ends their requests for access to it.
func (tx *Tx) AddRevocation(ctx context.Context, c cluster.Cluster, r cluster.Revocation) error {
	tx.notify(AccessChanged, OrgTopic(c.Org))
	if err := tx.exec(ctx, `UPDATE access_requests SET ends_at = $3 WHERE cluster_id = $1 AND requester_id = $2 AND ends_at > $3`,
		c.ID, r.User.ID, millis{&tx.Now}); err != nil {
		return err
	}
	return tx.exec(ctx, `INSERT INTO access_revocations (cluster_id, user_id, revoked_by) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`,
		c.ID, r.User.ID, r.By)
}

// RemoveRevocation lets a user into a cluster again, as far as their role does.
func (tx *Tx) RemoveRevocation(ctx context.Context, c cluster.Cluster, userID string) error {
	tx.notify(OrgTopic(c.Org))
	return tx.exec(ctx, `DELETE FROM access_revocations WHERE cluster_id = $1 AND user_id = $2`, c.ID, userID)
}

const accessRequestColumns = `id, org, cluster_id, cluster, requester_id, requester_name, cluster_role, duration, reason, state, approvals,
	created_at, ends_at`

func accessRequestFields(r *cluster.AccessRequest) []any {
	return []any{
		&r.ID, &r.Org, &r.ClusterID, &r.Cluster, &r.Requester.ID, &r.Requester.Name, &r.ClusterRole, (*int64)(&r.Duration), &r.Reason,
		&r.State, asJSON{&r.Approvers}, millis{&r.CreatedAt}, millis{&r.EndsAt},
	}
}

// AccessRequests returns the pending and approved requests for access that have not ended, oldest first.
// An empty clusterID stands for all of the orgs' clusters.
func (q Queries) AccessRequests(ctx context.Context, orgs []string, clusterID string) ([]cluster.AccessRequest, error) {
	f := &filter{}
	f.and(`ends_at > ` + f.arg(millis{new(q.Now())}))
	whereIn(f, "org", orgs)
	f.equalIfSet("cluster_id", clusterID)
	return all(ctx, q, accessRequestFields,
		`SELECT `+accessRequestColumns+` FROM access_requests`+f.where()+` ORDER BY created_at, id`, f.args...)
}

// SaveAccessRequest stores a new or changed request for access. A headline, if there is one, makes a notification.
func (tx *Tx) SaveAccessRequest(ctx context.Context, r cluster.AccessRequest, headline string) error {
	tx.notify(AccessChanged, OrgTopic(r.Org))
	if err := tx.exec(ctx, `INSERT INTO access_requests (`+accessRequestColumns+`)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13)
		ON CONFLICT (id) DO UPDATE SET state = $10, approvals = $11, ends_at = $13`, accessRequestFields(&r)...); err != nil {
		return err
	}
	if headline == "" {
		return nil
	}
	notification := storedNotification{Notification: cluster.Notification{
		Org: r.Org, Time: tx.Now, Event: cluster.AccessChanged, Cluster: r.Cluster, Headline: headline, Detail: r.Reason,
	}}
	if r.State != cluster.Pending {
		notification.ownerID = r.Requester.ID
	}
	return tx.saveNotification(ctx, notification)
}
