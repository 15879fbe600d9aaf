package kustomize

import (
	"errors"
	"iter"
	"path"
	"reflect"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/values"
)

// Tree is an adopted cluster's files in Git, and the objects that Kustomize builds from them.
// After each edit it builds again, and refuses the edit unless the result is what was asked for.
type Tree struct {
	Root      string
	Variables Variables
	// Namespace is the one that a parent kustomization gives all objects.
	Namespace string
	// Files may be edited. Bases may not.
	Files, Bases []cluster.File
	// Objects is set by Build.
	Objects []Object
}

// Build runs Kustomize on the tree's files, and sets Objects.
func (t *Tree) Build() error {
	files := slices.Concat(t.Files, t.Bases)
	built, err := Build(func(name string) (string, bool, error) {
		if i := slices.IndexFunc(files, func(file cluster.File) bool { return file.Path == name }); i >= 0 {
			return files[i].Content, true, nil
		}
		return "", false, nil
	}, t.Root, Options{Variables: t.Variables, Namespace: t.Namespace})
	t.Objects = built.Objects
	return err
}

// Object returns a built object, or the zero value.
func (t *Tree) Object(ref cluster.Ref) Object {
	if i := slices.IndexFunc(t.Objects, func(o Object) bool { return o.Ref == ref }); i >= 0 {
		return t.Objects[i]
	}
	return Object{}
}

// Change edits the files so that a built object changes as its rendering does from before to after. Its other fields stay.
func (t *Tree) Change(ref cluster.Ref, before, after Object) error {
	own := t.Object(ref).content()
	want := own
	var fieldsErr, valuesErr error
	want.fields, fieldsErr = patched(own.fields, before.content().fields, after.content().fields)
	want.values, valuesErr = patched(own.values, before.Values(), after.Values())
	if fieldsErr != nil || valuesErr != nil {
		return t.cannotEdit("change", ref)
	}
	if reflect.DeepEqual(own, want) {
		return nil
	}
	isWanted := func(next *Tree) bool { return reflect.DeepEqual(next.Object(ref).content(), want) }
	for s := range t.documents() {
		var err error
		switch {
		case s.ref.Kind == ref.Kind && s.ref.Name == ref.Name:
			err = patchManifest(s.document, own, want)
		case own.values != nil && reflect.DeepEqual(s.data, own.values):
			// A generator makes the ConfigMap of this file.
			err = s.document.Patch(own.values, want.values)
		default:
			continue
		}
		s.parts[s.part].text = s.document.Text()
		if err == nil && t.keepIfBuilt(t.with(s), isWanted) {
			return nil
		}
	}
	return t.cannotEdit("change", ref)
}

// patched returns data with the changes that lead from before to after.
func patched(data, before, after map[string]any) (map[string]any, error) {
	if reflect.DeepEqual(before, after) {
		return data, nil
	}
	document, problems := values.Parse("", values.Marshal(data))
	if document == nil {
		return nil, errors.New(problems[0].String())
	}
	err := document.Patch(before, after)
	return document.Data(nil), err
}

func patchManifest(manifest *values.Document, from, to content) error {
	if err := manifest.Patch(from.fields, to.fields); err != nil {
		return err
	}
	if from.values == nil || reflect.DeepEqual(from.values, to.values) {
		return nil
	}
	embedded, problems := values.Parse("", manifest.Scalar(from.valuesAt))
	if embedded == nil {
		return errors.New(problems[0].String())
	}
	if err := embedded.Patch(from.values, to.values); err != nil {
		return err
	}
	return manifest.Set(from.valuesAt, embedded.Text())
}

// Add writes a new object into the files: after the last object of its kind or, with none, after one of the kind of other.
func (t *Tree) Add(object Object, other cluster.Ref) error {
	documents := slices.Collect(t.documents())
	slices.Reverse(documents)
	for _, kind := range []string{object.Kind, other.Kind} {
		for _, s := range documents {
			if s.ref.Kind != kind {
				continue
			}
			added := part{"---\n", object.Manifest()}
			if strings.Contains(s.parts[s.part].text, "\r\n") {
				added = part{"---\r\n", strings.ReplaceAll(added.text, "\n", "\r\n")}
			}
			if !strings.HasSuffix(s.parts[s.part].text, "\n") {
				added.marker = "\n" + added.marker
			}
			s.parts = slices.Insert(slices.Clone(s.parts), s.part+1, added)
			if t.keepIfBuilt(t.with(s), func(next *Tree) bool {
				built := next.Object(object.Ref)
				return built.Data != nil && len(ConflictingFields(object, built, nil)) == 0
			}) {
				return nil
			}
		}
	}
	return t.cannotEdit("add", object.Ref)
}

// Remove takes an object out of its file, and removes a file that this leaves empty.
func (t *Tree) Remove(ref cluster.Ref) error {
	for s := range t.documents() {
		if s.ref.Kind != ref.Kind || s.ref.Name != ref.Name {
			continue
		}
		s.parts = slices.Delete(s.parts, s.part, s.part+1)
		files := t.with(s)
		if strings.TrimSpace(strings.ReplaceAll(files[s.file].Content, "---", "")) == "" {
			files = without(files, files[s.file].Path)
		}
		if t.keepIfBuilt(files, func(next *Tree) bool { return next.Object(ref).Data == nil }) {
			return nil
		}
	}
	return t.cannotEdit("remove", ref)
}

func (t *Tree) cannotEdit(verb string, ref cluster.Ref) error {
	return refuse("Slipway cannot %s %s in this way by editing %s: a base, a patch or a variable decides it. Make the change in Git.",
		verb, ref, t.Root)
}

// keepIfBuilt builds edited files, and keeps them if the result passes a check.
func (t *Tree) keepIfBuilt(files []cluster.File, good func(*Tree) bool) bool {
	next := *t
	next.Files = files
	if next.Build() != nil || !good(&next) {
		return false
	}
	*t = next
	return true
}

// fileDocument is a document in one of the tree's own files.
type fileDocument struct {
	file, part int
	parts      []part
	document   *values.Document
	// ref and data have the variables filled in.
	ref  cluster.Ref
	data map[string]any
}

func (t *Tree) documents() iter.Seq[fileDocument] {
	return func(yield func(fileDocument) bool) {
		for i, file := range t.Files {
			parts := split(file.Content)
			for j, p := range parts {
				document, _ := values.Parse(file.Path, p.text)
				filled, _ := t.Variables.substitute(p.text)
				object, err := Parse(filled)
				if document != nil && err == nil && !yield(fileDocument{i, j, slices.Clone(parts), document, object.Ref, object.Data}) {
					return
				}
			}
		}
	}
}

func (t *Tree) with(s fileDocument) []cluster.File {
	files := slices.Clone(t.Files)
	files[s.file].Content = join(s.parts)
	return files
}

// without removes a file, and its entry in the kustomizations.
func without(files []cluster.File, gone string) (kept []cluster.File) {
	const resources cluster.Path = "resources"
	for _, file := range files {
		if file.Path == gone {
			continue
		}
		document, _ := values.Parse(file.Path, file.Content)
		if document != nil && slices.Contains(konfig.RecognizedKustomizationFileNames(), path.Base(file.Path)) {
			for i := 0; document.Has(resources.Index(i)); i++ {
				if path.Join(path.Dir(file.Path), document.Scalar(resources.Index(i))) == gone && document.Delete(resources.Index(i)) == nil {
					file.Content = document.Text()
				}
			}
		}
		kept = append(kept, file)
	}
	return kept
}
