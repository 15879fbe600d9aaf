package drift

import (
	"fmt"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/values"
)

// OwnerLabels are the paths of the labels that say whose cluster an object belongs to.
var OwnerLabels = []cluster.Path{
	cluster.Path("metadata.labels").Key(cluster.OrgLabel), cluster.Path("metadata.labels").Key(cluster.ClusterLabel),
}

// LostLabels returns those of the OwnerLabels that Slipway wrote, and that someone has removed. Compare passes over them.
func LostLabels(wrote, live *driver.Object) (fields []Field) {
	for _, path := range OwnerLabels {
		value, written := values.Get(wrote.Object, path)
		_, kept := values.Get(live.Object, path)
		if written && !kept {
			fields = append(fields, Field{Path: path, Wrote: fmt.Sprint(value)})
		}
	}
	return fields
}
