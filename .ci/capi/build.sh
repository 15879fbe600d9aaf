#!/bin/sh
# Builds Cluster API's manager for the tests: build.sh OUTPUT
# Upstream's webhook server listens on every interface, so this build adds a --webhook-host flag.
set -eu
mkdir -p "$(dirname "$1")"
output=$(cd "$(dirname "$1")" && pwd)/$(basename "$1")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cd "$(dirname "$0")"
go mod download sigs.k8s.io/cluster-api
upstream=$(go list -m -f '{{.Dir}}' sigs.k8s.io/cluster-api)
cp go.mod go.sum "$work"
cd "$work"

sed 's/Port: *webhookPort,/Host: *webhookHost, &/' "$upstream/core/main.go" >main.go
grep -q webhookHost main.go
cat >host.go <<'GO'
package main

import "github.com/spf13/pflag"

var webhookHost = pflag.String("webhook-host", "127.0.0.1", "The address that the webhook server binds to.")
GO
# Only a module under Cluster API's own path may import its internal packages.
go mod edit -module sigs.k8s.io/cluster-api/slipway-manager
go build -o "$output" .
