package layout

import (
	"testing"

	"slipway.dev/slipway/internal/delivery/git/kustomize"
)

func TestAValueOfTheBaseCanBeOverriddenButNotRemoved(t *testing.T) {
	configMap := func(values string) kustomize.Object {
		object, err := kustomize.Parse("{kind: ConfigMap, data: {values: '" + values + "'}}")
		if err != nil {
			t.Fatal(err)
		}
		return object
	}
	base := configMap("{m: {removed: 1, changed: 1, nulled: 1, unset: null}, pools: [{name: a, size: 1}, {name: b}]}")
	problems := checkBaseValues(base, configMap("{m: {changed: 2, nulled: null}, pools: [{name: a}]}"))
	if len(problems) != 1 || problems[0].Path != "m.removed" {
		t.Errorf("got %v, want a problem at m.removed alone", problems)
	}
}
