// Package kustomize builds a folder of a repository as Flux would, in memory,
// and carries changes to the resulting objects back to the files.
package kustomize

import (
	"fmt"
	"path"
	"regexp"
	"sync"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"slipway.dev/slipway/internal/cluster"
)

// Reader returns a file of a repository. A folder does not count as one.
type Reader func(file string) (content string, exists bool, err error)

// Built is the objects that Kustomize built from a folder, and the files that it read.
type Built struct {
	Objects []Object
	// Files are all that were read.
	Files []cluster.File
}

// Build runs Kustomize on a folder, or on one file of manifests. Errors in the files are returned as refusals for the user.
func Build(read Reader, root string, variables Variables) (Built, error) {
	s := fileCopier{read: read, disk: filesys.MakeFsInMemory(), seen: map[string]bool{}}
	isFile, err := s.resource(root)
	if err == nil && isFile {
		kustomization := types.Kustomization{Resources: []string{"./" + path.Base(root)}}
		err = s.put(path.Join(path.Dir(root), konfig.DefaultKustomizationFileName()), kustomization)
		root = path.Dir(root)
	}
	if err != nil {
		return Built{}, err
	}
	manifests, err := run(s.disk, "/"+root)
	if err != nil {
		return Built{}, refuse("Kustomize cannot build %s: %s", root, withoutFileContent(err))
	}
	built := Built{Files: s.files}
	for _, manifest := range manifests {
		object, err := variables.object(manifest)
		if err != nil {
			return Built{}, err
		}
		built.Objects = append(built.Objects, object)
	}
	return built, nil
}

// building lets one build run at a time, because Kustomize keeps its OpenAPI schema in a global variable.
var building sync.Mutex

func run(disk filesys.FileSystem, folder string) (manifests []string, err error) {
	building.Lock()
	defer building.Unlock()
	// Kustomize panics on some malformed manifests.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	resources, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(disk, folder)
	if err != nil {
		return nil, err
	}
	for _, resource := range resources.Resources() {
		manifest, err := resource.AsYAML()
		if err != nil {
			return nil, err
		}
		manifests = append(manifests, string(manifest))
	}
	return manifests, nil
}

// quotation matches the part of a Kustomize error that may quote a file.
var quotation = regexp.MustCompile("(?s)([`\"{\n]|map\\[|from \\[).*")

// withoutFileContent cuts any file content off an error, since the files may hold secrets.
func withoutFileContent(err error) string {
	return quotation.ReplaceAllString(err.Error(), "... (kustomize build says more)")
}

func refuse(format string, args ...any) error {
	return cluster.Refuse(cluster.Conflict, format, args...)
}

func unreadable(file string, problem cluster.Problem) error {
	return refuse("%s cannot be read at line %d: %s.", file, problem.Line, problem)
}
