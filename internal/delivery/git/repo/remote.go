// Package repo fetches, reads and commits the files of a Git repository, over HTTPS or SSH or on a local path.
// It uses no checkout and no git program, and knows nothing of clusters or plans.
package repo

import (
	"context"
	"errors"
	"fmt"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/transport"
)

// cacheSize bounds the unpacked objects that are kept in memory.
const cacheSize = 8 * cache.MiByte

var (
	errMoved  = errors.New("the branch moved during the push")
	errBadURL = errors.New("the repository's URL is missing or malformed")
)

// Options name a branch of a repository and say how to sign in. git.Options describes each field.
type Options struct {
	URL, Branch string

	Username, Password string
	Token              func(context.Context) (string, error)
	CAFile             string

	SSHKey         func() (string, error)
	KnownHostsFile string

	Committer Identity
}

// Remote is one branch of a repository. Its String is the repository's address, with no credential.
// Neither a Remote nor what it returns is safe for concurrent use.
type Remote interface {
	fmt.Stringer
	// Fetch returns the branch's newest commit.
	Fetch(ctx context.Context) (Revision, error)
	// PeekTip asks only for the hash of that commit, so it is quick however large the repository is.
	// Unlike the other methods, it may be called at any time from any goroutine.
	PeekTip(ctx context.Context) (plumbing.Hash, error)
	// Push moves the branch to next, but only if it is still at old.
	// It returns a *cluster.Error if the repository declined, and ErrOutage if it could not take the push just now.
	Push(ctx context.Context, old plumbing.Hash, next Revision) error
	// ProbePush checks that the credentials allow a push, and sends nothing.
	ProbePush(ctx context.Context) (branchExists bool, err error)
}

// New checks the options without contacting the repository.
// Its errors never quote the URL, since a mistaken one may hold a credential.
func New(options Options) (Remote, error) {
	branch := plumbing.NewBranchReferenceName(options.Branch)
	if branch.Validate() != nil {
		return nil, fmt.Errorf("%q is not a valid branch name", options.Branch)
	}
	if options.URL == "" {
		return nil, errBadURL
	}
	endpoint, err := transport.NewEndpoint(options.URL)
	if err != nil {
		return nil, errBadURL
	}
	if endpoint.Password != "" || endpoint.User != "" && endpoint.Protocol != "ssh" {
		return nil, errors.New("the repository's URL must not hold a user or password: set them beside it")
	}
	if err := options.Committer.check(); err != nil {
		return nil, err
	}
	switch endpoint.Protocol {
	case "file":
		if endpoint.Host != "" && endpoint.Host != "localhost" {
			return nil, errors.New("a file URL has three slashes and an absolute path, such as file:///srv/gitops.git")
		}
		return newLocal(endpoint.Path, branch, options.Committer), nil
	case "https":
		return overHTTPS(options, endpoint, branch)
	case "ssh":
		return overSSH(options, endpoint, branch)
	}
	return nil, errors.New("the repository's URL must be HTTPS, SSH or a local path")
}
