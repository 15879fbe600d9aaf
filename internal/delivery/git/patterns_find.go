package git

import (
	"path"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery"
	"slipway.dev/slipway/internal/driver/hive"
)

// find takes the hub's values file, with #GROUP after it where two groups use one name. It sees only the org's groups.
func (l patterns) find(d *draft, search delivery.AdoptionQuery) (delivery.FoundCluster, error) {
	at := l.file.of(search.Org)
	asked, group, _ := strings.Cut(search.Path, "#")
	asked = path.Clean(strings.TrimLeft(asked, "/"))
	if asked != at && asked != "." {
		return delivery.FoundCluster{}, cluster.Refuse(cluster.Invalid, "This target's clusters are entries of %s. Give that as the path.", at)
	}
	file, err := readHubFile(d, at)
	if err != nil {
		return delivery.FoundCluster{}, err
	}
	entries := slices.DeleteFunc(file.Entries(), func(entry hive.HubEntry) bool {
		return !entry.IsFor(search.Env(hive.Driver{}.Info().Name)) || group != "" && entry.Group != group || search.Name != "" && entry.Name != search.Name
	})
	switch {
	case len(entries) == 0:
		return delivery.FoundCluster{}, cluster.Refuse(cluster.NotFound, "%s has no such entry in the org's groups.", at)
	case len(entries) > 1:
		var names []string
		for _, entry := range entries {
			names = append(names, entry.Name+" in "+entry.Group)
		}
		return delivery.FoundCluster{}, cluster.Refuse(cluster.Invalid, "%s has several entries: %s. Give the name and, if that is not enough, the path %[1]s#GROUP.", at, strings.Join(names, ", "))
	}
	text := entries[0].Text()
	return delivery.FoundCluster{Text: text, Plan: cluster.Plan{Files: []cluster.File{{Path: at, Content: text, Entry: true}}}}, nil
}
