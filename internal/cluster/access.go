package cluster

import "time"

// Account is one user's service account on one cluster.
type Account struct {
	ClusterID, Org string
	// Endpoint is the name of one of the cluster's endpoints, if it has several.
	Endpoint string
	User     Person
	// Name is that of the service account.
	Name        string
	AdminSecret SecretKey
	// ClusterRoles are all that may be bound to it. They are stored before they are bound.
	ClusterRoles []string
	// ExpiresAt is when its last token expires.
	ExpiresAt time.Time
	// Fault says why the cluster does not yet have the bindings that it should.
	Fault string
}

// Revocation keeps a user out of a cluster, whatever their role.
type Revocation struct {
	User Person
	By   string
}

// AccessRequest asks for a ClusterRole on one cluster, for a time.
type AccessRequest struct {
	ID, Org            string
	ClusterID, Cluster string
	Requester          Person
	ClusterRole        string
	Duration           Duration
	Reason             string
	// State is Pending, Approved, Rejected or Withdrawn.
	State     State
	Approvers []Person
	CreatedAt time.Time
	// EndsAt is when it lapses or, once it is approved, when the access ends.
	EndsAt time.Time
}

// String words what is asked for, as in "cluster-admin on payments for 2h".
func (r AccessRequest) String() string {
	return r.ClusterRole + " on " + r.Cluster + " for " + r.Duration.String()
}

// ServerAddress is how to reach a cluster's API server. It holds no secret.
type ServerAddress struct {
	URL           string `json:"url"`
	CA            []byte `json:"certificateAuthority,omitempty"`
	TLSServerName string `json:"tlsServerName,omitempty"`
}

// Credential is a short-lived token for a cluster.
type Credential struct {
	Server    ServerAddress `json:"server"`
	Token     string        `json:"token"`
	ExpiresAt time.Time     `json:"expiresAt"`
}
