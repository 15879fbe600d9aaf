package driver

import (
	"fmt"
	"maps"
	"strings"

	"slipway.dev/slipway/internal/cluster"
)

// LabelsAt returns the labels in the map at a place. Charts quote them, so a number or a boolean becomes text.
func (in Input) LabelsAt(place FieldRef) map[string]string {
	entries, _ := in.Get(place).(map[string]any)
	labels := map[string]string{}
	for key, value := range entries {
		if value != nil {
			labels[key] = fmt.Sprint(value)
		}
	}
	return labels
}

// MergeLabels returns the Labels of an Outline. Later layers win.
func MergeLabels(layers ...map[string]string) map[string]string {
	labels := map[string]string{}
	for _, layer := range layers {
		maps.Copy(labels, layer)
	}
	maps.DeleteFunc(labels, func(key, _ string) bool { return strings.HasPrefix(key, cluster.MarkPrefix) })
	return labels
}
