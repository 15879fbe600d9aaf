// Package cluster is Slipway's vocabulary: templates, specs, plans, requests,
// phases and the timeline. It does no I/O and imports no other Slipway package.
//
// The JSON names of its types are stored in the database, so they never change.
package cluster
