// Package gitsync stands in for Flux: it keeps a hub in step with the kustomizations of a local Git repository.
package gitsync

import (
	"context"
	"path"

	"slipway.dev/slipway/internal/delivery/git"
)

// Branch is the Git branch that is applied to the hub.
const Branch = "main"

const kustomizationHeader = "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\n"

// Create makes a bare repository with an empty kustomization in each of the
// folders, and one at the root that lists them. An existing repository is left as it is.
func Create(ctx context.Context, repository string, folders ...string) error {
	files := map[string]string{kustomizationFile: kustomizationHeader + "resources:\n"}
	for _, folder := range folders {
		files[kustomizationFile] += "  - " + folder + "\n"
		files[path.Join(folder, kustomizationFile)] = kustomizationHeader + "resources: []\n"
	}
	return git.Init(ctx, repository, Branch, files)
}
