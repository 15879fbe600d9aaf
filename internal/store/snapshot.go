package store

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"k8s.io/utils/lru"

	"slipway.dev/slipway/internal/cluster"
)

// snapshots holds decoded templates by their hash. They are large, never change, and are shared by many requests.
var snapshots = lru.New(32)

// Template returns the template as it was when the request was submitted.
func (q Queries) Template(ctx context.Context, r cluster.Request) (cluster.Template, error) {
	hash, err := one(ctx, q, "template", single[string], `SELECT template_hash FROM requests WHERE id = $1`, r.ID)
	if err != nil {
		return cluster.Template{}, err
	}
	return q.Snapshot(ctx, hash)
}

// Snapshot returns a stored template by its hash. Callers share its slices and maps, and must not change them.
func (q Queries) Snapshot(ctx context.Context, hash string) (cluster.Template, error) {
	if cached, found := snapshots.Get(hash); found {
		return cached.(cluster.Template), nil
	}
	template, err := one(ctx, q, "template", func(t *cluster.Template) []any { return []any{asJSON{t}} },
		`SELECT template FROM template_snapshots WHERE hash = $1`, hash)
	if err == nil {
		snapshots.Add(hash, template)
	}
	return template, err
}

// PutSnapshot stores a template, and returns its hash.
func (tx *Tx) PutSnapshot(ctx context.Context, template cluster.Template) (string, error) {
	snapshot, err := json.Marshal(template)
	if err != nil {
		return "", fmt.Errorf("encoding template %s: %w", template.Name, err)
	}
	hash := fmt.Sprintf("%x", sha256.Sum256(snapshot))
	return hash, tx.exec(ctx, `INSERT INTO template_snapshots (hash, template) VALUES ($1, $2) ON CONFLICT DO NOTHING`, hash, string(snapshot))
}
