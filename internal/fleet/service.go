// Package fleet holds the use cases of looking at clusters: lists, one cluster, its history, its drift and the audit log.
package fleet

import (
	"sync"

	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/platform"
)

// Service is the use cases. Every method that takes a Caller checks their rights.
type Service struct {
	*platform.Platform
	// Identity ends a stream with its caller's rights.
	Identity *identity.Service

	// cleanReads has a cleanRead by the id of each cluster whose page has been seen.
	cleanReads sync.Map
}
