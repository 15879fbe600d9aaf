package apitypes

import (
	"encoding/json"

	"slipway.dev/slipway/internal/cluster"
)

// Submission asks for a cluster to be created, updated or deleted.
// An update keeps whatever it leaves out.
type Submission struct {
	Kind    cluster.Operation `json:"kind" enum:"create,update,delete"`
	Cluster string            `json:"cluster"`
	RequestFields
	BaseRevision *int `json:"baseRevision,omitempty" doc:"The revision that an update or delete starts from. The default is the current one."`
}

// Edit is the body of a call that changes an open request. Fields that it leaves out keep their values.
type Edit struct {
	Cluster string `json:"cluster,omitempty" doc:"Only a create can change its name."`
	RequestFields
}

// RequestFields holds the fields that a Submission and an Edit share: the template, the target, the values and so on.
type RequestFields struct {
	Template string `json:"template,omitempty"`
	Target   string `json:"target,omitempty" doc:"The default is the org's first."`
	Paste
	Set             []string                   `json:"set,omitempty" doc:"Edits to the values, like Helm's --set, typed by the schema."`
	Credential      string                     `json:"credential,omitempty"`
	Options         map[string]json.RawMessage `json:"options,omitzero"`
	OptionsYAML     *string                    `json:"optionsYAML,omitempty" doc:"The options as YAML text, in place of options."`
	SetOptions      []string                   `json:"setOptions,omitempty" doc:"As set, for the options."`
	Labels          map[string]string          `json:"labels,omitzero"`
	Choices         map[string]string          `json:"choices,omitempty" doc:"The option for some of the template's choices."`
	Lifetime        string                     `json:"lifetime,omitempty"`
	Reason          string                     `json:"reason,omitempty"`
	RefreshTemplate bool                       `json:"refreshTemplate,omitempty" doc:"Makes an update use the catalog's current template."`
	AcceptLeftOut   bool                       `json:"acceptLeftOut,omitempty" doc:"Goes on although an import leaves settings out."`
	Reviewed
}

// Paste is YAML input, as text or as files. It holds either values or manifests to import.
type Paste struct {
	Values  *string  `json:"values,omitempty" doc:"YAML text: values, or manifests to import."`
	Uploads []Upload `json:"uploads,omitempty" maxItems:"200" doc:"Files of the same, layered over values in order."`
}

// Upload is one file of values or manifests. Its bytes need not be UTF-8.
type Upload struct {
	Name    string `json:"name" minLength:"1" maxLength:"1024" doc:"What its problems give as their source."`
	Content []byte `json:"content"`
}

// Reviewed carries the digest of a preview, so that a submission is refused if its manifests differ from the previewed ones.
type Reviewed struct {
	Digest string `json:"digest,omitempty" doc:"A preview's digest. If the request would have another, it is refused."`
}

// Preview is the result of a dry run: the request that a submission would make.
type Preview struct {
	Digest       string            `json:"digest"`
	Kind         cluster.Operation `json:"kind"`
	Org          string            `json:"org"`
	Cluster      string            `json:"cluster"`
	Template     string            `json:"template"`
	Target       string            `json:"target"`
	BaseRevision int               `json:"baseRevision"`
	Lifetime     string            `json:"lifetime,omitempty"`
	Chosen
	Payload
	CostChange
	Unchanged       bool                `json:"unchanged,omitempty" doc:"True for an update that would only write the current revision again."`
	Changes         []cluster.Change    `json:"changes,omitempty"`
	Warnings        []Finding           `json:"warnings,omitempty"`
	Unchecked       string              `json:"unchecked,omitempty" doc:"Why there was no full dry run on the hub."`
	Rule            string              `json:"rule,omitempty"`
	ApprovalsNeeded int                 `json:"approvalsNeeded"`
	Quotas          []Quota             `json:"quotas,omitempty"`
	Allocations     map[string][]string `json:"allocations,omitempty"`
	Command         string              `json:"command,omitempty" doc:"The shell command that submits the same."`
}

// Chosen holds the values, options, labels and credential that are stored for a cluster.
type Chosen struct {
	Choices     map[string]string `json:"choices,omitempty"`
	Values      string            `json:"values"`
	OptionsYAML string            `json:"optionsYAML,omitempty"`
	Labels      map[string]string `json:"labels,omitempty"`
	Credential  string            `json:"credential,omitempty"`
}

// Payload holds the manifests and Git files that a request writes, and their diff against the current revision.
type Payload struct {
	Manifests     string `json:"manifests" doc:"For a delete, what is removed."`
	Files         []File `json:"files,omitempty" doc:"What goes into Git."`
	Diff          string `json:"diff"`
	SameManifests bool   `json:"sameManifests,omitempty" doc:"True for an update whose diff has only the revision."`
	ValuesDiff    string `json:"valuesDiff,omitempty" doc:"What an update changes in the values and options."`
}

// File is a file that a request writes to a Git repository.
type File struct {
	Path    string `json:"path"`
	Content string `json:"content"`
	Entry   bool   `json:"entry,omitempty" doc:"True if the content is only the cluster's part of a file that holds others too."`
}
