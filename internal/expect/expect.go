// Package expect holds the assertions that tests share.
package expect

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"slipway.dev/slipway/internal/cluster"
)

// Explain words an error with the problems that it holds.
func Explain(err error) string {
	if refusal, ok := errors.AsType[*cluster.Error](err); ok {
		return fmt.Sprint(refusal.Message, " ", refusal.Problems)
	}
	return fmt.Sprint(err)
}

// NoError ends a test on an error.
func NoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(Explain(err))
	}
}

// Err drops the result of a call.
func Err[T any](_ T, err error) error { return err }

// Equal compares deeply.
func Equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// Contains checks that a value, when printed, holds each of the texts.
func Contains(t testing.TB, value any, texts ...string) {
	t.Helper()
	printed := fmt.Sprint(value)
	for _, text := range texts {
		if !strings.Contains(printed, text) {
			t.Errorf("%q is missing from %s", text, printed)
		}
	}
}

// Refused checks that an error is a refusal with a code, and that it or its problems say each of the texts.
func Refused(t testing.TB, err error, code cluster.ErrorCode, texts ...string) {
	t.Helper()
	if cluster.CodeOf(err) != code {
		t.Fatalf("got %s, want a refusal with code %s", Explain(err), code)
	}
	Contains(t, Explain(err), texts...)
}

// State checks a request's state, and that its outcome says each of the texts.
func State(t testing.TB, r cluster.Request, state cluster.State, texts ...string) {
	t.Helper()
	if r.State != state {
		t.Fatalf("the request is %s (%s), want it %s", r.State, r.Outcome, state)
	}
	Contains(t, r.Outcome, texts...)
}
