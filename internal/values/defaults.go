package values

import (
	"bufio"
	"errors"
	"io"
	"strings"

	kubeyaml "k8s.io/apimachinery/pkg/util/yaml"

	"slipway.dev/slipway/internal/cluster"
)

// ParseDefaults is Parse for a chart's values.yaml, which the people who order a cluster cannot mend.
// What only Helm accepts, such as a duplicate key or several documents, is read as Helm reads it and written out again.
func ParseDefaults(source, text string) (*Document, cluster.Problems) {
	d, problems := Parse(source, text)
	if d != nil && len(d.CheckMergeKeys()) == 0 || len(text) > MaxBytes {
		return d, problems
	}
	data, err := readAsHelm(text)
	if err != nil {
		return d, problems
	}
	return Parse(source, Marshal(data))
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
		merged = Merge(merged, data)
	}
}

// KeepDefaultsRemoved prepares for a write at path. A null above it removes a whole map of defaults, and they would all
// come back once the write turns that null into a map. So the null is replaced by a null for each of them.
func (d *Document) KeepDefaultsRemoved(path cluster.Path, defaults map[string]any) error {
	var above cluster.Path
	for _, segment := range path.Parent().Segments() {
		defaults, _ = defaults[segment.Key].(map[string]any)
		if segment.IsIndex || len(defaults) == 0 {
			return nil
		}
		above = above.Join(segment)
		if found := d.find(above); found == nil || !found.value.resolved().isNull() {
			continue
		}
		nulls := map[string]any{}
		for key := range defaults {
			nulls[key] = nil
		}
		if err := d.SetHere(above, nulls); err != nil {
			return err
		}
	}
	return nil
}
