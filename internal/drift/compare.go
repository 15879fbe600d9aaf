package drift

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

// Field is one that Slipway wrote, and that the hub now has otherwise.
type Field struct {
	Path cluster.Path `json:"path"`
	// Wrote and Found are fit to show. Either is empty where there is no value.
	Wrote string `json:"wrote,omitempty"`
	Found string `json:"found,omitempty"`
	// Manager is empty for a removal, of which a hub keeps no record.
	Manager string `json:"manager,omitempty"`
}

const (
	hidden   = "(hidden)"
	maxShown = 200
)

// Compare finds the drift in an object that self wrote. byDesign are the fields that its controllers may change.
// accepted is what self wrote, with the hub's values where they have drifted. A Secret is accepted as it was written.
func Compare(wrote, live *driver.Object, self string, byDesign []cluster.Path) (fields []Field, accepted *driver.Object) {
	c := comparison{self: self, byDesign: byDesign, secret: isSecret(wrote)}
	merged, _ := c.walk("", content(wrote), content(live), claimsOn(live)).(map[string]any)
	if c.secret {
		return c.fields, wrote
	}
	accepted = &driver.Object{Object: merged}
	accepted.SetName(wrote.GetName())
	accepted.SetNamespace(wrote.GetNamespace())
	return c.fields, accepted
}

type comparison struct {
	self     string
	byDesign []cluster.Path
	secret   bool
	fields   []Field
}

// walk returns the value to accept. What self still holds can only differ through the hub's own defaulting.
func (c *comparison) walk(at cluster.Path, wrote, found any, owners claims) any {
	if alike(wrote, found) || at.WithinAny(c.byDesign) {
		return wrote
	}
	wroteFields, wroteMap := wrote.(map[string]any)
	foundFields, foundMap := found.(map[string]any)
	if wroteMap && (foundMap || found == nil && at != "" && !isItem(wrote)) {
		accepted := maps.Clone(wroteFields)
		for _, key := range slices.Sorted(maps.Keys(wroteFields)) {
			if accepted[key] = c.walk(at.Key(key), wroteFields[key], foundFields[key], owners.field(key)); accepted[key] == nil {
				delete(accepted, key)
			}
		}
		return accepted
	}
	if owners.heldBy(c.self) {
		return wrote
	}
	wroteItems, wroteList := wrote.([]any)
	if foundItems, foundList := found.([]any); wroteList && foundList {
		return c.walkList(at, wroteItems, foundItems, owners)
	}
	if was, now, both := documents(wrote, found); both {
		for _, path := range changes("", was, now) {
			c.report(at.Join(path.Steps()...), lookUp(was, path), lookUp(now, path), owners.latest(c.self).manager)
		}
		return found
	}
	var manager string
	if found != nil {
		manager = owners.latest(c.self).manager
	}
	c.report(at, wrote, found, manager)
	return found
}

func (c *comparison) walkList(at cluster.Path, wrote, found []any, owners claims) (accepted []any) {
	wroteNamed, byName := fieldsOf(wrote)
	foundNamed, foundByName := fieldsOf(found)
	if !byName || !foundByName {
		if len(wrote) != len(found) {
			c.report(at, wrote, found, owners.latest(c.self).manager)
			return found
		}
		for i := range wrote {
			accepted = append(accepted, c.walk(at.Index(i), wrote[i], found[i], owners.item(found[i])))
		}
		return accepted
	}
	for _, item := range wrote {
		twin := foundNamed[nameOf(item)]
		if item = c.walk(at.Key(nameOf(item)), item, twin, owners.item(twin)); item != nil {
			accepted = append(accepted, item)
		}
	}
	// Where a list is held item by item, a further one is not Slipway's business. Elsewhere the next write would drop it.
	if manager := owners.latest(c.self).manager; owners.heldBy(manager) {
		for _, item := range found {
			if wroteNamed[nameOf(item)] == nil {
				c.report(at.Key(nameOf(item)), nil, item, manager)
				accepted = append(accepted, item)
			}
		}
	}
	return accepted
}

// report shows a value of the hub's only where Slipway wrote a plain one. Those are never secret, and any other could be.
func (c *comparison) report(at cluster.Path, wrote, found any, manager string) {
	field := Field{Path: at, Wrote: shown(wrote), Found: shown(found), Manager: manager}
	if c.secret && wrote != nil {
		field.Wrote = hidden
	}
	if found != nil && (c.secret || wrote == nil || !plain(found)) {
		field.Found = hidden
	}
	c.fields = append(c.fields, field)
}

func isItem(value any) bool { return nameOf(value) != "" }

// plain reports whether a value is one line, or a list of such.
func plain(value any) bool {
	switch value := value.(type) {
	case map[string]any:
		return false
	case []any:
		return !slices.ContainsFunc(value, func(item any) bool { return !plain(item) })
	case string:
		return !strings.Contains(value, "\n")
	}
	return true
}

func shown(value any) string {
	if value == nil {
		return ""
	}
	text, _ := json.Marshal(value) // It was read from JSON.
	if len(text) > maxShown {
		return strings.ToValidUTF8(string(text[:maxShown]), "") + "…"
	}
	return string(text)
}

func lookUp(data any, path cluster.Path) any {
	for _, step := range path.Steps() {
		fields, _ := fieldsOf(data)
		data = fields[step.Key]
	}
	return data
}

// alike allows for a controller that writes an object back: it drops empty values, and respells durations.
func alike(wrote, found any) bool {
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
