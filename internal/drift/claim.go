package drift

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"slipway.dev/slipway/internal/driver"
)

// claim is what one field manager holds at a place in an object.
type claim struct {
	manager string
	at      time.Time
	// below is empty where the manager holds the place as a whole, and nil inside a list that it holds so.
	below map[string]any
	// vague is set inside a map that is held with none of its fields, which may or may not mean all of them.
	vague bool
}

type claims []claim

func claimsOn(object *driver.Object) (all claims) {
	for _, entry := range object.GetManagedFields() {
		c := claim{manager: entry.Manager}
		if entry.Time != nil {
			c.at = entry.Time.Time
		}
		if entry.FieldsV1 != nil && json.Unmarshal(entry.FieldsV1.GetRawBytes(), &c.below) == nil && len(c.below) > 0 {
			all = append(all, c)
		}
	}
	return all
}

// field returns the claims on a field of a map.
func (cs claims) field(key string) (inner claims) {
	for _, c := range cs {
		if below, held := c.below["f:"+key].(map[string]any); held {
			c.below, c.vague = below, false
		} else if len(c.below) > 0 {
			continue
		} else {
			c.vague = c.vague || c.below != nil
		}
		inner = append(inner, c)
	}
	return inner
}

// item returns the claims on an item of a list.
func (cs claims) item(item any) (inner claims) {
	fields, _ := item.(map[string]any)
	for _, c := range cs {
		if len(c.below) == 0 {
			inner = append(inner, claim{manager: c.manager, at: c.at, vague: c.vague})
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

// heldBy reports whether a manager surely holds the place as a whole.
func (cs claims) heldBy(manager string) bool {
	return slices.ContainsFunc(cs, func(c claim) bool { return c.manager == manager && !c.vague && len(c.below) == 0 })
}

// latest returns the newest claim of another manager, a sure one before a vague one.
func (cs claims) latest(except string) (best claim) {
	for _, c := range cs {
		if c.manager != except && (best.manager == "" || best.vague && !c.vague || best.vague == c.vague && c.at.After(best.at)) {
			best = c
		}
	}
	return best
}
