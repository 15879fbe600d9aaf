package plan

import (
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

// adjust lets a driver fit newly rendered objects to those that the cluster already has.
func (b *builder) adjust(next driver.Input, rendered []driver.RenderedObject) {
	adjuster, adjusts := b.in.Driver.(driver.Adjuster)
	if !adjusts || b.in.Operation == cluster.Adopt {
		return
	}
	delivered, err := b.deliveredObjects()
	if err != nil {
		b.Problems.AddIn(cluster.InTemplate, "the cluster's current revision cannot be read: %v", err)
		return
	}
	b.report(adjuster.Adjust(next, delivered, objectsOf(rendered)))
}

func (b *builder) deliveredObjects() ([]*driver.Object, error) {
	if b.in.Current == nil {
		return nil, nil
	}
	if len(b.in.Current.Delivered) > 0 {
		own := slices.DeleteFunc(slices.Clone(b.in.Current.Delivered), func(object cluster.Object) bool { return object.AddOn })
		return writtenObjects(cluster.Plan{Objects: own})
	}
	current, err := b.in.Current.Input(b.in.Env)
	if err != nil {
		return nil, err
	}
	rendered, _ := b.in.Driver.Render(current) // What a later rule objects to in the current revision is no fault of the update.
	return objectsOf(rendered), nil
}

func objectsOf(rendered []driver.RenderedObject) []*driver.Object {
	objects := make([]*driver.Object, len(rendered))
	for i, object := range rendered {
		objects[i] = object.Object
	}
	return objects
}
