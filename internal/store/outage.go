package store

import (
	"fmt"

	"slipway.dev/slipway/internal/cluster"
)

func diskFull(cause error) error {
	return &cluster.Outage{
		Message: "The disk of Slipway's database is full or cannot be written to, so nothing was saved. Try again once an operator has made room.",
		Cause:   fmt.Errorf("the database's disk is full or cannot be written to: %w", cause),
	}
}

func unreachable(cause error) error {
	return &cluster.Outage{
		Message: "Slipway cannot reach its database. Try again in a moment. If you were making a change, first check whether it was saved.",
		Cause:   fmt.Errorf("the database cannot be reached: %w", cause),
	}
}
