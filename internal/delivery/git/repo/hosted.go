package repo

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/sideband"
	"github.com/go-git/go-git/v5/plumbing/transport"

	"slipway.dev/slipway/internal/cluster"
)

const (
	connectTimeout = 30 * time.Second
	// answerTimeout is how long a host may take to begin its answer. All work on the branch waits for as long.
	answerTimeout = time.Minute
	// maxPacks bounds the temporary files. Each fetch or push adds one.
	// Past this number, everything is fetched again as one tight pack.
	maxPacks = 500
	// deltaWindow compares each pushed object with the next larger one, which in a batch is mostly its other version.
	deltaWindow = 2
	maxQuoted   = 600
)

// HostedRemote is a Remote on a Git host, reached over HTTPS or SSH. It can also fetch and push other branches.
type HostedRemote struct {
	transport transport.Transport
	endpoint  transport.Endpoint
	branch    plumbing.ReferenceName
	// signIn sets credential from readCredential before each connection.
	readCredential func(context.Context) (credential, error)
	credential

	packs *packs
	// tip is the last commit of the branch that is in packs.
	tip plumbing.Hash
}

func (h *HostedRemote) String() string { return h.endpoint.String() }

// Fetch implements Remote.
func (h *HostedRemote) Fetch(ctx context.Context) (Revision, error) {
	if h.packs == nil || len(h.packs.files) > maxPacks {
		h.packs, h.tip = newPacks(), plumbing.ZeroHash
	}
	return h.fetchMore(ctx)
}

// fetchMore adds the branch's new commits to those that are known.
func (h *HostedRemote) fetchMore(ctx context.Context) (Revision, error) {
	if err := h.signIn(ctx); err != nil {
		return Revision{}, err
	}
	tip, err := h.download(ctx)
	if err != nil {
		return Revision{}, errors.New(h.quote(err.Error()))
	}
	h.tip = tip
	return Revision{tip, objects{EncodedObjectStorer: h.packs}}, nil
}

func (h *HostedRemote) download(ctx context.Context) (plumbing.Hash, error) {
	session, advertised, err := connect(ctx, h, h.transport.NewUploadPackSession)
	if errors.Is(err, transport.ErrEmptyRemoteRepository) {
		return plumbing.ZeroHash, nil
	} else if err != nil {
		return plumbing.ZeroHash, err
	}
	defer session.Close()
	tip := advertised.References[h.branch.String()]
	if tip.IsZero() || h.packs.HasEncodedObject(tip) == nil {
		return tip, nil
	}
	request := packp.NewUploadPackRequestFromCapabilities(advertised.Capabilities)
	request.Wants = []plumbing.Hash{tip}
	if !h.tip.IsZero() {
		request.Haves = []plumbing.Hash{h.tip}
	}
	response, err := session.UploadPack(ctx, request)
	if err != nil {
		return plumbing.ZeroHash, err
	}
	defer response.Close()
	var pack io.Reader = response
	if request.Capabilities.Supports(capability.Sideband64k) || request.Capabilities.Supports(capability.Sideband) {
		pack = sideband.NewDemuxer(sideband.Sideband64k, response)
	}
	return tip, h.packs.add(pack)
}

// PeekTip implements Remote.
func (h *HostedRemote) PeekTip(ctx context.Context) (plumbing.Hash, error) {
	// The copy has only the fields that never change, since a fetch or a push may be under way.
	own := &HostedRemote{transport: h.transport, endpoint: h.endpoint, readCredential: h.readCredential}
	if err := own.signIn(ctx); err != nil {
		return plumbing.ZeroHash, err
	}
	session, advertised, err := connect(ctx, own, own.transport.NewUploadPackSession)
	if errors.Is(err, transport.ErrEmptyRemoteRepository) {
		return plumbing.ZeroHash, nil
	} else if err != nil {
		return plumbing.ZeroHash, errors.New(own.quote(err.Error()))
	}
	defer session.Close()
	return advertised.References[h.branch.String()], nil
}

// FetchBranch is Fetch for another branch of the repository.
func (h *HostedRemote) FetchBranch(ctx context.Context, branch string) (Revision, error) {
	return h.FetchRef(ctx, plumbing.NewBranchReferenceName(branch).String())
}

// FetchRef is Fetch for any reference of the repository, by its full name.
func (h *HostedRemote) FetchRef(ctx context.Context, ref string) (Revision, error) {
	return h.onRef(plumbing.ReferenceName(ref)).fetchMore(ctx)
}

// PushBranch is Push for another branch of the repository. The zero hash as old creates the branch.
func (h *HostedRemote) PushBranch(ctx context.Context, branch string, old plumbing.Hash, next Revision) error {
	return h.onRef(plumbing.NewBranchReferenceName(branch)).Push(ctx, old, next)
}

// onRef returns a copy for another reference, which shares the packs that were fetched.
func (h *HostedRemote) onRef(ref plumbing.ReferenceName) *HostedRemote {
	other := *h
	other.branch = ref
	return &other
}

// Push implements Remote.
func (h *HostedRemote) Push(ctx context.Context, old plumbing.Hash, next Revision) error {
	if err := h.signIn(ctx); err != nil {
		return err
	}
	var pack, progress bytes.Buffer
	hashes := slices.Collect(maps.Keys(next.objects.unpushed))
	if _, err := packfile.NewEncoder(&pack, next.objects, false).Encode(hashes, deltaWindow); err != nil {
		return fmt.Errorf("packing the commits: %w", err)
	}
	report, err := h.upload(ctx, old, next.Hash, bytes.NewReader(pack.Bytes()), &progress)
	switch {
	case err == nil:
		// If the pack cannot be kept, the next fetch brings its commits back.
		if h.packs.add(&pack) == nil {
			h.tip = next.Hash
		}
		return nil
	case report != nil && report.UnpackStatus == "ok" && len(report.CommandStatuses) > 0:
		status := h.quote(report.CommandStatuses[0].Status)
		if isOutage(status, progress.String()) {
			return fmt.Errorf("%w to %s (%s). %s", ErrOutage, h.branch.Short(), status, h.quote(progress.String()))
		}
		return cluster.Refuse(cluster.Forbidden, "The Git host declined the push to %s (%s). %s",
			h.branch.Short(), status, h.quote(progress.String()))
	}
	return fmt.Errorf("pushing to %s: %s", h, h.quote(err.Error()))
}

// upload sends a pack. The host moves the branch to next only if, under its own lock, the branch is still at old.
func (h *HostedRemote) upload(
	ctx context.Context, old, next plumbing.Hash, pack io.Reader, progress io.Writer,
) (*packp.ReportStatus, error) {
	session, advertised, err := connect(ctx, h, h.transport.NewReceivePackSession)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	if advertised.References[h.branch.String()] != old {
		return nil, errMoved
	}
	request := packp.NewReferenceUpdateRequestFromCapabilities(advertised.Capabilities)
	request.Commands = []*packp.Command{{Name: h.branch, Old: old, New: next}}
	request.Packfile = io.NopCloser(pack)
	request.Progress = progress
	if advertised.Capabilities.Supports(capability.Sideband64k) {
		if err := request.Capabilities.Set(capability.Sideband64k); err != nil {
			return nil, err
		}
	}
	report, err := session.ReceivePack(ctx, request)
	if err == nil && report == nil {
		return nil, errors.New("the host did not confirm the push")
	}
	return report, err
}

// opener starts a session for fetching or for pushing.
type opener[S transport.Session] = func(*transport.Endpoint, transport.AuthMethod) (S, error)

// connect opens a session and reads the host's references.
// It does so in a goroutine, because go-git's SSH handshake heeds no context.
func connect[S transport.Session](ctx context.Context, h *HostedRemote, open opener[S]) (S, *packp.AdvRefs, error) {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	type outcome struct {
		session    S
		advertised *packp.AdvRefs
		err        error
	}
	done := make(chan outcome)
	auth := h.auth
	go func() {
		var result outcome
		// A session rewrites its endpoint on a redirect, so it gets a copy.
		result.session, result.err = open(new(h.endpoint), auth)
		opened := result.err == nil
		if opened {
			result.advertised, result.err = result.session.AdvertisedReferencesContext(ctx)
		}
		select {
		case done <- result:
			if result.err == nil {
				return
			}
		case <-ctx.Done():
		}
		if opened {
			_ = result.session.Close() // nobody is left to tell
		}
	}()
	select {
	case result := <-done:
		return result.session, result.advertised, result.err
	case <-ctx.Done():
		var none S
		return none, nil, ctx.Err()
	}
}

// quote makes a host's message safe to show: one short line, without the credentials.
func (h *HostedRemote) quote(text string) string {
	for _, secret := range h.secrets {
		text = strings.ReplaceAll(text, secret, "[hidden]")
	}
	return fmt.Sprintf("%.*s", maxQuoted, OneLine(text))
}

// ProbePush implements Remote. It relies on hosts offering their references for a push only to those who may push.
func (h *HostedRemote) ProbePush(ctx context.Context) (bool, error) {
	if err := h.signIn(ctx); err != nil {
		return false, err
	}
	session, advertised, err := connect(ctx, h, h.transport.NewReceivePackSession)
	if err != nil {
		return false, errors.New(h.quote(err.Error()))
	}
	defer session.Close()
	return !advertised.References[h.branch.String()].IsZero(), nil
}
