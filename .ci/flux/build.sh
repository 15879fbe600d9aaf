#!/bin/sh
# Builds Flux's two controllers for the tests, into FOLDER/bin, and puts their CRDs into FOLDER/crds: build.sh FOLDER
set -eu
mkdir -p "$1/bin" "$1/crds"
folder=$(cd "$1" && pwd)
cd "$(dirname "$0")"

for controller in source-controller kustomize-controller; do
  go mod download "github.com/fluxcd/$controller"
  upstream=$(go list -m -f '{{.Dir}}' "github.com/fluxcd/$controller")
  install -m 644 "$upstream"/config/crd/bases/*.yaml "$folder/crds"
done
# The controllers do little work in a test, so they are built without optimisation or debugging data, which takes less time.
go build -gcflags='all=-N -l -dwarf=false' -ldflags='-s -w' -o "$folder/bin/" tool
touch "$folder"/bin/*
