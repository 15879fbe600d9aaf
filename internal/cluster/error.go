package cluster

import (
	"errors"
	"fmt"
)

// Code is the kind of an Error. Pages and the API map it to an HTTP status.
type Code string

// NotFound also stands for what belongs to another org, so that names cannot be probed.
const (
	Unauthenticated Code = "unauthenticated"
	Forbidden       Code = "forbidden"
	NotFound        Code = "not-found"
	Conflict        Code = "conflict"
	TooLarge        Code = "too-large"
	Invalid         Code = "invalid"
)

// Error is a refusal whose message is fit to show. Any other error is a fault, and is only logged.
type Error struct {
	Code     Code
	Message  string
	Problems Problems
}

func (e *Error) Error() string { return e.Message }

// Refuse returns an Error.
func Refuse(code Code, format string, args ...any) error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// CodeOf returns the Code of err, or "" when err is nil or a fault.
func CodeOf(err error) Code {
	if refusal, ok := errors.AsType[*Error](err); ok {
		return refusal.Code
	}
	return ""
}

// Outage is an error from something that Slipway depends on, such as the database, being down. Only its Message may be shown to
// users.
type Outage struct {
	Message string
	Cause   error
}

func (o *Outage) Error() string { return o.Cause.Error() }
func (o *Outage) Unwrap() error { return o.Cause }
