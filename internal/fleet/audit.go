package fleet

import (
	"context"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/store"
)

// AuditRow is who did what to which digest.
type AuditRow = store.AuditRow

// AuditQuery narrows the audit log. Its Orgs are set from the caller's rights.
type AuditQuery = store.AuditQuery

// Audit searches the log of one org or, if org is empty, of all that the caller is an admin of.
// Platform admins also see what belongs to no org.
func (s *Service) Audit(ctx context.Context, caller identity.Caller, org string, query AuditQuery) (store.Page[AuditRow], error) {
	query.Orgs = caller.ApprovesIn()
	if org != "" {
		membership, err := caller.MembershipIn(org)
		if err != nil {
			return store.Page[AuditRow]{}, err
		}
		query.Orgs = nil
		if membership.CanApprove {
			query.Orgs = []string{org}
		}
	} else if caller.PlatformAdmin {
		query.Orgs = append(query.Orgs, "")
	}
	if len(query.Orgs) == 0 {
		return store.Page[AuditRow]{}, cluster.Refuse(cluster.Forbidden, "Only an org's admins can read its audit log.")
	}
	return s.Store.AuditRows(ctx, query)
}
