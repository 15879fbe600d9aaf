package drift

import (
	"slices"

	"sigs.k8s.io/yaml"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

// MatchesPlan reports whether an object on the hub has every field with the value that a plan gives it.
func MatchesPlan(backEnd driver.Driver, live *driver.Object, plan cluster.Plan) bool {
	for _, object := range plan.Objects {
		var wrote driver.Object
		if object.Ref != driver.RefOf(live) || yaml.Unmarshal([]byte(object.Manifest), &wrote) != nil {
			continue
		}
		fields, _ := Compare(&wrote, live, Options{ByDesign: OptionsFor(backEnd, live).ByDesign})
		return len(fields) == 0
	}
	return false
}

// HasAllFields reports whether a live object has every value of another. It may have more.
func HasAllFields(live, wanted *driver.Object, byDesign []cluster.Path) bool {
	fields, _ := Compare(wanted, live, Options{ByDesign: byDesign})
	return !slices.ContainsFunc(fields, func(field Field) bool { return field.Wrote != "" })
}

// SameObject reports whether two states of an object are equal, apart from status and Slipway's own labels and annotations.
func SameObject(a, b *driver.Object) bool { return len(ChangedFields(a, b)) == 0 }
