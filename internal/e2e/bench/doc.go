// Package bench measures Slipway beside its peers, for `make bench`. docs/performance.md has the method.
package bench
