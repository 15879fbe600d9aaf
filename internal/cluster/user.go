package cluster

import "strings"

// Person is someone as history remembers them.
type Person struct {
	// ID is made of the issuer and the subject. Name is for display, and so is an Email that is not verified.
	ID    string `json:"id"`
	Name  string `json:"name"`
	Email string `json:"email,omitempty"`
}

// Slipway is the requester of what Slipway does by itself. No provider's user can have its ID.
var Slipway = Person{ID: "slipway", Name: "Slipway"}

// User is a signed-in Person with the groups that the identity provider sent.
type User struct {
	Person
	Groups []string `json:"groups"`
	// EmailVerified is the provider's word that Email is this user's.
	EmailVerified bool `json:"emailVerified,omitempty"`
}

// Identity returns the two halves of the ID. Someone whom no provider has signed in has neither.
func (p Person) Identity() (realm, subject string) {
	if realm, subject, ok := strings.Cut(p.ID, "#"); ok {
		return realm, subject
	}
	return "", ""
}

// PipelineRealm is the realm of the identities of CI jobs. Their subject is ORG/PIPELINE/SOURCE.
const PipelineRealm = "slipway:pipeline"

// IsPipeline reports whether this is a CI job, and no human.
func (p Person) IsPipeline() bool { return strings.HasPrefix(p.ID, PipelineRealm+"#") }
