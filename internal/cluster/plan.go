package cluster

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Operation is what a request does to a cluster.
type Operation string

// The operations.
const (
	Create Operation = "create"
	Update Operation = "update"
	Delete Operation = "delete"
	// Adopt takes over the objects of a discovered cluster as they are.
	Adopt Operation = "adopt"
)

// Ref identifies an object on a hub. Kinds collide across back ends, so the group is part of it.
type Ref struct {
	Group     string `json:"group,omitempty"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
}

func (r Ref) String() string { return r.Kind + "/" + r.Name }

// IsNamespace reports whether the object is a Namespace, which takes all that is in it along when it is deleted.
func (r Ref) IsNamespace() bool { return r.Group == "" && r.Kind == "Namespace" }

// Object is one rendered manifest.
type Object struct {
	Ref
	// Manifest is a YAML document that ends in a newline.
	Manifest string `json:"manifest"`
	// Main marks the one object that stands for the cluster.
	Main bool `json:"main,omitempty"`
	// Shared objects serve several clusters of an org, and go with their last user.
	Shared bool `json:"shared,omitempty"`
	// AddOn marks an object from the template's files.
	AddOn bool `json:"addOn,omitempty"`
	// HubWide objects must not share their name with one of their kind in any other namespace.
	HubWide bool `json:"hubWide,omitempty"`
	// Teardown orders deletion: an object goes once all with a lower number are gone.
	Teardown int `json:"teardown,omitempty"`
	// Wave orders deletion through Git more coarsely: each wave is one commit, made once those before it are gone from the hub.
	Wave int `json:"wave,omitempty"`
	// UID is that of the live object that an adoption takes over.
	UID string `json:"uid,omitempty"`
}

// File is a file of a Git repository that a Plan writes.
type File struct {
	Path    string `json:"path"`
	Content string `json:"content"`
	// SharedObject is set on a file that holds a Shared object.
	SharedObject Ref `json:"sharedObject,omitzero"`
	// Entry is set if Content is only the cluster's part of a file that holds others too.
	Entry bool `json:"entry,omitempty"`
	// Replaces is the Checksum of what a person made of the file, if this plan accepts that.
	Replaces string `json:"replaces,omitempty"`
}

// Plan is exactly what a request writes or, for Delete, removes.
type Plan struct {
	Operation    Operation `json:"operation"`
	Org          string    `json:"org"`
	Cluster      string    `json:"cluster"`
	Target       string    `json:"target"`
	BaseRevision int       `json:"baseRevision"`
	// Objects are in the order in which they are applied.
	Objects []Object `json:"objects"`
	// InGit is set if the target is a Git repository.
	InGit bool `json:"inGit,omitempty"`
	// Files and Index are set for a Git target. The index file is shared with other
	// clusters, so its edit is replayed on each tip and is not part of the payload.
	Files []File `json:"files,omitempty"`
	Index string `json:"index,omitempty"`
	// LaterStages are set on a Delete that takes several commits.
	LaterStages []TeardownStage `json:"remnants,omitempty"`

	// Origin is set for a cluster that was adopted with files of its own.
	Origin *AdoptedFiles `json:"origin,omitempty"`
	// Unmarked is set if the objects reach the hub without Slipway's labels and annotations, as when a chart renders them.
	Unmarked bool `json:"unmarked,omitempty"`

	// Lifetime is zero for a cluster that does not expire.
	Lifetime Duration `json:"lifetime,omitempty"`

	// CatchUp is what was ahead of the database when the plan was read from the hub or from Git.
	CatchUp TargetAhead `json:"catchUp,omitzero"`

	// The fields below describe the payload, so the digest need not cover them.

	// RefreshesTemplate is set on an update that leaves the cluster's snapshot of its template for the catalog's.
	RefreshesTemplate bool `json:"refreshesTemplate,omitempty"`
	// CredentialSum is the Checksum of the credential's settings that the objects were rendered with.
	CredentialSum string `json:"credentialSum,omitempty"`
	// Uncounted names the fields and objects that the plan accepts from Git, and that have no place in the values.
	Uncounted []string `json:"uncounted,omitempty"`
	// Summary is the Effect as it was reviewed. The digest covers the part of it that comes from the hub.
	EffectSummary
}

// Manifests returns the objects as one YAML stream.
func (p Plan) Manifests() string {
	documents := make([]string, len(p.Objects))
	for i, object := range p.Objects {
		documents[i] = object.Manifest
	}
	return strings.Join(documents, "---\n")
}

// MainObject returns the object that stands for the cluster, or the zero Object.
func (p Plan) MainObject() Object {
	for _, object := range p.Objects {
		if object.Main {
			return object
		}
	}
	return Object{}
}

// AddOns returns the objects that come from the template's files.
func (p Plan) AddOns() []Object {
	return slices.DeleteFunc(slices.Clone(p.Objects), func(object Object) bool { return !object.AddOn })
}

// Revision is the one that the plan makes. A plan that catches up passes over those that the database has missed.
func (p Plan) Revision() int { return max(p.BaseRevision, p.CatchUp.Revision) + 1 }

// CatchesUp reports whether the plan is an update that brings the database in line with the hub or Git.
func (p Plan) CatchesUp() bool { return p.Operation == Update && !p.CatchUp.IsZero() }

// RecreatesMain reports whether the review showed that the main object is gone, and is created anew.
func (p Plan) RecreatesMain() bool {
	return slices.Contains(p.Drift, Drift{Ref: p.MainObject().Ref, Overwritten: true})
}

// IsEntry reports whether the cluster is one entry of a values file, from which a chart renders its objects.
func (p Plan) IsEntry() bool {
	return slices.ContainsFunc(p.Files, func(file File) bool { return file.Entry })
}

// HasObject reports whether ref is one of the plan's objects.
func (p Plan) HasObject(ref Ref) bool {
	return slices.ContainsFunc(p.Objects, func(object Object) bool { return object.Ref == ref })
}

// AcceptsEdits reports whether the plan takes files as people have made them. A deletion's Files are those of an earlier plan.
func (p Plan) AcceptsEdits() bool {
	return p.Operation == Update && slices.ContainsFunc(p.Files, func(file File) bool { return file.Replaces != "" })
}

// Digest is what an approval names. It lists its inputs one by one, so that
// stored approvals still hold when Plan gains a field.
func (p Plan) Digest() string {
	parts := []string{string(p.Operation), p.Org, p.Cluster, p.Target, strconv.Itoa(p.BaseRevision), p.Manifests(), p.Index}
	for _, file := range p.Files {
		parts = append(parts, file.Path, file.Content)
		if file.Replaces != "" {
			parts = append(parts, file.Replaces)
		}
	}
	for _, stage := range p.LaterStages {
		parts = append(parts, strconv.Itoa(stage.Wave))
		for _, file := range stage.Files {
			parts = append(parts, file.Path, file.Content)
		}
	}
	if p.Lifetime > 0 {
		parts = append(parts, p.Lifetime.String())
	}
	if p.Operation == Adopt {
		for _, object := range p.Objects {
			parts = append(parts, object.UID)
		}
	}
	if ahead := p.CatchUp; !ahead.IsZero() {
		parts = append(parts, strconv.Itoa(ahead.Revision), ahead.UID, ahead.RequestID)
	}
	parts = append(parts, p.digestParts()...)
	var framed []byte
	for _, part := range parts {
		framed = fmt.Appendf(framed, "%d:%s", len(part), part)
	}
	return Checksum(string(framed))
}

// Checksum names a text without holding it.
func Checksum(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "sha256:" + hex.EncodeToString(sum[:])
}

// FileAt returns the file with a path, or the zero File.
func FileAt(files []File, path string) File {
	if i := slices.IndexFunc(files, func(file File) bool { return file.Path == path }); i >= 0 {
		return files[i]
	}
	return File{}
}
