package cluster

// Person is someone as history remembers them.
type Person struct {
	// ID is made of the issuer and the subject. Name and Email are for display, never for access.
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
}
