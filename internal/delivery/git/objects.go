package git

import (
	"fmt"
	"io"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/plumbing/storer"
)

const (
	// cacheSize bounds the unpacked objects that are kept at hand, both of those fetched and of those made.
	cacheSize = 8 * cache.MiByte
	// largeObject is the size from which an object is kept and sent as a change to its last version.
	largeObject = 4 << 10
)

// objects are those that Slipway has made, on top of a repository's.
type objects struct {
	storer.EncodedObjectStorer
	recent cache.Object
	made   map[plumbing.Hash]made
	// order has each base before its deltas.
	order []plumbing.Hash
}

// made holds an object's content or, if it has a base, a delta.
type made struct {
	kind plumbing.ObjectType
	base plumbing.Hash
	data []byte
}

// hashed saves working a hash out again.
type hashed struct {
	plumbing.MemoryObject
	hash plumbing.Hash
}

func (h *hashed) Hash() plumbing.Hash { return h.hash }

func newObjects(repository storer.EncodedObjectStorer) *objects {
	return &objects{EncodedObjectStorer: repository, recent: cache.NewObjectLRU(cacheSize), made: map[plumbing.Hash]made{}}
}

// above starts a layer that can be dropped without a trace in this one.
func (o *objects) above() *objects {
	return &objects{EncodedObjectStorer: o, recent: o.recent, made: map[plumbing.Hash]made{}}
}

func (o *objects) absorb(upper *objects) {
	for _, hash := range upper.order {
		o.put(hash, upper.made[hash])
	}
}

func (o *objects) put(hash plumbing.Hash, object made) {
	if _, ok := o.made[hash]; !ok {
		o.made[hash], o.order = object, append(o.order, hash)
	}
}

// add keeps a new object. Its last version, if it has one, is the base.
func (o *objects) add(kind plumbing.ObjectType, content []byte, base plumbing.Hash) (plumbing.Hash, error) {
	hash := plumbing.ComputeHash(kind, content)
	if hash == base {
		return hash, nil
	}
	object := made{kind: kind, data: content}
	// An object that has been seen before may be what its base derives from, and deltas must not form a circle.
	if len(content) >= largeObject && !base.IsZero() && o.HasEncodedObject(hash) != nil {
		old, err := o.content(kind, base)
		if err != nil {
			return hash, err
		}
		object.base, object.data = base, delta(old, content)
	}
	o.put(hash, object)
	_, err := o.remember(kind, hash, content)
	return hash, err
}

func (o *objects) remember(kind plumbing.ObjectType, hash plumbing.Hash, content []byte) (plumbing.EncodedObject, error) {
	object := &hashed{hash: hash}
	object.SetType(kind)
	_, err := object.Write(content)
	o.recent.Put(object)
	return object, err
}

func (o *objects) HasEncodedObject(hash plumbing.Hash) error {
	if _, ok := o.made[hash]; ok {
		return nil
	}
	return o.EncodedObjectStorer.HasEncodedObject(hash)
}

func (o *objects) EncodedObject(kind plumbing.ObjectType, hash plumbing.Hash) (plumbing.EncodedObject, error) {
	if object, ok := o.recent.Get(hash); ok && (kind == plumbing.AnyObject || kind == object.Type()) {
		return object, nil
	}
	object, ok := o.made[hash]
	if !ok || kind != plumbing.AnyObject && kind != object.kind {
		return o.EncodedObjectStorer.EncodedObject(kind, hash)
	}
	if !object.base.IsZero() {
		old, err := o.content(object.kind, object.base)
		if err != nil {
			return nil, err
		}
		object.data, err = packfile.PatchDelta(old, object.data)
		if err != nil {
			return nil, err
		}
	}
	return o.remember(object.kind, hash, object.data)
}

func (o *objects) content(kind plumbing.ObjectType, hash plumbing.Hash) ([]byte, error) {
	object, err := o.EncodedObject(kind, hash)
	if err != nil {
		return nil, fmt.Errorf("reading %s %s: %w", kind, hash, err)
	}
	return contentOf(object)
}

func contentOf(object plumbing.EncodedObject) ([]byte, error) {
	reader, err := object.Reader()
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	content := make([]byte, object.Size())
	_, err = io.ReadFull(reader, content)
	return content, err
}
