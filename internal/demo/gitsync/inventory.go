package gitsync

import (
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"

	"slipway.dev/slipway/internal/cluster"
)

// inventory lists all that the sync may have put on the hub, which is all that it may prune.
type inventory map[cluster.Ref]bool

func loadInventory(file string) (inventory, error) {
	loaded := inventory{}
	text, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return loaded, nil
	}
	if err != nil {
		return nil, err
	}
	var refs []cluster.Ref
	if err := json.Unmarshal(text, &refs); err != nil {
		return nil, err
	}
	for _, ref := range refs {
		loaded[ref] = true
	}
	return loaded, nil
}

func (i inventory) save(file string) error {
	text, err := json.Marshal(slices.Collect(maps.Keys(i)))
	if err != nil {
		return err
	}
	if err := os.WriteFile(file+".partial", text, 0o600); err != nil {
		return err
	}
	return os.Rename(file+".partial", file)
}
