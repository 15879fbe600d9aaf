package drift

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/diff"
	"slipway.dev/slipway/internal/driver"
)

// Field is a field of an object whose value on the hub differs from what Slipway wrote.
type Field struct {
	Path cluster.Path `json:"path"`
	// Wrote and Found are the two values, with possible secrets hidden. Either is empty if there is no value.
	Wrote string `json:"wrote,omitempty"`
	Found string `json:"found,omitempty"`
	// Manager is the field manager that made the change. It is empty for a removal, of which Kubernetes keeps no record.
	Manager string `json:"manager,omitempty"`
	// Survives is set for a field that someone has added, and that writing the object again leaves in place.
	Survives bool `json:"-"`
}

const (
	hidden   = "(hidden)"
	maxShown = 200
)

// FieldManager is the name under which Slipway applies objects to a hub.
const FieldManager = "slipway"

// Options says which differences in an object are drift.
type Options struct {
	// TrustSelf ignores differences in fields that Slipway still manages, since only defaulting or a webhook can cause them.
	TrustSelf bool
	// ByDesign are the fields that controllers may change.
	// Config are those that configure the cluster, where even a field that someone has added is drift.
	ByDesign, Config []cluster.Path
}

// OptionsFor asks a driver which fields of an object controllers may change, and which configure the cluster.
func OptionsFor(backEnd driver.Driver, live *driver.Object) Options {
	if backEnd == nil {
		return Options{}
	}
	return Options{ByDesign: backEnd.ControllerFields(live), Config: backEnd.ConfigFields(live)}
}

// Compare finds the drift in an object that Slipway wrote.
// accepted is what it wrote, with the hub's values where they have drifted. A Secret is accepted as it was written.
func Compare(wrote, live *driver.Object, options Options) (fields []Field, accepted *driver.Object) {
	c := comparison{Options: options}
	accepted = c.run(wrote, live)
	return c.fields, accepted
}

// WithAdditions returns an object as it will be once it has been applied: with the Config fields that others have added on the hub.
func WithAdditions(object, live *driver.Object, options Options) *driver.Object {
	c := comparison{Options: options, onlyAdditions: true}
	return c.run(object, live)
}

type comparison struct {
	Options
	// self is the manager to trust, if any.
	self   string
	secret bool
	// onlyAdditions keeps only the hub's values that would still be there after Slipway applies the object again.
	onlyAdditions bool
	fields        []Field
}

func (c *comparison) run(wrote, live *driver.Object) *driver.Object {
	c.secret = isSecret(wrote)
	if c.TrustSelf {
		c.self = FieldManager
	}
	found := content(live)
	// The hub may have retired the version that was written.
	found["apiVersion"] = wrote.GetAPIVersion()
	merged, _ := c.walk(diff.Difference{Before: content(wrote), After: found}, ownershipsOf(live)).(map[string]any)
	if c.secret {
		return wrote
	}
	accepted := &driver.Object{Object: merged}
	accepted.SetName(wrote.GetName())
	accepted.SetNamespace(wrote.GetNamespace())
	return accepted
}

// walk reports the drift within a difference between what Slipway wrote and what the hub has, and returns the value to accept.
func (c *comparison) walk(d diff.Difference, owners ownerships) any {
	wrote, found := d.Before, d.After
	if equivalent(wrote, found) || d.Path.WithinAny(c.ByDesign) {
		return wrote
	}
	children, divisible := d.Children()
	wroteFields, wroteMap := wrote.(map[string]any)
	if wroteMap && divisible && (found != nil || diff.Name(wrote) == "") {
		return c.walkFields(wroteFields, children, owners)
	}
	if owners.ownedBy(c.self) {
		return wrote
	}
	wroteItems, wroteList := wrote.([]any)
	foundItems, foundList := found.([]any)
	if wroteList && foundList && (divisible || len(wroteItems) == len(foundItems)) {
		children, _ = d.Children(diff.ByIndex)
		return c.walkItems(wroteItems, children, owners)
	}
	if c.onlyAdditions {
		return wrote
	}
	var manager string
	if found != nil {
		manager = owners.latest(c.self).manager
	}
	if was, now, both := parseBothYAML(wrote, found); both {
		for _, change := range changes("", was, now) {
			c.report(d.Path.Join(change.Path.Segments()...), change.Before, change.After, manager)
		}
	} else {
		c.report(d.Path, wrote, found, manager)
	}
	return found
}

func (c *comparison) walkFields(wrote map[string]any, fields []diff.Difference, owners ownerships) map[string]any {
	accepted := maps.Clone(wrote)
	for _, field := range fields {
		if field.Kind == diff.Added {
			accepted[field.Key] = c.walkAdded(field.Path, field.After, owners.field(field.Key))
		} else {
			accepted[field.Key] = c.walk(field, owners.field(field.Key))
		}
	}
	maps.DeleteFunc(accepted, func(_ string, value any) bool { return value == nil })
	return accepted
}

func (c *comparison) walkItems(wrote []any, items []diff.Difference, owners ownerships) []any {
	accepted := slices.Clone(wrote)
	// If one manager owns the whole list, the next write drops an added item. Otherwise only items that configure the cluster matter.
	heldWhole := owners.ownedBy(owners.latest(c.self).manager)
	for _, item := range items {
		itemOwners := owners.item(item.After)
		owner := itemOwners.latest(c.self)
		if item.Kind != diff.Added {
			accepted[item.BeforeIndex] = c.walk(item, itemOwners)
		} else if owner.manager != "" && (heldWhole || item.Path.WithinAny(c.Config)) {
			accepted = append(accepted, c.reportAdded(item.Path, item.After, owner))
		}
	}
	if !diff.AllNamed(wrote) {
		return accepted // Items go by their index, and a null is an item too.
	}
	return slices.DeleteFunc(accepted, func(item any) bool { return item == nil })
}

// walkAdded reports a field that Slipway did not write, and returns the value to accept. A field with no manager is a default.
func (c *comparison) walkAdded(at cluster.Path, found any, owners ownerships) any {
	isConfig := at.WithinAny(c.Config)
	if at.WithinAny(c.ByDesign) || !isConfig && !slices.ContainsFunc(c.Config, at.IsAtOrAbove) {
		return nil
	}
	if fields, isMap := found.(map[string]any); isMap {
		accepted := map[string]any{}
		for _, key := range slices.Sorted(maps.Keys(fields)) {
			if value := c.walkAdded(at.Key(key), fields[key], owners.field(key)); value != nil {
				accepted[key] = value
			}
		}
		if len(accepted) == 0 {
			return nil
		}
		return accepted
	}
	if items, isList := found.([]any); isList && !isConfig {
		return c.walkAddedItems(at, items, owners)
	}
	owner := owners.latest(c.self)
	if !isConfig || owner.manager == "" || owner.uncertain {
		return nil
	}
	return c.reportAdded(at, found, owner)
}

// walkAddedItems is walkAdded for a list of which only some items configure the cluster.
func (c *comparison) walkAddedItems(at cluster.Path, items []any, owners ownerships) any {
	var accepted []any
	for _, item := range items {
		path, owner := at.Key(diff.Name(item)), owners.item(item).latest(c.self)
		if !path.WithinAny(c.Config) || owner.manager == "" || owner.uncertain {
			continue
		}
		owner.below = map[string]any{} // Slipway writes no such list, so nothing replaces the item.
		if added := c.reportAdded(path, item, owner); added != nil {
			accepted = append(accepted, added)
		}
	}
	if len(accepted) == 0 {
		return nil
	}
	return accepted
}

func (c *comparison) reportAdded(at cluster.Path, found any, owner ownership) any {
	// A write replaces a list that is held as a whole, and removes what Slipway itself no longer sets.
	survives := owner.below != nil && owner.manager != FieldManager
	if c.onlyAdditions && !survives {
		return nil
	}
	c.report(at, nil, found, owner.manager)
	c.fields[len(c.fields)-1].Survives = survives
	return found
}

// report records a drifted field. The hub's value could be a secret, so text is shown only where it replaces one that Slipway wrote.
func (c *comparison) report(at cluster.Path, wrote, found any, manager string) {
	field := Field{Path: at, Wrote: display(wrote), Found: display(found), Manager: manager}
	if c.secret && wrote != nil {
		field.Wrote = hidden
	}
	if found != nil && (c.secret || wrote == nil && !isNumberOrSwitch(found) || !isOneLine(found)) {
		field.Found = hidden
	}
	c.fields = append(c.fields, field)
}

func isNumberOrSwitch(value any) bool {
	switch value.(type) {
	case int64, float64, bool:
		return true
	}
	return false
}

// isOneLine reports whether a value is one line, or a list of such.
func isOneLine(value any) bool {
	switch value := value.(type) {
	case map[string]any:
		return false
	case []any:
		return !slices.ContainsFunc(value, func(item any) bool { return !isOneLine(item) })
	case string:
		return !strings.Contains(value, "\n")
	}
	return true
}

func display(value any) string {
	if value == nil {
		return ""
	}
	text, _ := json.Marshal(value) // It was read from JSON.
	if len(text) > maxShown {
		return strings.ToValidUTF8(string(text[:maxShown]), "") + "…"
	}
	return string(text)
}

// equivalent reports whether two values are equal, allowing for controllers that drop empty values and write 1h as 1h0m0s.
func equivalent(wrote, found any) bool {
	if found == nil {
		items, isList := wrote.([]any)
		return wrote == nil || isList && len(items) == 0 || reflect.ValueOf(wrote).IsZero()
	}
	a, _ := wrote.(string)
	b, _ := found.(string)
	first, firstErr := time.ParseDuration(a)
	second, secondErr := time.ParseDuration(b)
	return reflect.DeepEqual(wrote, found) || firstErr == nil && secondErr == nil && first == second
}
