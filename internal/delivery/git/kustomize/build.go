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

// Options say how a folder is built.
type Options struct {
	Variables Variables
	// Namespace is the one that a parent kustomization gives all objects.
	Namespace string
	// ReadOnly is set if the files are neither stored nor edited afterwards, so that more of Kustomize can be followed.
	ReadOnly bool
	// MaxFiles replaces the limit for one cluster's files.
	MaxFiles int
	// Partial names the kustomizations that are built without some of their resources.
	// Of their patches that need an object, only those for one of Present are applied.
	Partial []string
	Present []cluster.Ref
}

// Build runs Kustomize on a folder, or on one file of manifests. Errors in the files are returned as refusals for the user.
func Build(read Reader, root string, options Options) (Built, error) {
	s := fileCopier{read: read, options: options, disk: newDisk(), seen: map[string]bool{}}
	if err := s.resource(root); err != nil {
		return Built{}, err
	}
	parent := types.Kustomization{Namespace: options.Namespace, Resources: []string{path.Join("..", repositoryFolder, root)}}
	if err := s.put(path.Join("..", parentFolder, konfig.DefaultKustomizationFileName()), parent); err != nil {
		return Built{}, err
	}
	manifests, err := run(s.disk, "/"+parentFolder)
	if err != nil {
		return Built{}, refuse("Kustomize cannot build %s: %s", root, explain(err))
	}
	built := Built{Files: s.files}
	for _, manifest := range manifests {
		object, err := options.Variables.object(manifest)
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
	options := krusty.MakeDefaultOptions()
	options.LoadRestrictions = types.LoadRestrictionsNone // As in Flux. The disk holds only the files that were copied to it.
	resources, err := krusty.MakeKustomizer(options).Run(disk, folder)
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

// knownCauses are the parts of Kustomize's errors that may be shown. The rest can quote a file, and files may hold secrets.
var knownCauses = regexp.MustCompile(`cycle detected|no resource matches strategic merge patch|already registered id|` +
	`multiple matches for selector|nothing selected by|namespace transformation produces ID conflict|missing (kind|metadata\.name)|` +
	`loading KV pairs|merging from generator|trouble configuring builtin \w+|\w+ operation does not apply`)

// explain returns the innermost cause of a Kustomize error that is safe to show.
func explain(err error) string {
	const more = "`kustomize build` says more."
	causes := knownCauses.FindAllString(err.Error(), -1)
	if len(causes) == 0 {
		return more
	}
	return causes[len(causes)-1] + ". " + more
}

func refuse(format string, args ...any) error {
	return cluster.Refuse(cluster.Conflict, format, args...)
}

func unreadable(file string, problem cluster.Problem) error {
	return refuse("%s cannot be read at line %d: %s.", file, problem.Line, problem)
}

// UnsupportedError is a refusal of files that may well build, but with something that Slipway does not run or fetch.
type UnsupportedError struct{ Refusal error }

func (e UnsupportedError) Error() string { return e.Refusal.Error() }

func (e UnsupportedError) Unwrap() error { return e.Refusal }

func unsupported(format string, args ...any) error { return UnsupportedError{refuse(format, args...)} }
