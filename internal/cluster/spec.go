package cluster

// Spec is what a user chose.
type Spec struct {
	Org        string            `json:"org"`
	Name       string            `json:"name"`
	Template   string            `json:"template"`
	Target     string            `json:"target"`
	Credential string            `json:"credential,omitempty"`
	Labels     map[string]string `json:"labels,omitempty"`
	Lifetime   string            `json:"lifetime,omitempty"`
	// Choices holds the option that was picked for each of the template's choices, by the choice's name.
	Choices map[string]string `json:"choices,omitempty"`
	// Values is YAML text as the user wrote it, comments included.
	Values string `json:"values"`
	// Options is YAML text for what the driver needs beside the values.
	Options string `json:"options,omitempty"`
	// Allocations go into the rendered objects, and stay out of Values so that a copy gets its own.
	Allocations Allocations `json:"allocations,omitempty"`
}

// The marks that Slipway puts on objects. Users cannot set any key under MarkPrefix.
const (
	MarkPrefix = "slipway.dev/"
	// OrgLabel is on every object that a Plan holds.
	OrgLabel = MarkPrefix + "org"
	// ClusterLabel is on every object that a Plan holds, but for shared ones.
	ClusterLabel = MarkPrefix + "cluster"
	// AddOnLabel is on the objects that come from a template's files rather than from its driver.
	AddOnLabel = MarkPrefix + "add-on"
	// RevisionAnnotation is on a cluster's main object from its second revision on.
	// It tells a change that has reached the hub from one that is still on its way through Git.
	RevisionAnnotation = MarkPrefix + "revision"
	// RequestAnnotation names the request that last applied a main object to a hub. Like a commit's trailer,
	// it is no part of the Plan, and lets a retry tell its own write from another request's.
	RequestAnnotation = MarkPrefix + "request"
)
