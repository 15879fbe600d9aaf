package config

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// extensionPrefix starts the top-level keys that only hold anchors.
const extensionPrefix = "x-"

// readAll reads a config file and those that it includes into one tree, in which each org has its defaults.
func readAll(file string) (*tree, error) {
	root, err := readFile(file)
	if err != nil {
		return nil, err
	}
	files, err := includedBy(root)
	errs := []error{err}
	for _, included := range files {
		errs = append(errs, root.includeOrgs(included))
	}
	if defaults := root.get("orgDefaults"); defaults != nil {
		errs = append(errs, root.applyOrgDefaults(defaults))
	}
	return root, errors.Join(errs...)
}

func readFile(file string) (*tree, error) {
	root, err := readTree(file)
	if err != nil {
		return nil, err
	}
	if !root.is(yaml.MappingNode) {
		return nil, fmt.Errorf("%s: must be a map of keys and values", root.place)
	}
	root.remove(func(key string) bool { return strings.HasPrefix(key, extensionPrefix) })
	return root, nil
}

// includedBy returns the files that match the patterns under include, each once.
func includedBy(root *tree) (files []string, err error) {
	for _, pattern := range root.get("include").items() {
		matches, globErr := filepath.Glob(besideFile(root.file, pattern.node.Value))
		// Editors and mounted ConfigMaps keep files of their own that start with a dot.
		matches = slices.DeleteFunc(matches, func(match string) bool { return strings.HasPrefix(filepath.Base(match), ".") })
		if globErr != nil || len(matches) == 0 {
			err = errors.Join(err, fmt.Errorf("%s: %q matches no file", pattern.place, pattern.node.Value))
		}
		for _, match := range matches {
			if !slices.Contains(files, match) && match != filepath.Clean(root.file) {
				files = append(files, match)
			}
		}
	}
	return files, err
}

func besideFile(file, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(file), path)
}

// includeOrgs adds the org that a file holds, or its list of orgs. It takes nothing else, so that a team's file cannot change the rest.
func (t *tree) includeOrgs(file string) error {
	included, err := readFile(file)
	if err != nil {
		return err
	}
	orgs := []*tree{included}
	if list := included.get("orgs"); list != nil {
		if len(included.keys) > 1 || !list.is(yaml.SequenceNode) {
			return fmt.Errorf("%s: an included file holds one org, or a list of them under orgs and nothing else", list.place)
		}
		orgs = list.children
	}
	if own := t.get("orgs"); own == nil || own.node.Tag == "!!null" {
		t.remove(func(key string) bool { return key == "orgs" })
		t.add(&yaml.Node{Kind: yaml.ScalarNode, Value: "orgs"}, &tree{node: &yaml.Node{Kind: yaml.SequenceNode}, place: t.locate("orgs")})
	}
	if all := t.get("orgs"); all.is(yaml.SequenceNode) {
		all.children = append(all.children, orgs...)
	}
	return nil
}

func (t *tree) applyOrgDefaults(defaults *tree) error {
	if !defaults.is(yaml.MappingNode) || defaults.get("name") != nil {
		return fmt.Errorf("%s: must be a map of an org's keys, without name", defaults.place)
	}
	for _, org := range t.get("orgs").items() {
		if name := org.get("name"); name != nil {
			org.addMissing(defaults.forOrg(name.node.Value))
		}
	}
	return nil
}

// addMissing merges maps at any depth. A list or a null that is there already replaces the default as a whole.
func (t *tree) addMissing(defaults *tree) {
	for i, key := range defaults.keys {
		switch own := t.get(key.Value); {
		case own == nil:
			t.add(key, defaults.children[i])
		case own.is(yaml.MappingNode):
			own.addMissing(defaults.children[i])
		}
	}
}

// forOrg returns a copy with the org's name in place of OrgPlaceholder.
func (t *tree) forOrg(org string) *tree {
	copied := &tree{node: bare(t.node), keys: slices.Clone(t.keys), place: t.place}
	copied.node.Value = strings.ReplaceAll(t.node.Value, OrgPlaceholder, org)
	for _, child := range t.children {
		copied.children = append(copied.children, child.forOrg(org))
	}
	return copied
}

// Sources returns the files that a config is read from, and its template folders, as far as the file can be read.
func Sources(file string) (files, templateFolders []string) {
	root, err := readFile(file)
	if err != nil {
		return []string{file}, nil
	}
	included, _ := includedBy(root) // Loading reports it.
	for _, folder := range root.get("templates").items() {
		templateFolders = append(templateFolders, besideFile(file, folder.node.Value))
	}
	return append(included, file), templateFolders
}

// Flattened returns the config as it was written, in one file in which each org has its defaults.
func (c *Config) Flattened() ([]byte, error) {
	root := *c.source
	root.remove(func(key string) bool { return key == "include" || key == "orgDefaults" })
	return yaml.Marshal(root.plain())
}
