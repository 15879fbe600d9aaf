// Package access lets people into clusters as themselves. Each gets a service account of their own there, with the ClusterRoles
// that their org's rules give them, and short-lived tokens for it.
package access

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/platform"
	"slipway.dev/slipway/internal/policy"
	"slipway.dev/slipway/internal/request"
	"slipway.dev/slipway/internal/store"
	"slipway.dev/slipway/internal/workload"
)

// Service is the use cases. Every method that takes a caller checks their rights.
type Service struct {
	*platform.Platform
	Requests *request.Service
	// Open makes a client from an admin kubeconfig.
	Open func(kubeconfig []byte) (Cluster, error)
}

// Cluster is a workload.Client.
type Cluster interface {
	Server() cluster.ServerAddress
	Bind(ctx context.Context, account string, clusterRoles []string) error
	Unbind(ctx context.Context, account string, clusterRoles []string) error
	Delete(ctx context.Context, account string) error
	Token(ctx context.Context, account string, lifetime time.Duration) (cluster.Credential, error)
	Close()
}

// OpenWorkload is the Open of a real portal.
func OpenWorkload(kubeconfig []byte) (Cluster, error) { return workload.Open(kubeconfig) }

// subject is a cluster with all that decides who may enter it.
type subject struct {
	cluster.Cluster
	org config.Org
	// labelSets are its labels as they were approved, and with those on its hub.
	labelSets []map[string]string
	// labelsUnknown is set while its hub has not been read. Nobody gains access then.
	labelsUnknown bool
	revocations   []cluster.Revocation
	requests      []cluster.AccessRequest
}

func (s *Service) subjectNamed(ctx context.Context, q store.Queries, caller identity.Caller, org, name string) (subject, error) {
	if _, err := caller.MembershipIn(org); err != nil {
		return subject{}, err
	}
	c, err := q.Cluster(ctx, org, name)
	if err != nil {
		return subject{}, err
	}
	return s.subjectOf(ctx, q, c)
}

func (s *Service) subjectOf(ctx context.Context, q store.Queries, c cluster.Cluster) (sub subject, err error) {
	sub.Cluster = c
	sub.org, _ = s.Config.Org(c.Org)
	if c.Phase == cluster.Deleted {
		sub.org.Access = nil
	}
	profile, err := q.Profile(ctx, c.ID)
	if err != nil {
		return sub, err
	}
	onHub := map[string]string{}
	maps.Copy(onHub, profile.Labels)
	main, err := s.mainObject(ctx, q, c)
	if err != nil {
		return sub, err
	}
	if main != nil {
		maps.Copy(onHub, main.GetLabels())
	} else if hub := s.HubStatus(c.Hub); c.Hub != "" {
		sub.labelsUnknown = !hub.Initialized || hub.Fault != ""
	}
	sub.labelSets = []map[string]string{profile.Labels, onHub}
	sub.revocations, err = q.Revocations(ctx, c.ID)
	if err != nil {
		return sub, err
	}
	sub.requests, err = q.AccessRequests(ctx, []string{c.Org}, c.ID)
	return sub, err
}

// mainObject returns nil if the watches do not have it.
func (s *Service) mainObject(ctx context.Context, q store.Queries, c cluster.Cluster) (*driver.Object, error) {
	hub, watched := s.Hubs[c.Hub]
	if !watched {
		return nil, nil
	}
	reserved, reservedErr := q.ReservedObjects(ctx, c.ID)
	objects, objectsErr := hub.Observer.Objects(ctx, c)
	for _, object := range objects {
		if len(reserved) > 0 && driver.RefOf(object) == reserved[0] {
			return object, nil
		}
	}
	return nil, cmp.Or(reservedErr, objectsErr)
}

func (sub subject) isRevoked(userID string) bool {
	return slices.ContainsFunc(sub.revocations, func(r cluster.Revocation) bool { return r.User.ID == userID })
}

func (sub subject) rulesFor(actor policy.Actor) []config.AccessRule {
	if sub.isRevoked(actor.ID) {
		return nil
	}
	return actor.AccessRules(sub.org, sub.Cluster, sub.labelSets...)
}

// clusterRolesOf returns, sorted, what the rules give an actor, and what has been approved for them and is still allowed.
func (sub subject) clusterRolesOf(actor policy.Actor) (roles []string) {
	rules := sub.rulesFor(actor)
	for _, rule := range rules {
		if rule.OnRequest == 0 {
			roles = append(roles, rule.ClusterRole)
		}
	}
	for _, r := range sub.requests {
		if r.Requester.ID == actor.ID && r.State == cluster.Approved && policy.AllowsRequest(rules, r) {
			roles = append(roles, r.ClusterRole)
		}
	}
	return sortedSet(roles)
}

func sortedSet(lists ...[]string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
}

// mayEnter returns a refusal that says why an actor has no ClusterRole, if that is so.
func (sub subject) mayEnter(actor policy.Actor) error {
	switch {
	case sub.Phase == cluster.Deleted:
		return cluster.Refuse(cluster.NotFound, "%s has been deleted.", sub.Name)
	case len(sub.org.Access) == 0:
		return cluster.Refuse(cluster.Forbidden, "%s gives no personal access. An operator can turn it on with access.", sub.org.Title)
	case sub.isRevoked(actor.ID):
		return cluster.Refuse(cluster.Forbidden, "An admin has revoked your access to %s.", sub.Name)
	case sub.labelsUnknown:
		return cluster.Refuse(cluster.Conflict, "Hub %s could not be read just now. Try again.", sub.Hub)
	case len(sub.clusterRolesOf(actor)) == 0:
		return cluster.Refuse(cluster.Forbidden, "Your role gives you no access to %s. slipway access list shows what you can request.", sub.Name)
	}
	return nil
}

func (sub subject) audit(ctx context.Context, tx *store.Tx, actor cluster.Person, action, detail string) error {
	return tx.Audit(ctx, store.AuditRow{Actor: actor, Action: action, Org: sub.Org, Subject: sub.Name, Cluster: sub.Name, Detail: detail})
}
