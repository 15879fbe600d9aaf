package bench

import (
	"testing"

	"slipway.dev/slipway/internal/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }
