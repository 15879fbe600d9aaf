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

// mergeSheets goes field by field. Where merging the lines comes to the same, that is preferred, since it keeps both sides' comments.
func mergeSheets(base, mine, theirs sheet) (string, error) {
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
func (s sheet) patch(before, after map[string]any) error {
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
