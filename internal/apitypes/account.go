package apitypes

// Me describes the signed-in user and their orgs.
type Me struct {
	ID            string   `json:"id"`
	Name          string   `json:"name"`
	Email         string   `json:"email,omitempty"`
	Groups        []string `json:"groups,omitempty"`
	PlatformAdmin bool     `json:"platformAdmin"`
	Orgs          []Org    `json:"orgs" nullable:"false"`
}

// Org is what the caller may do in one org.
type Org struct {
	Name       string `json:"name"`
	Title      string `json:"title"`
	Role       string `json:"role"`
	CanRequest bool   `json:"canRequest"`
	CanApprove bool   `json:"canApprove"`
}

// Secret carries a new API token. The server keeps only its hash, so it cannot be read again.
type Secret struct {
	Token string `json:"token,omitempty"`
}

// LoginPage is the URL path of the page where a user types the code that slipway login shows.
const LoginPage = "/account/terminal"

// LoginRequest is the body with which slipway login starts to sign in.
type LoginRequest struct {
	Machine string `json:"machine" minLength:"1" doc:"The token is named after it."`
}

// Login is a command-line sign-in that waits for the user to type its code into the portal.
type Login struct {
	Code string `json:"code" doc:"For the user to type at /account/terminal, within 10 minutes."`
	LoginPoll
}

// LoginPoll is the body with which slipway login asks whether the code has been typed. Its secret identifies the sign-in.
type LoginPoll struct {
	Secret string `json:"secret"`
}
