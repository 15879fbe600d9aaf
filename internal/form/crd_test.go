package form_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"sigs.k8s.io/yaml"

	"slipway.dev/slipway/internal/e2e/need"
)

// These are real schemas that no template uses, so they show that nothing is special to those that one does.
func TestEveryLeafOfOtherRealSchemasCanBeSet(t *testing.T) {
	files, _ := filepath.Glob(need.Corpus(t, "crds", "*", "*.yaml"))
	if len(files) == 0 {
		t.Fatal("the corpus has no CRDs")
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			text, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			var crd struct {
				Spec struct {
					Versions []struct {
						Schema struct {
							OpenAPIV3Schema struct{ Properties map[string]json.RawMessage }
						}
					}
				}
			}
			if err := yaml.Unmarshal(text, &crd); err != nil {
				t.Fatal(err)
			}
			spec := string(crd.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"])
			checkLeaves(open(t, spec, "", ""), spec)
		})
	}
}
