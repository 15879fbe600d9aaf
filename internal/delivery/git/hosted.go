package git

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
	// maxPacks bounds the temporary files. Each fetch or push adds one, and past this number all is fetched again as one tight pack.
	maxPacks = 500
	// deltaWindow compares each pushed object with the next larger one, which in a batch is mostly its other version.
	deltaWindow = 2
	maxQuoted   = 600
)

// hosted is a repository behind HTTPS or SSH.
type hosted struct {
	transport transport.Transport
	endpoint  transport.Endpoint
	auth      transport.AuthMethod
	branch    plumbing.ReferenceName
	// user and password make auth, over HTTPS.
	user     string
	password func(context.Context) (string, error)
	// secrets are cut from whatever the host says.
	secrets []string

	packs *packs
	// tip is the last commit of the branch that is in packs.
	tip plumbing.Hash
}

func (h *hosted) String() string { return h.endpoint.String() }

func (h *hosted) fetch(ctx context.Context) (head, error) {
	if h.packs == nil || len(h.packs.files) > maxPacks {
		h.packs, h.tip = newPacks(), plumbing.ZeroHash
	}
	return h.fetchMore(ctx)
}

// fetchMore adds the branch's new commits to those that are known.
func (h *hosted) fetchMore(ctx context.Context) (head, error) {
	if err := h.signIn(ctx); err != nil {
		return head{}, err
	}
	tip, err := h.download(ctx)
	if err != nil {
		return head{}, errors.New(h.quote(err.Error()))
	}
	h.tip = tip
	return head{tip, objects{EncodedObjectStorer: h.packs}}, nil
}

func (h *hosted) download(ctx context.Context) (plumbing.Hash, error) {
	session, offer, err := connect(ctx, h, h.transport.NewUploadPackSession)
	if errors.Is(err, transport.ErrEmptyRemoteRepository) {
		return plumbing.ZeroHash, nil
	} else if err != nil {
		return plumbing.ZeroHash, err
	}
	defer session.Close()
	tip := offer.References[h.branch.String()]
	if tip.IsZero() || h.packs.HasEncodedObject(tip) == nil {
		return tip, nil
	}
	request := packp.NewUploadPackRequestFromCapabilities(offer.Capabilities)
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

func (h *hosted) push(ctx context.Context, old plumbing.Hash, next head) error {
	if err := h.signIn(ctx); err != nil {
		return err
	}
	var pack, said bytes.Buffer
	hashes := slices.Collect(maps.Keys(next.objects.unpushed))
	if _, err := packfile.NewEncoder(&pack, next.objects, false).Encode(hashes, deltaWindow); err != nil {
		return fmt.Errorf("packing the commits: %w", err)
	}
	report, err := h.upload(ctx, old, next.tip, bytes.NewReader(pack.Bytes()), &said)
	switch {
	case err == nil:
		// If the pack cannot be kept, the next fetch brings its commits back.
		if h.packs.add(&pack) == nil {
			h.tip = next.tip
		}
		return nil
	case report != nil && report.UnpackStatus == "ok" && len(report.CommandStatuses) > 0:
		return cluster.Refuse(cluster.Forbidden, "The Git host declined the push to %s (%s). %s", h.branch.Short(), h.quote(report.CommandStatuses[0].Status), h.quote(said.String()))
	}
	return fmt.Errorf("pushing to %s: %s", h, h.quote(err.Error()))
}

// upload names the parent as the branch's old value, which the host compares under its own lock.
func (h *hosted) upload(ctx context.Context, old, next plumbing.Hash, pack io.Reader, progress io.Writer) (*packp.ReportStatus, error) {
	session, offer, err := connect(ctx, h, h.transport.NewReceivePackSession)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	if offer.References[h.branch.String()] != old {
		return nil, errMoved
	}
	request := packp.NewReferenceUpdateRequestFromCapabilities(offer.Capabilities)
	request.Commands = []*packp.Command{{Name: h.branch, Old: old, New: next}}
	request.Packfile, request.Progress = io.NopCloser(pack), progress
	if offer.Capabilities.Supports(capability.Sideband64k) {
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

// connect opens a session and reads the host's references. It does so aside, because go-git's SSH handshake heeds no context.
func connect[S transport.Session](ctx context.Context, h *hosted, open func(*transport.Endpoint, transport.AuthMethod) (S, error)) (S, *packp.AdvRefs, error) {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	type outcome struct {
		session S
		offer   *packp.AdvRefs
		err     error
	}
	done, auth := make(chan outcome), h.auth
	go func() {
		var result outcome
		// A session rewrites its endpoint on a redirect, so it gets a copy.
		result.session, result.err = open(new(h.endpoint), auth)
		opened := result.err == nil
		if opened {
			result.offer, result.err = result.session.AdvertisedReferencesContext(ctx)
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
		return result.session, result.offer, result.err
	case <-ctx.Done():
		var none S
		return none, nil, ctx.Err()
	}
}

// quote makes a host's words fit to show.
func (h *hosted) quote(text string) string {
	for _, secret := range h.secrets {
		text = strings.ReplaceAll(text, secret, "[hidden]")
	}
	return fmt.Sprintf("%.*s", maxQuoted, oneLine(text))
}
