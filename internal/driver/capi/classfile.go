package capi

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	kubeyaml "k8s.io/apimachinery/pkg/util/yaml"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/jsonedit"
)

const classFileName = "clusterclass.yaml"

var classDocument = regexp.MustCompile(`kind["']?: *["']?ClusterClass\b`)

// classFile is a ClusterClass as it is published: among its templates, with clusterctl's placeholders.
type classFile struct {
	class     *driver.Object
	templates []*driver.Object
	order     keyOrder
}

// keyOrder holds the keys of each map of a document, as its author ordered them.
type keyOrder map[cluster.Path][]string

// readClassFile reads the class that the settings name or, if the file has only one, that one.
func readClassFile(content []byte, given settings) (classFile, error) {
	documents, err := splitDocuments(content)
	if err != nil {
		return classFile{}, err
	}
	known := given.placeholderValues(documents)
	var classes []classFile
	var templates []*driver.Object
	for i, document := range documents {
		number := i + 1
		document = fillPlaceholders(document, known)
		object := &driver.Object{}
		// The other documents need not be YAML until their placeholders are filled in.
		if err := kubeyaml.Unmarshal(document, &object.Object); err != nil && classDocument.Match(document) {
			return classFile{}, fmt.Errorf("document %d: %w", number, err)
		}
		switch driver.KindOf(object) {
		case kubeadmTemplateKind:
			templates = append(templates, object)
		case classKind:
			var root yaml.Node
			if err := yaml.Unmarshal(document, &root); err != nil {
				return classFile{}, fmt.Errorf("document %d: %w", number, err)
			}
			file := classFile{class: object, order: keyOrder{}}
			file.order.record(root.Content[0], "")
			classes = append(classes, file)
		}
	}

	var names []string
	for _, file := range classes {
		if len(classes) == 1 || file.class.GetName() == given.Class {
			file.templates = templates
			return file, nil
		}
		names = append(names, file.class.GetName())
	}
	if len(names) == 0 {
		return classFile{}, errors.New("it holds no ClusterClass")
	}
	return classFile{}, fmt.Errorf("it holds several classes (%s): name one in settings.class", strings.Join(names, ", "))
}

func splitDocuments(content []byte) (documents [][]byte, err error) {
	for reader := kubeyaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(content))); ; {
		document, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, err
		}
		documents = append(documents, document)
	}
}

func (o keyOrder) record(node *yaml.Node, at cluster.Path) {
	for i, child := range node.Content {
		switch {
		case node.Kind == yaml.SequenceNode:
			o.record(child, at.Index(i))
		case i%2 == 1:
			key := node.Content[i-1].Value
			o[at] = append(o[at], key)
			o.record(child, at.Key(key))
		}
	}
}

// dropUnnamedWorkers removes the worker classes whose names still hold a placeholder, since no pool could name them.
// It is an error if that leaves none.
func (c class) dropUnnamedWorkers() error {
	unnamed := func(worker machineClass) bool { return unknownValue.MatchString(worker.Name) }
	all := slices.Concat(c.Workers[deployments], c.Workers[pools])
	for list, workers := range c.Workers {
		c.Workers[list] = slices.DeleteFunc(workers, unnamed)
	}
	if len(all) > 0 && c.firstWorkerList() == "" {
		return fmt.Errorf("the worker class %s has a placeholder with no value: write the name that it has on the hub",
			asPlaceholders(all[0].Name))
	}
	return nil
}

// dropUnknownValues removes the keywords of a variable's schema whose values only the hub knows.
// It reports whether the default was among them.
func dropUnknownValues(schema map[string]any) (hadDefault bool) {
	for keyword, value := range schema {
		child, _ := value.(map[string]any)
		switch keyword {
		case "description":
			text, _ := value.(string)
			schema[keyword] = asPlaceholders(text)
		case "items", "additionalProperties":
			dropUnknownValues(child)
		case "properties":
			for name := range child {
				if dropUnknownValues(driver.Field[map[string]any](child, name)) {
					setRequired(schema, slices.DeleteFunc(driver.Items[string](schema, "required"), func(other string) bool { return other == name }))
				}
			}
		default:
			if unknownValue.Match(jsonedit.Encode(value)) {
				delete(schema, keyword)
				hadDefault = hadDefault || keyword == "default"
			}
		}
	}
	return hadDefault
}
