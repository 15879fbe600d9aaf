#!/bin/sh
# Builds the ROSA webhooks of Cluster API Provider AWS for the tests: build.sh OUTPUT
set -eu
mkdir -p "$(dirname "$1")"
output=$(cd "$(dirname "$1")" && pwd)/$(basename "$1")
cd "$(dirname "$0")"
go build -o "$output" .
