package git

import (
	"context"
	"errors"
	"fmt"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/plumbing/transport"
)

var errMoved = errors.New("the branch moved during the push")

// remote is one branch of a repository. Its String holds no credential.
type remote interface {
	fmt.Stringer
	fetch(ctx context.Context) (head, error)
	// push moves the branch only if it is still at the update's parent.
	// It returns a *cluster.Error if the repository declined.
	push(ctx context.Context, next update) error
	// probePush returns why a push would be turned away at the door.
	probePush(ctx context.Context) (branchExists bool, err error)
}

// head is a branch as it was fetched. The tip of a missing branch is the zero hash.
type head struct {
	tip     plumbing.Hash
	objects *objects
}

func (h head) tree() (*object.Tree, error) {
	if h.tip.IsZero() {
		return &object.Tree{}, nil
	}
	commit, err := object.GetCommit(h.objects, h.tip)
	if err != nil {
		return nil, fmt.Errorf("reading commit %s: %w", h.tip, err)
	}
	return commit.Tree()
}

// update takes a branch from parent to commit, with the objects that were made on the way.
type update struct {
	parent, commit plumbing.Hash
	objects        *objects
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
