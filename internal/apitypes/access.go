package apitypes

import (
	"time"

	"slipway.dev/slipway/internal/cluster"
)

// Access is who has access to a cluster, and what the caller has and can request.
type Access struct {
	Personal     bool            `json:"personal" doc:"False for an org that has no access rules."`
	ClusterRoles []string        `json:"clusterRoles,omitempty" doc:"The caller's."`
	Requestable  []Requestable   `json:"requestable,omitempty"`
	Holders      []AccessHolder  `json:"holders" nullable:"false" doc:"Those who hold a token that has not expired."`
	Revoked      []AccessHolder  `json:"revoked,omitempty"`
	Requests     []AccessRequest `json:"requests,omitempty"`
}

// Requestable is a ClusterRole that the caller can ask for.
type Requestable struct {
	ClusterRole string `json:"clusterRole"`
	Longest     string `json:"longest"`
}

// AccessHolder is a user with their service account on a cluster.
type AccessHolder struct {
	User           string    `json:"user" doc:"Their id."`
	Name           string    `json:"name"`
	ServiceAccount string    `json:"serviceAccount,omitempty"`
	ClusterRoles   []string  `json:"clusterRoles,omitempty"`
	ExpiresAt      time.Time `json:"expiresAt,omitzero"`
	Ending         bool      `json:"ending,omitempty" doc:"True until the cluster has taken away what they have lost."`
	Fault          string    `json:"fault,omitempty"`
}

// AccessOrder asks for a ClusterRole on a cluster, for a time.
type AccessOrder struct {
	ClusterRole string `json:"clusterRole"`
	Duration    string `json:"duration" doc:"Such as 2h. It starts with the approval."`
	Reason      string `json:"reason"`
}

// AccessRequest is an AccessOrder that has been submitted.
type AccessRequest struct {
	ID string `json:"id"`
	AccessOrder
	Requester string        `json:"requester"`
	State     cluster.State `json:"state" enum:"pending,approved"`
	Missing   string        `json:"missing,omitempty" doc:"The approvals that it still needs."`
	Obstacle  string        `json:"obstacle,omitempty"`
	EndsAt    time.Time     `json:"endsAt" doc:"When it lapses or, once it is approved, when the access ends."`
}

// AccessUser names the user whose access is revoked or restored.
type AccessUser struct {
	User string `json:"user" doc:"An id, a name or an email address."`
}

// Server is what a kubeconfig needs to know of a cluster.
type Server struct {
	ID string `json:"id" doc:"The cluster's."`
	cluster.ServerAddress
}
