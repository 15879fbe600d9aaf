package git

import (
	"context"
	"errors"
	"fmt"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/plumbing/storer"
	"github.com/go-git/go-git/v5/plumbing/transport"
)

// cacheSize bounds the unpacked objects that are kept in memory.
const cacheSize = 8 * cache.MiByte

var errMoved = errors.New("the branch moved during the push")

// remote is one branch of a repository. Its String holds no credential.
type remote interface {
	fmt.Stringer
	fetch(ctx context.Context) (head, error)
	// push moves the branch only if it is still at old.
	// It returns a *cluster.Error if the repository declined.
	push(ctx context.Context, old plumbing.Hash, next head) error
	// probePush returns why a push would be turned away at the door.
	probePush(ctx context.Context) (branchExists bool, err error)
}

// head is a branch as it was fetched. The tip of a missing branch is the zero hash.
type head struct {
	tip     plumbing.Hash
	objects objects
}

// commit reads a commit that was fetched, or that was made on the way to this one.
func (h head) commit() (*object.Commit, error) {
	commit, err := object.GetCommit(h.objects, h.tip)
	if err != nil {
		return nil, fmt.Errorf("reading commit %s: %w", h.tip, err)
	}
	return commit, nil
}

func (h head) at(hash plumbing.Hash) head { return head{hash, h.objects} }

func (h head) tree() (*object.Tree, error) {
	if h.tip.IsZero() {
		return &object.Tree{}, nil
	}
	commit, err := h.commit()
	if err != nil {
		return nil, err
	}
	return commit.Tree()
}

// objects are a repository's stored objects, and those that were made since and are not pushed yet.
type objects struct {
	storer.EncodedObjectStorer
	unpushed map[plumbing.Hash]plumbing.EncodedObject
}

func (o objects) EncodedObject(kind plumbing.ObjectType, hash plumbing.Hash) (plumbing.EncodedObject, error) {
	if found, ok := o.unpushed[hash]; ok {
		return found, nil
	}
	return o.EncodedObjectStorer.EncodedObject(kind, hash)
}

// newRemote never quotes the URL in an error, since a mistaken one may hold a credential.
func newRemote(options Options, branch plumbing.ReferenceName) (remote, error) {
	endpoint, err := transport.NewEndpoint(options.URL)
	if err != nil || options.URL == "" {
		return nil, errors.New("the repository's URL is missing or malformed")
	}
	if endpoint.Password != "" || endpoint.User != "" && endpoint.Protocol != "ssh" {
		return nil, errors.New("the repository's URL must not hold a user or password: set them beside it")
	}
	switch endpoint.Protocol {
	case "file":
		if endpoint.Host != "" && endpoint.Host != "localhost" {
			return nil, errors.New("a file URL has three slashes and an absolute path, such as file:///srv/gitops.git")
		}
		return newLocal(endpoint.Path, branch), nil
	case "https":
		return overHTTPS(options, endpoint, branch)
	case "ssh":
		return overSSH(options, endpoint, branch)
	}
	return nil, errors.New("the repository's URL must be HTTPS, SSH or a local path")
}
