package delivery

import (
	"context"
	"time"

	"slipway.dev/slipway/internal/cluster"
)

// FolderBuilder is a Target whose files a GitOps engine builds before they reach the hub.
type FolderBuilder interface {
	// BuildFolder builds the org's folder with and without a job's edits. It may use anything that was read after notBefore.
	// It returns an AlteredError if the difference is not the plan's objects, and another refusal if the folder does not build.
	BuildFolder(ctx context.Context, job Job, notBefore time.Time) (cluster.GitBuild, error)
}

// AlteredError is the refusal of a plan that the repository would turn into something else than what is approved.
type AlteredError struct{ Refusal error }

func (e AlteredError) Error() string { return e.Refusal.Error() }

func (e AlteredError) Unwrap() error { return e.Refusal }
