// Package schemas holds the built-in templates.
package schemas

import "embed"

// FS has one folder per template.
//
//go:embed */*
var FS embed.FS
