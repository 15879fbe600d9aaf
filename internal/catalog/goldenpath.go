package catalog

import (
	"cmp"
	"iter"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"slipway.dev/slipway/internal/addon"
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/values"
)

// readGoldenPath reads the keys of template.yaml with which an owner shapes what is offered.
func (d *descriptor) readGoldenPath(t *cluster.Template) {
	t.Fixed = d.layer("")
	t.Annotations = d.metadata("annotations")
	for at := range d.items("choices") {
		choice := d.choice(at)
		if slices.ContainsFunc(t.Choices, func(other cluster.Choice) bool { return other.Name == choice.Name }) {
			d.problems.Add(at.Key("name"), "%s is used twice", choice.Name)
		}
		t.Choices = append(t.Choices, choice)
	}
	if d.Has("expose") {
		t.Exposure = &cluster.Exposure{}
		for at := range d.items("expose") {
			t.Exposure.Fields = append(t.Exposure.Fields, d.exposedField(at))
		}
	}
	if d.Has("deprecated") {
		t.Deprecated = &cluster.Deprecation{Message: d.Scalar("deprecated.message"), Successor: d.Scalar("deprecated.successor")}
	}
}

// items yields the path of each item of a list.
func (d *descriptor) items(list cluster.Path) iter.Seq[cluster.Path] {
	return func(yield func(cluster.Path) bool) {
		for i := 0; d.Has(list.Index(i)); i++ {
			if !yield(list.Index(i)) {
				return
			}
		}
	}
}

func (d *descriptor) layer(at cluster.Path) (layer cluster.Layer) {
	layer.Labels = d.metadata(at.Key("labels"))
	for key, value := range layer.Labels {
		if len(validation.IsValidLabelValue(value)) > 0 {
			d.problems.Add(at.Key("labels").Key(key), "must be at most 63 letters, digits, dashes, underscores or dots")
		}
	}
	if len(d.Keys(at.Key("values"))) > 0 {
		given := d.Subtree(at.Key("values"))
		layer.Values = given.Text()
		for _, ref := range refsIn(config.ValuesLayer{Values: given.Data(nil)}) {
			d.refs = append(d.refs, pathRef{at.Join(ref.key.Segments()...), ref.path})
		}
	}
	for file := range d.items(at.Key("objects")) {
		content, err := d.folder(d.Scalar(file))
		if err != nil {
			d.problems.Add(file, "must name a file in the template's folder: %v", err)
			continue
		}
		objects, problems := addon.Read(values.Source{Name: d.Scalar(file), Bytes: content})
		layer.Objects = append(layer.Objects, objects...)
		d.problems = append(d.problems, problems...)
	}
	return layer
}

// metadata reads labels or annotations.
func (d *descriptor) metadata(at cluster.Path) map[string]string {
	if len(d.Keys(at)) == 0 {
		return nil
	}
	texts := map[string]string{}
	for _, key := range d.Keys(at) {
		texts[key] = d.Scalar(at.Key(key))
		if strings.HasPrefix(key, cluster.MarkPrefix) {
			d.problems.Add(at.Key(key), "is Slipway's own, and cannot be set")
		} else if len(validation.IsQualifiedName(key)) > 0 {
			d.problems.Add(at.Key(key), "is not a name that Kubernetes allows here")
		}
	}
	return texts
}

func (d *descriptor) choice(at cluster.Path) cluster.Choice {
	text := func(at cluster.Path, key string) string { return d.Scalar(at.Key(key)) }
	choice := cluster.Choice{
		Name: text(at, "name"), Title: cmp.Or(text(at, "title"), text(at, "name")), Help: text(at, "help"), Default: text(at, "default"),
	}
	for item := range d.items(at.Key("options")) {
		name := text(item, "name")
		if _, taken := choice.Option(name); taken {
			d.problems.Add(item.Key("name"), "%s is used twice", name)
		}
		option := cluster.ChoiceOption{Name: name, Title: cmp.Or(text(item, "title"), name), Description: text(item, "description")}
		option.Layer = d.layer(item)
		option.Locked = d.paths(item.Key("locked"))
		choice.Options = append(choice.Options, option)
	}
	if _, known := choice.Option(choice.Default); choice.Default != "" && !known {
		d.problems.Add(at.Key("default"), "%s is not one of the options: %s", choice.Default, strings.Join(choice.OptionNames(), ", "))
	}
	return choice
}

func (d *descriptor) exposedField(at cluster.Path) cluster.ExposedField {
	field := cluster.ExposedField{
		Title: d.Scalar(at.Key("title")), Help: d.Scalar(at.Key("help")),
		Minimum: d.number(at.Key("minimum")), Maximum: d.number(at.Key("maximum")),
	}
	if option := at.Key("option"); d.Has(option) {
		field.In, field.Path = cluster.InOptions, d.path(option)
		d.optionRefs = append(d.optionRefs, pathRef{option, field.Path})
	} else {
		field.Path = d.valuePath(at.Key("path"))
	}
	for item := range d.items(at.Key("enum")) {
		field.Enum = append(field.Enum, d.Scalar(item))
	}
	if field.Minimum != nil && field.Maximum != nil && *field.Minimum > *field.Maximum {
		d.problems.Add(at.Key("minimum"), "must be at most the maximum")
	}
	return field
}

func (d *descriptor) number(at cluster.Path) *float64 {
	if !d.Has(at) {
		return nil
	}
	number, err := strconv.ParseFloat(d.Scalar(at), 64)
	if err != nil {
		d.problems.Add(at, "must be a plain number")
	}
	return &number
}
