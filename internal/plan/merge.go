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

// Merge is a three-way merge: it applies the changes from base to edited on top of the revision's Spec.
// All three have the same template. If both sides touched a field, even alike, it is among the clashes.
func (c Revision) Merge(base, edited cluster.Spec) (merged cluster.Spec, clashes cluster.Problems, err error) {
	baseValues, baseOptions, baseErr := c.openValues(base)
	myValues, myOptions, myErr := c.openValues(edited)
	theirValues, theirOptions, theirErr := c.openValues(c.Spec)
	if err := errors.Join(baseErr, myErr, theirErr); err != nil {
		return edited, nil, err
	}
	clashes = slices.Concat(
		clashesIn(cluster.InValues, baseValues.data(), myValues.data(), theirValues.data()),
		clashesIn(cluster.InOptions, baseOptions.data(), myOptions.data(), theirOptions.data()),
		clashesIn(cluster.InLabels, asData(base.Labels), asData(edited.Labels), asData(c.Spec.Labels)),
		clashesIn(cluster.InChoices, asData(base.Choices), asData(edited.Choices), asData(c.Spec.Choices)),
		clashesIn(cluster.InCredential, base.Credential, edited.Credential, c.Spec.Credential),
		clashesIn(cluster.InLifetime, base.Lifetime, edited.Lifetime, c.Spec.Lifetime),
	)
	if len(clashes) > 0 {
		return edited, clashes, nil
	}
	merged, err = c.withChanges(base, edited)
	return merged, nil, err
}

// withChanges applies the changes from base to edited to the revision's Spec. Where both changed a field, edited wins.
func (c Revision) withChanges(base, edited cluster.Spec) (cluster.Spec, error) {
	baseValues, baseOptions, baseErr := c.openValues(base)
	myValues, myOptions, myErr := c.openValues(edited)
	theirValues, theirOptions, theirErr := c.openValues(c.Spec)
	if err := errors.Join(baseErr, myErr, theirErr); err != nil {
		return edited, err
	}
	merged := c.Spec
	merged.Labels = mergeLabels(base.Labels, edited.Labels, c.Spec.Labels)
	merged.Choices = mergeLabels(base.Choices, edited.Choices, c.Spec.Choices)
	if edited.Credential != base.Credential {
		merged.Credential = edited.Credential
	}
	if edited.Lifetime != base.Lifetime {
		merged.Lifetime = edited.Lifetime
	}
	var valuesErr, optionsErr error
	merged.Values, valuesErr = mergeValues(baseValues, myValues, theirValues)
	merged.Options, optionsErr = mergeValues(baseOptions, myOptions, theirOptions)
	return merged, errors.Join(valuesErr, optionsErr)
}

func clashesIn(in cluster.InputPart, base, mine, theirs any) (clashes cluster.Problems) {
	their := differences(base, theirs)
	for _, my := range differences(base, mine) {
		i := slices.IndexFunc(their, my.Overlaps)
		if i < 0 {
			continue
		}
		message := "has been changed to " + shown(their[i].After)
		if their[i].After == nil {
			message = "has been removed"
		}
		clashes = append(clashes, cluster.Problem{In: in, Path: their[i].Path, Message: message})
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

// mergeValues merges field by field. If a line-based merge gives the same data it is preferred, since it keeps both sides' comments.
func mergeValues(base, mine, theirs layeredValues) (string, error) {
	origin := base.document.Text()
	lines, disjoint := udiff.Merge(udiff.Lines(origin, mine.document.Text()), udiff.Lines(origin, theirs.document.Text()))
	if err := theirs.patch(base.data(), mine.data()); err != nil {
		return "", err
	}
	if text, err := udiff.Apply(origin, lines); disjoint && err == nil {
		if byLine, err := theirs.with(text); err == nil && reflect.DeepEqual(byLine.data(), theirs.data()) {
			return text, nil
		}
	}
	return theirs.document.Text(), nil
}

// patch makes the changes that lead from one state of the merged values to another.
func (s layeredValues) patch(before, after map[string]any) error {
	var patchedList cluster.Path
	for _, d := range differences(before, after) {
		var err error
		list := enclosingList(after, d.Path)
		if list == "" {
			err = s.edit(d.Path, d.After)
		} else if list != patchedList {
			from, _ := values.Get(before, list)
			to, _ := values.Get(after, list)
			err = errors.Join(s.writeDefault(list), s.document.PatchAt(list, from, to))
			patchedList = list
		}
		if err != nil {
			return err
		}
	}
	return nil
}
