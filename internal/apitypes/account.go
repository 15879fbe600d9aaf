package apitypes

// Me is the caller.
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

// Secret is a new API token. It cannot be read again.
type Secret struct {
	Token string `json:"token,omitempty"`
}

// LoginPage is where a user types a Login's code.
const LoginPage = "/account/terminal"

// LoginRequest begins the login of a terminal.
type LoginRequest struct {
	Machine string `json:"machine" minLength:"1" doc:"The token is named after it."`
}

// Login is a terminal's wait for its user.
type Login struct {
	Code string `json:"code" doc:"For the user to type at /account/terminal, within 10 minutes."`
	LoginPoll
}

// LoginPoll proves that the caller began a Login.
type LoginPoll struct {
	Secret string `json:"secret"`
}
