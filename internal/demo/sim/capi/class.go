package capi

import (
	"cmp"
	_ "embed"
	"fmt"
	"io/fs"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"slipway.dev/slipway/internal/demo/sim"
	"slipway.dev/slipway/internal/values"
)

// sharedNamespace holds a class that no template folder has, so that the catalog has one to discover.
const sharedNamespace = "fleet-classes"

const classFile = "clusterclass.yaml"

//go:embed shared-class.yaml
var sharedClass []byte

func templateClass(template sim.Template) (*sim.Object, error) {
	text, err := fs.ReadFile(template.Folder, classFile)
	if err != nil {
		return nil, fmt.Errorf("reading its ClusterClass: %w", err)
	}
	return readClass(text)
}

func readClass(text []byte) (*sim.Object, error) {
	documents, problems := values.Read(values.Source{Name: classFile, Bytes: text})
	for _, document := range documents {
		if object := (&sim.Object{Object: document.Data(nil)}); object.GetKind() == ClusterClass.Name {
			return object, nil
		}
	}
	return nil, fmt.Errorf("%s holds no ClusterClass: %v", classFile, problems)
}

// classSeed is the class as a v1beta2 hub holds it once it is reconciled.
func classSeed(file *sim.Object, namespace, name string) *sim.Object {
	spec := sim.Field[sim.Map](file, "spec")
	if file.GroupVersionKind().Version != version {
		spec = convertClass(file)
	}
	class := ClusterClass.New(namespace, cmp.Or(name, file.GetName()), sim.Map{"spec": spec})
	class.Object["status"] = classStatus(class)
	return class
}

// stepClass lets a class that someone applies or edits later be discovered too.
func stepClass(s *sim.Step, class *sim.Object) error {
	if observed(class) {
		return nil
	}
	return s.SetStatus(class, classStatus(class))
}

func classStatus(class *sim.Object) sim.Map {
	status := sim.Map{
		"observedGeneration": class.GetGeneration(),
		"conditions": sim.Conditions(class,
			sim.True("VariablesReady", "VariablesReady", ""),
			sim.True("RefVersionsUpToDate", "RefVersionsUpToDate", ""),
			notPaused),
	}
	var variables []any
	for _, variable := range sim.Items(class, "spec", "variables") {
		definition := sim.Map{"from": "inline", "required": sim.Field[bool](variable, "required"), "schema": variable.Object["schema"]}
		variables = append(variables, sim.Map{
			"name":                sim.Text(variable, "name"),
			"definitionsConflict": false,
			"definitions":         []any{definition},
		})
	}
	if variables != nil {
		status["variables"] = variables
	}
	return status
}

// convertClass carries over what the catalog and the simulation read. Health checks, naming and timeouts are left out.
func convertClass(old *sim.Object) sim.Map {
	ref := func(from *sim.Object, path ...string) sim.Map {
		ref := &sim.Object{Object: sim.Field[sim.Map](from, append(path, "ref")...)}
		return sim.Map{"templateRef": sim.Map{"apiVersion": ref.GetAPIVersion(), "kind": ref.GetKind(), "name": sim.Text(ref, "name")}}
	}
	controlPlane := ref(old, "spec", "controlPlane")
	if sim.Field[sim.Map](old, "spec", "controlPlane", "machineInfrastructure") != nil {
		controlPlane["machineInfrastructure"] = ref(old, "spec", "controlPlane", "machineInfrastructure")
	}
	spec := sim.Map{"controlPlane": controlPlane, "infrastructure": ref(old, "spec", "infrastructure")}
	workers := sim.Map{}
	for _, flavour := range workerFlavours {
		for _, class := range sim.Items(old, "spec", "workers", flavour.list) {
			appendTo(workers, flavour.list, sim.Map{
				"class":          sim.Text(class, "class"),
				"bootstrap":      ref(class, "template", "bootstrap"),
				"infrastructure": ref(class, "template", "infrastructure"),
			})
			spec["workers"] = workers
		}
	}
	for _, variable := range sim.Items(old, "spec", "variables") {
		appendTo(spec, "variables", sim.Map{
			"name": sim.Text(variable, "name"), "required": sim.Field[bool](variable, "required"), "schema": variable.Object["schema"],
		})
	}
	for _, patch := range sim.Items(old, "spec", "patches") {
		appendTo(spec, "patches", patch.Object)
	}
	return spec
}

func appendTo(fields sim.Map, key string, item any) {
	list, _ := fields[key].([]any)
	fields[key] = append(list, item)
}

// providerKind returns the kind that is made from one of a class's templates.
func providerKind(class *sim.Object, part string, otherwise sim.Kind) sim.Kind {
	ref := &sim.Object{Object: sim.Field[sim.Map](class, "spec", part, "templateRef")}
	template := schema.FromAPIVersionAndKind(ref.GetAPIVersion(), ref.GetKind())
	name, isTemplate := strings.CutSuffix(template.Kind, "Template")
	kind := sim.Kind{Group: template.Group, Version: version, Name: name}
	if !isTemplate || !strings.HasSuffix(kind.Group, "."+group) {
		return otherwise
	}
	return kind
}
