package config

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
)

// Pipeline trusts the tokens that a CI system or a Kubernetes cluster gives its jobs.
type Pipeline struct {
	// Name identifies the pipeline. It is required.
	Name string `json:"name"`
	// Issuer is the URL of the issuer of the jobs' tokens. It is required.
	Issuer string `json:"issuer"`
	// Audience is the audience that a token must have. It is required.
	Audience string `json:"audience"`
	// Role is `viewer` or `member`, since a pipeline never approves. It is required.
	Role string `json:"role"`
	// Claims gives the value, or the list of values, that each claim of a token must match. A value that ends in `*` matches all that
	// begin with the text before it. One claim must say whose jobs are meant, with no `*`, such as `repository_id`, `project_id` or
	// `sub`.
	Claims map[string]ClaimValues `json:"claims"`
	// CAFile is a file of certificates to trust when reading the issuer's keys.
	CAFile string `json:"caFile,omitempty"`
	// Token is sent when reading the issuer's keys, which a Kubernetes API server shows only to service accounts.
	Token SecretSource `json:"token,omitzero"`
}

// ClaimValues are those that a claim may have. One that ends in * stands for all that begin like it.
type ClaimValues []string

// UnmarshalJSON also takes a single value, and numbers and booleans as their text, since people write IDs without quotes.
func (v *ClaimValues) UnmarshalJSON(data []byte) error {
	var items []json.RawMessage
	if json.Unmarshal(data, &items) != nil {
		items = []json.RawMessage{data}
	}
	*v = nil
	for _, item := range items {
		text := string(item)
		if strings.ContainsAny(text[:1], "[{") {
			return errors.New("must be a value, or a list of values")
		}
		_ = json.Unmarshal(item, &text) // What is no JSON string stays as it was written.
		*v = append(*v, text)
	}
	return nil
}

// Allows reports whether a claim's value is among them.
func (v ClaimValues) Allows(value string) bool {
	return value != "" && slices.ContainsFunc(v, func(allowed string) bool {
		prefix, isPattern := strings.CutSuffix(allowed, "*")
		return value == allowed || isPattern && strings.HasPrefix(value, prefix)
	})
}

// ownerClaims say whose job it is. Every customer of a CI service can give the others any value.
var ownerClaims = []string{
	"sub", "repository", "repository_id", "repository_owner", "repository_owner_id",
	"project_id", "project_path", "namespace_id", "namespace_path",
}

func (m *problems) pipelines(list cluster.Path, pipelines []Pipeline) {
	names := map[string]bool{}
	for i, pipeline := range pipelines {
		key := list.Index(i)
		m.uniqueName(key.Key("name"), pipeline.Name, names)
		m.address(key.Key("issuer"), pipeline.Issuer)
		m.required(key.Key("audience"), pipeline.Audience)
		m.exists(key.Key("caFile"), pipeline.CAFile)
		m.secret(key.Key("token"), pipeline.Token)
		if pipeline.Role != "viewer" && pipeline.Role != "member" {
			m.add(key.Key("role"), "must be viewer or member, since a pipeline never approves")
		}
		namesOwner := func(claim string) bool {
			values := pipeline.Claims[claim]
			return len(values) > 0 && !slices.ContainsFunc(values, func(value string) bool { return strings.HasSuffix(value, "*") })
		}
		if !slices.ContainsFunc(ownerClaims, namesOwner) {
			m.add(key.Key("claims"), "must say whose jobs are meant, with no *, in one of: %s", strings.Join(ownerClaims, ", "))
		}
	}
}

// Pipeline returns the org's pipeline of that name.
func (o Org) Pipeline(name string) (Pipeline, bool) {
	return find(o.Pipelines, func(p Pipeline) bool { return p.Name == name })
}
