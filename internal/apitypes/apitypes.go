// Package apitypes holds the JSON bodies, paths and headers that the API's server and its client share.
package apitypes

// Prefix is the path under which the API lives.
const Prefix = "/api/v1"

// KeyHeader is the HTTP header that carries an idempotency key, which makes a POST safe to send again.
const KeyHeader = "Idempotency-Key"

// List is one page of a list.
type List[T any] struct {
	Items []T    `json:"items" nullable:"false"`
	Next  string `json:"next,omitempty" doc:"Send it as after to get the next page. The last page has none."`
}

// Paging holds the query parameters that select a page of a list.
type Paging struct {
	Limit int    `query:"limit" default:"100" minimum:"1" doc:"A page holds at most 1000."`
	After string `query:"after"`
}
