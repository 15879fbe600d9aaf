package values

import (
	"bufio"
	"errors"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"
	kubeyaml "k8s.io/apimachinery/pkg/util/yaml"

	"slipway.dev/slipway/internal/cluster"
)

// ParseDefaults is Parse for a chart's values.yaml, which the people who order a cluster cannot mend.
// What only Helm accepts, such as a duplicate key or several documents, is read as Helm reads it and written out again.
func ParseDefaults(source, text string) (*Document, cluster.Problems) {
	d, problems := Parse(source, text)
	if d != nil && len(d.Ambiguities()) == 0 || len(text) > MaxBytes {
		return d, problems
	}
	// Helm's parser expands aliases, so it is given only text that is known to be within the limits.
	documents, err := decode(text)
	if err != nil {
		return d, problems
	}
	if excess := checkLimits(source, text, documents); excess != nil {
		return nil, excess
	}
	data, err := readAsHelm(text)
	if err != nil {
		return d, problems
	}
	return Parse(source, Marshal(data))
}

// checkLimits applies the limits on one input to all of its documents together.
func checkLimits(source, text string, documents []*yaml.Node) cluster.Problems {
	b := builder{cursor: cursor{text: text}, source: source, anchored: map[*yaml.Node]*node{}}
	for _, document := range documents {
		b.node(document.Content[0], "", 0)
		if b.stopped {
			return b.problems[len(b.problems)-1:]
		}
	}
	return nil
}

func readAsHelm(text string) (map[string]any, error) {
	merged := map[string]any{}
	for reader := kubeyaml.NewYAMLReader(bufio.NewReader(strings.NewReader(text))); ; {
		document, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return merged, nil
		} else if err != nil {
			return nil, err
		}
		data := map[string]any{}
		if err := kubeyaml.Unmarshal(document, &data); err != nil {
			return nil, err
		}
		mergeInto(merged, data)
	}
}

// Underlay is what lies under a user's values. Its two parts are kept apart, since merging them would hide what a preset's null removes.
type Underlay struct {
	// Defaults are the template's and the hub's.
	Defaults map[string]any
	Presets  map[string]any
}

// Merged returns the values that apply wherever the user sets nothing.
func (u Underlay) Merged() map[string]any { return Merge(u.Defaults, u.Presets) }

// KeepDefaultsRemoved prepares for a write at path. A null above it, in the document or the presets, removes a whole map of defaults,
// and they would all come back once the write turns that null into a map. So the null is replaced by a null for each of them.
func (d *Document) KeepDefaultsRemoved(path cluster.Path, under Underlay) error {
	var above cluster.Path
	for _, segment := range path.Parent().Segments() {
		if segment.IsIndex {
			return nil
		}
		above = above.Join(segment)
		preset, isPreset := under.Presets[segment.Key]
		isRemoved := isPreset && preset == nil
		if found := d.find(above); found != nil {
			isRemoved = found.value.resolved().isNull()
		}
		under.Defaults, _ = under.Defaults[segment.Key].(map[string]any)
		under.Presets, _ = preset.(map[string]any)
		if !isRemoved || len(under.Defaults)+len(under.Presets) == 0 {
			continue
		}
		nulls := map[string]any{}
		for _, layer := range []map[string]any{under.Defaults, under.Presets} {
			for key := range layer {
				nulls[key] = nil
			}
		}
		if err := d.SetHere(above, nulls); err != nil {
			return err
		}
	}
	return nil
}
