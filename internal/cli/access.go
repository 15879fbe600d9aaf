package cli

import (
	"cmp"
	"context"
	"strings"

	"slipway.dev/slipway/internal/apitypes"
)

// Access prints what the user has on a cluster, who has access now, and the open requests for more.
func (s *Session) Access(ctx context.Context, name string) error {
	if err := s.resolveOrg(ctx); err != nil {
		return err
	}
	access, err := s.Client.Access(ctx, s.Org, name)
	if err != nil {
		return err
	}
	if printEncoded(s.Out, s.Output, access) {
		return nil
	}
	about := facts{plainRow("You have:", cmp.Or(strings.Join(access.ClusterRoles, ", "), "no access"))}
	for _, r := range access.Requestable {
		about.add("You can request", plain(r.ClusterRole+", for up to "+r.Longest))
	}
	for _, h := range access.Holders {
		state := "until " + formatTime(h.ExpiresAt)
		if h.Ending {
			state = strings.TrimSpace("which has not yet been ended. " + h.Fault)
		}
		about.add("Holder", plain(h.Name+" has "+strings.Join(h.ClusterRoles, ", ")+" "+state))
	}
	for _, h := range access.Revoked {
		about.add("Revoked", plain(h.Name))
	}
	for _, r := range access.Requests {
		about.add("Request "+r.ID, plain(r.Requester+", "+r.ClusterRole+" for "+r.Duration+", "+string(r.State)+": "+r.Reason))
	}
	s.Out.columns(about...)
	return nil
}

// RequestAccess asks for a ClusterRole on a cluster.
func (s *Session) RequestAccess(ctx context.Context, name string, order apitypes.AccessOrder) error {
	if err := s.resolveOrg(ctx); err != nil {
		return err
	}
	r, err := s.Client.RequestAccess(ctx, s.Org, name, order)
	if err == nil && !printEncoded(s.Out, s.Output, r) {
		s.Out.Linef("Request %s needs %s.", r.ID, r.Missing)
	}
	return err
}

// ChangeAccess approves or ends a request, or revokes or restores a user, and prints the result.
func (s *Session) ChangeAccess(ctx context.Context, name, verb, subject string) error {
	err := s.resolveOrg(ctx)
	switch {
	case err != nil:
	case verb == "revoke", verb == "restore":
		err = s.Client.SetRevoked(ctx, s.Org, name, subject, verb == "revoke")
	default:
		err = s.Client.DecideAccess(ctx, s.Org, name, subject, verb)
	}
	if err != nil {
		return err
	}
	return s.Access(ctx, name)
}
