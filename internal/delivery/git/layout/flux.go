package layout

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery/git/kustomize"
	"slipway.dev/slipway/internal/values"
)

const fluxGroup = "kustomize.toolkit.fluxcd.io"

// unsupportedInFlux are the fields with which a Flux Kustomization changes the objects that it applies, or where they go.
var unsupportedInFlux = []cluster.Path{
	"spec.patches", "spec.components", "spec.targetNamespace", "spec.namePrefix", "spec.nameSuffix",
	"spec.kubeConfig", "spec.commonMetadata.labels",
}

// flux holds the fields of a Flux Kustomization that Slipway reads.
type flux struct {
	name, path string
	prunes     bool
	variables  kustomize.Variables
}

// readFlux refuses a Kustomization that does more to its folder than fill in variables.
func readFlux(file cluster.File) (flux, error) {
	const substitute cluster.Path = "spec.postBuild.substitute"
	document, problems := values.Parse(file.Path, file.Content)
	if document == nil {
		return flux{}, unreadable(file.Path, problems[0].String())
	}
	if document.Scalar("kind") != "Kustomization" || !strings.HasPrefix(document.Scalar("apiVersion"), fluxGroup+"/") {
		return flux{}, cluster.Refuse(cluster.Conflict, "%s is not a Flux Kustomization.", file.Path)
	}
	for _, field := range unsupportedInFlux {
		if document.Has(field) {
			return flux{}, cluster.Refuse(cluster.Conflict, "%s uses %s, which Slipway does not follow.", file.Path, field)
		}
	}
	f := flux{
		name: document.Scalar("metadata.name"), path: cleanPath(document.Scalar("spec.path")),
		prunes: document.Scalar("spec.prune") == "true",
	}
	if len(document.Keys(substitute)) > 0 || document.Has("spec.postBuild.substituteFrom[0]") {
		f.variables = kustomize.Variables{}
	}
	for _, key := range document.Keys(substitute) {
		f.variables[key] = document.Scalar(substitute.Key(key))
	}
	return f, nil
}

// cleanPath reads a path from the repository's root, however it is spelled.
func cleanPath(text string) string { return path.Clean(strings.Trim(strings.TrimSpace(text), "/")) }

// warnOfRemoval warns that removing a Flux Kustomization which does not prune leaves the cluster running.
func warnOfRemoval(file cluster.File) (problems cluster.Problems) {
	if f, err := readFlux(file); err == nil && !f.prunes {
		problems.WarnIn(cluster.InTarget, "the Flux Kustomization %s has prune: false, so the commit does not delete the cluster. "+
			"It runs on until an admin finishes the deletion on the hub, where the Kustomization stays too unless its parent prunes it", f.name)
	}
	return problems
}

// refuseSubstitutions finds the text in a request that Flux would replace after it had been approved.
func refuseSubstitutions(spec cluster.Spec, plan cluster.Plan) (problems cluster.Problems) {
	const because = "holds %s, which Flux would replace: this target's Kustomizations substitute variables"
	inPlan := kustomize.FirstSubstitution(plan.Manifests())
	if inPlan == "" {
		return nil
	}
	for _, input := range []struct {
		in   cluster.InputPart
		text string
	}{{cluster.InValues, spec.Values}, {cluster.InOptions, spec.Options}} {
		document, _ := values.Parse("", input.text)
		if document == nil {
			continue
		}
		for at, value := range values.Walk(document.Data(nil)) {
			text, _ := value.(string)
			if found := kustomize.FirstSubstitution(string(at) + "\n" + text); found != "" {
				problems.Add(at, because, found)
				problems[len(problems)-1].In = input.in
			}
		}
	}
	if len(problems) > 0 {
		return problems
	}
	for i, line := range strings.Split(spec.Values, "\n") {
		if found := kustomize.FirstSubstitution(line); found != "" {
			problems.Add("", "a comment "+because, found)
			problems[len(problems)-1].Line = i + 1
		}
	}
	if len(problems) == 0 {
		problems.Add("", "a manifest "+because, inPlan)
	}
	return problems
}

// withoutSubstitution marks the objects in which Flux would replace text, so that it leaves them as they were approved.
// Whether a Flux Kustomization substitutes variables is set on the hub, and can change at any time.
func withoutSubstitution(objects []cluster.Object) ([]cluster.Object, error) {
	objects = slices.Clone(objects)
	for i, object := range objects {
		if kustomize.FirstSubstitution(object.Manifest) == "" {
			continue
		}
		manifest, problems := values.Parse("", object.Manifest)
		if manifest == nil {
			return nil, unreadable(object.String(), problems[0].String())
		}
		if err := manifest.Set(cluster.Path("metadata.annotations").Key(kustomize.SubstitutionSwitch), "disabled"); err != nil {
			return nil, fmt.Errorf("marking %s: %w", object.Ref, err)
		}
		objects[i].Manifest = manifest.Text()
	}
	return objects, nil
}
