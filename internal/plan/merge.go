package plan

import (
	"errors"
	"maps"
	"reflect"
	"slices"

	"github.com/aymanbagabas/go-udiff"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/values"
)

// Merge makes, on top of the revision, the changes that lead from an older Spec to an edit of it.
// All three have the same template. If both sides touched a field, even alike, it is among the clashes.
func (c Revision) Merge(base, edited cluster.Spec) (merged cluster.Spec, clashes cluster.Problems, err error) {
	baseValues, baseOptions, baseErr := c.sheets(base)
	myValues, myOptions, myErr := c.sheets(edited)
	theirValues, theirOptions, theirErr := c.sheets(c.Spec)
	if err := errors.Join(baseErr, myErr, theirErr); err != nil {
		return edited, nil, err
	}
	clashes = slices.Concat(
		clashesIn(cluster.InValues, baseValues.data(), myValues.data(), theirValues.data()),
		clashesIn(cluster.InOptions, baseOptions.data(), myOptions.data(), theirOptions.data()),
		clashesIn(cluster.InLabels, labelsOf(base), labelsOf(edited), labelsOf(c.Spec)),
		clashesIn(cluster.InCredential, base.Credential, edited.Credential, c.Spec.Credential),
		clashesIn(cluster.InLifetime, base.Lifetime, edited.Lifetime, c.Spec.Lifetime),
	)
	if len(clashes) > 0 {
		return edited, clashes, nil
	}
	merged, err = c.replay(base, edited)
	return merged, nil, err
}

// replay makes, on top of the revision, the changes that lead from base to edited.
func (c Revision) replay(base, edited cluster.Spec) (cluster.Spec, error) {
	baseValues, baseOptions, baseErr := c.sheets(base)
	myValues, myOptions, myErr := c.sheets(edited)
	theirValues, theirOptions, theirErr := c.sheets(c.Spec)
	if err := errors.Join(baseErr, myErr, theirErr); err != nil {
		return edited, err
	}
	merged := c.Spec
	merged.Labels = mergeLabels(base.Labels, edited.Labels, c.Spec.Labels)
	if edited.Credential != base.Credential {
		merged.Credential = edited.Credential
	}
	if edited.Lifetime != base.Lifetime {
		merged.Lifetime = edited.Lifetime
	}
	var valuesErr, optionsErr error
	merged.Values, valuesErr = mergeSheets(baseValues, myValues, theirValues)
	merged.Options, optionsErr = mergeSheets(baseOptions, myOptions, theirOptions)
	return merged, errors.Join(valuesErr, optionsErr)
}

func clashesIn(in cluster.Input, base, mine, theirs any) (clashes cluster.Problems) {
	their := differences("", base, theirs)
	for _, my := range differences("", base, mine) {
		i := slices.IndexFunc(their, my.overlaps)
		if i < 0 {
			continue
		}
		message := "has been changed to " + shown(their[i].after)
		if their[i].after == nil {
			message = "has been removed"
		}
		clashes = append(clashes, cluster.Problem{In: in, Path: their[i].field, Message: message})
	}
	return slices.Compact(clashes)
}

func mergeLabels(base, mine, theirs map[string]string) map[string]string {
	merged := map[string]string{}
	maps.Copy(merged, theirs)
	for key := range base {
		if _, kept := mine[key]; !kept {
			delete(merged, key)
		}
	}
	for key, value := range mine {
		if was, had := base[key]; !had || was != value {
			merged[key] = value
		}
	}
	return merged
}

// mergeSheets goes field by field. Where merging the lines comes to the same, that is preferred, since it keeps both sides' comments.
func mergeSheets(base, mine, theirs sheet) (string, error) {
	origin := base.document.Text()
	lines, disjoint := udiff.Merge(udiff.Lines(origin, mine.document.Text()), udiff.Lines(origin, theirs.document.Text()))
	before, after := base.data(), mine.data()
	for _, d := range differences("", before, after) {
		guide := after
		if d.after == nil {
			guide = before
		}
		path, err := theirs.pathTo(d.field, guide)
		if err == nil {
			err = theirs.edit(path, d.after)
		}
		if err != nil {
			return "", err
		}
	}
	if text, err := udiff.Apply(origin, lines); disjoint && err == nil {
		if byLine, err := theirs.with(text); err == nil && reflect.DeepEqual(byLine.data(), theirs.data()) {
			return text, nil
		}
	}
	return theirs.document.Text(), nil
}

// pathTo finds a difference's field in the sheet, and adds any named item that is missing on the way.
// guide is data that has the field, and so tells lists from maps.
func (s sheet) pathTo(field cluster.Path, guide any) (path cluster.Path, err error) {
	for _, step := range field.Segments() {
		_, isList := guide.([]any)
		fields, _ := fieldsOf(guide)
		guide = fields[step.Key]
		if !isList {
			path = path.Key(step.Key)
			continue
		}
		list, _ := values.Get(s.data(), path)
		items, _ := list.([]any)
		if i := slices.IndexFunc(items, func(item any) bool { return nameOf(item) == step.Key }); i >= 0 {
			path = path.Index(i)
			continue
		}
		path = path.Index(len(items))
		if err := s.edit(path, map[string]any{"name": step.Key}); err != nil {
			return path, err
		}
	}
	return path, nil
}
