package store

import (
	"context"
	"time"

	"slipway.dev/slipway/internal/cluster"
)

// maxVersions is how many earlier versions of a request are kept.
const maxVersions = 50

// RequestVersion is a request as it was before an edit.
type RequestVersion struct {
	// Number counts from 1 within the request.
	Number     int
	Digest     string
	ReplacedAt time.Time
	// Spec and Plan are not set in a list.
	Spec cluster.Spec
	Plan cluster.Plan
}

func versionFields(v *RequestVersion) []any {
	return []any{&v.Number, &v.Digest, millis{&v.ReplacedAt}}
}

// KeepVersion stores a request as it is now, before an edit replaces it.
func (tx *Tx) KeepVersion(ctx context.Context, r cluster.Request) error {
	number, err := one(ctx, tx.Queries, "version", single[int],
		`SELECT COALESCE(MAX(number), 0) + 1 FROM request_versions WHERE request_id = $1`, r.ID)
	if err != nil {
		return err
	}
	if err := tx.exec(ctx, `DELETE FROM request_versions WHERE request_id = $1 AND number <= $2`, r.ID, number-maxVersions); err != nil {
		return err
	}
	return tx.exec(ctx, `INSERT INTO request_versions (request_id, number, digest, spec, plan, replaced_at) VALUES ($1, $2, $3, $4, $5, $6)`,
		r.ID, number, r.Digest, asJSON{&r.Spec}, asJSON{&r.Plan}, millis{&tx.Now})
}

// RequestVersions lists a request's earlier versions, oldest first.
func (q Queries) RequestVersions(ctx context.Context, requestID string) ([]RequestVersion, error) {
	return all(ctx, q, versionFields,
		`SELECT number, digest, replaced_at FROM request_versions WHERE request_id = $1 ORDER BY number`, requestID)
}

// RequestVersion returns one earlier version of a request.
func (q Queries) RequestVersion(ctx context.Context, requestID string, number int) (RequestVersion, error) {
	fields := func(v *RequestVersion) []any { return append(versionFields(v), asJSON{&v.Spec}, asJSON{&v.Plan}) }
	return one(ctx, q, "version", fields,
		`SELECT number, digest, replaced_at, spec, plan FROM request_versions WHERE request_id = $1 AND number = $2`, requestID, number)
}

// LastDigestActedOn returns the digest that a request had when a user last decided or commented on it, or "".
func (q Queries) LastDigestActedOn(ctx context.Context, requestID, userID string) (string, error) {
	return oneOrZero(ctx, q, single[string],
		`SELECT digest FROM audit WHERE request_id = $1 AND actor_id = $2 ORDER BY id DESC LIMIT 1`, requestID, userID)
}

// ResubmissionOf returns the id of the latest request that takes another up again, or "".
func (q Queries) ResubmissionOf(ctx context.Context, r cluster.Request) (string, error) {
	return oneOrZero(ctx, q, single[string],
		`SELECT id FROM requests WHERE resubmits = $1 AND resubmits <> '' ORDER BY created_at DESC LIMIT 1`, r.ID)
}

// LastRequestForName returns the id of the last request for the newest of an org's clusters of a name, or "".
// That cluster may never have existed.
func (q Queries) LastRequestForName(ctx context.Context, org, name string) (string, error) {
	return oneOrZero(ctx, q, single[string],
		`SELECT last_request_id FROM clusters WHERE org = $1 AND name = $2 ORDER BY phase = 'Deleted', created_at DESC LIMIT 1`, org, name)
}
