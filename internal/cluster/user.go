package cluster

// Person is someone as history remembers them.
type Person struct {
	// ID is made of the issuer and the subject. Name and Email are for display, never for access.
	ID    string `json:"id"`
	Name  string `json:"name"`
	Email string `json:"email,omitempty"`
}

// User is a signed-in Person with the groups that the identity provider sent.
type User struct {
	Person
	Groups []string `json:"groups"`
}
