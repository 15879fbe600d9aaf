package drift

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"slipway.dev/slipway/internal/driver"
)

// ownership is the part of an object's managedFields that says what one field manager owns at and below one field.
type ownership struct {
	manager string
	at      time.Time
	// below is empty if the manager owns the field as a whole, and nil inside a list that it owns as a whole.
	below map[string]any
	// uncertain is set inside a map that is owned with no fields listed: Kubernetes writes that both for all fields and for none.
	uncertain bool
}

type ownerships []ownership

func ownershipsOf(object *driver.Object) (all ownerships) {
	for _, entry := range object.GetManagedFields() {
		c := ownership{manager: entry.Manager}
		if entry.Time != nil {
			c.at = entry.Time.Time
		}
		if entry.FieldsV1 != nil && json.Unmarshal(entry.FieldsV1.GetRawBytes(), &c.below) == nil && len(c.below) > 0 {
			all = append(all, c)
		}
	}
	return all
}

// field returns who owns a field of a map.
func (cs ownerships) field(key string) (inner ownerships) {
	for _, c := range cs {
		if below, held := c.below["f:"+key].(map[string]any); held {
			c.below, c.uncertain = below, false
		} else if len(c.below) > 0 {
			continue
		} else {
			c.uncertain = c.uncertain || c.below != nil
		}
		inner = append(inner, c)
	}
	return inner
}

// item returns who owns an item of a list.
func (cs ownerships) item(item any) (inner ownerships) {
	fields, _ := item.(map[string]any)
	for _, c := range cs {
		if len(c.below) == 0 {
			inner = append(inner, ownership{manager: c.manager, at: c.at, uncertain: c.uncertain})
		}
		for element, below := range c.below {
			if keys, keyed := strings.CutPrefix(element, "k:"); keyed && hasKeys(fields, keys) {
				c.below, _ = below.(map[string]any)
				inner = append(inner, c)
			}
		}
	}
	return inner
}

func hasKeys(fields map[string]any, text string) bool {
	var keys map[string]any
	err := json.Unmarshal([]byte(text), &keys)
	for key, value := range keys {
		if fmt.Sprint(fields[key]) != fmt.Sprint(value) {
			return false
		}
	}
	return err == nil
}

// ownedBy reports whether a field manager certainly owns the field as a whole.
func (cs ownerships) ownedBy(manager string) bool {
	return slices.ContainsFunc(cs, func(c ownership) bool { return c.manager == manager && !c.uncertain && len(c.below) == 0 })
}

// latest returns the manager that wrote last, leaving one out. A certain owner is preferred to an uncertain one.
func (cs ownerships) latest(except string) (best ownership) {
	for _, c := range cs {
		if c.manager != except && (best.manager == "" || best.uncertain && !c.uncertain || best.uncertain == c.uncertain && c.at.After(best.at)) {
			best = c
		}
	}
	return best
}
