// Package request holds the use cases of changing a cluster: preview, submit, decide, retry and expire.
package request

import (
	"slipway.dev/slipway/internal/platform"
)

// Service is the use cases. Every method that takes a Caller checks their rights.
type Service struct{ *platform.Platform }
