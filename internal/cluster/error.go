package cluster

import (
	"errors"
	"fmt"
	"runtime/debug"
)

// ErrorCode is the kind of an Error. Pages and the API map it to an HTTP status.
type ErrorCode string

// NotFound also stands for what belongs to another org, so that names cannot be probed.
const (
	Unauthenticated ErrorCode = "unauthenticated"
	Forbidden       ErrorCode = "forbidden"
	NotFound        ErrorCode = "not-found"
	Conflict        ErrorCode = "conflict"
	TooLarge        ErrorCode = "too-large"
	Invalid         ErrorCode = "invalid"
	// Malformed is for an address whose query cannot be understood.
	Malformed ErrorCode = "malformed"
)

// Error is a refusal whose message is fit to show. Any other error is a fault, and is only logged.
type Error struct {
	Code     ErrorCode
	Message  string
	Problems Problems
}

func (e *Error) Error() string { return e.Message }

// Refuse returns an Error.
func Refuse(code ErrorCode, format string, args ...any) error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// CodeOf returns the ErrorCode of err, or "" when err is nil or a fault.
func CodeOf(err error) ErrorCode {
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

// IsRefusal reports whether an error is an answer for the user, rather than a fault.
func IsRefusal(err error) bool {
	_, refused := errors.AsType[*Error](err)
	return refused
}

// RecoverInto turns a panic into an error, when it is deferred. One cluster's odd data then cannot end the process.
func RecoverInto(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
	}
}
