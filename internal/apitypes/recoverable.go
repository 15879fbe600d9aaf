package apitypes

// Recoverable is a cluster that Slipway made, and that its database does not manage.
type Recoverable struct {
	Name   string `json:"name"`
	Target string `json:"target,omitempty" doc:"The Git target that holds it. Without one, adopt the discovered cluster of that name."`
	Path   string `json:"path,omitempty" doc:"The path to adopt it from."`
}
