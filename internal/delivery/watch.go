package delivery

import (
	"context"
	"time"

	"slipway.dev/slipway/internal/store"
)

const (
	// tipInterval is the least pause between two looks at a branch's tip.
	tipInterval = 2 * time.Second
	// tipPauseFactor lengthens that pause for a host that is slow to answer, to this many times what the answer took.
	tipPauseFactor = 4
	// pollsPerMove is two, because a host's API may show a merge a moment later than its branch does.
	pollsPerMove = 2
)

// watchTip polls a target's open pull requests as soon as its branch moves, until the context ends.
// An org's pull requests all edit one kustomization, so each merge leaves the others in conflict until they are rebuilt.
func (w *Worker) watchTip(ctx context.Context, name string, target PullRequestTarget) {
	watch := tipWatch{store: w.Store, name: name, target: target}
	for {
		began := time.Now()
		pause := tipInterval
		if err := watch.look(ctx); err != nil {
			// The polls meet the same fault, and show it on their requests.
			w.Log.Debug("looking at the tip of "+name, "error", err)
			pause = target.PollEvery()
		}
		if !sleep(ctx, max(pause, tipPauseFactor*time.Since(began))) {
			return
		}
	}
}

// tipWatch is what one replica has seen of a target's branch.
type tipWatch struct {
	store  *store.Store
	name   string
	target PullRequestTarget

	tip       string
	pollsOwed int
}

func (t *tipWatch) look(ctx context.Context) error {
	waiting, err := t.store.AnyAwaitsMerge(ctx, t.name)
	if err != nil {
		return err
	}
	if !waiting {
		return nil
	}
	tip, err := t.target.PeekTip(ctx)
	if err != nil {
		return err
	}
	if tip != t.tip {
		t.tip, t.pollsOwed = tip, pollsPerMove
	}
	if t.pollsOwed == 0 {
		return nil
	}
	var madeDue bool
	err = t.store.Write(ctx, func(tx *store.Tx) (err error) {
		madeDue, err = tx.MakePollsDue(ctx, t.name)
		return err
	})
	if err == nil && madeDue {
		t.pollsOwed--
	}
	return err
}

// sleep returns false if the context ends first.
func sleep(ctx context.Context, pause time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(pause):
		return true
	}
}
