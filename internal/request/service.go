// Package request holds the use cases of changing a cluster: preview, submit, decide, retry and expire.
package request

import (
	"time"

	"slipway.dev/slipway/internal/platform"
)

// Service is the use cases. Every method that takes a Caller checks their rights.
type Service struct {
	*platform.Platform
	// Started is when this process began to serve. A reload does not change it.
	Started time.Time
}
