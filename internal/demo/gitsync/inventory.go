package gitsync

import (
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

// inventory lists all that the sync may have put on the hub, which is all that it may prune.
type inventory map[cluster.Ref]entry

type entry struct {
	cluster.Ref
	Via []string `json:"via"`
}

func (i inventory) add(m manifest) {
	ref := driver.RefOf(m.Object)
	i[ref] = entry{ref, m.via}
}

func loadInventory(file string) (inventory, error) {
	loaded := inventory{}
	text, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return loaded, nil
	}
	if err != nil {
		return nil, err
	}
	var entries []entry
	if err := json.Unmarshal(text, &entries); err != nil {
		return nil, err
	}
	for _, e := range entries {
		loaded[e.Ref] = e
	}
	return loaded, nil
}

func (i inventory) save(file string) error {
	text, err := json.Marshal(slices.Collect(maps.Values(i)))
	if err != nil {
		return err
	}
	if err := os.WriteFile(file+".partial", text, 0o600); err != nil {
		return err
	}
	return os.Rename(file+".partial", file)
}
