// Package e2e tests Slipway whole: through its pages in Chromium, its API and its binary, against real servers.
package e2e
