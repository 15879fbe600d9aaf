package git

import (
	"context"
	"errors"
	"path/filepath"

	"slipway.dev/slipway/internal/writable"
)

// ProbeWrite goes as far towards a push as it can without sending anything.
func (t *Target) ProbeWrite(ctx context.Context) (branchExists bool, err error) {
	err = t.inTurn(ctx, func() error {
		branchExists, err = t.remote.probePush(ctx)
		return err
	})
	return branchExists, err
}

// probePush relies on hosts offering their references for a push only to those who may push.
func (h *hosted) probePush(ctx context.Context) (bool, error) {
	if err := h.signIn(ctx); err != nil {
		return false, err
	}
	session, offer, err := connect(ctx, h, h.transport.NewReceivePackSession)
	if err != nil {
		return false, errors.New(h.quote(err.Error()))
	}
	defer session.Close()
	return !offer.References[h.branch.String()].IsZero(), nil
}

func (l *local) probePush(context.Context) (bool, error) {
	tip, err := l.tip()
	return !tip.IsZero(), errors.Join(err, l.checkHooks(), writable.Check(filepath.Join(l.dir, "objects")), writable.Check(filepath.Join(l.dir, "refs")))
}
