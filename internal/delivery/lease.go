package delivery

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"slipway.dev/slipway/internal/store"
)

const (
	// leaseLength is how long a delivery waits after its worker has been killed.
	leaseLength = 9 * time.Second
	// safeTime is how long a worker goes on after it has asked for a lease or a renewal.
	safeTime = leaseLength - time.Second
)

var errLeaseLapsed = errors.New("the delivery's lease has lapsed")

// keptLease is a lease that is being renewed.
type keptLease struct {
	// asked is when the last renewal that succeeded was asked for.
	asked atomic.Pointer[time.Time]
	stop  func()
}

// keepLease renews a lease until it is stopped. The context ends if the lease is lost, or is about to lapse.
func (w *Worker) keepLease(ctx context.Context, lease store.Lease, asked time.Time) (context.Context, *keptLease) {
	held, cancel := context.WithCancel(ctx)
	kept := &keptLease{}
	kept.asked.Store(&asked)
	// A renewal can hang for longer than the lease lasts. Going on could then write an old revision over a newer one.
	lapse := time.AfterFunc(safeTime-time.Since(asked), cancel)
	var renewer sync.WaitGroup
	renewer.Go(func() {
		for {
			select {
			case <-held.Done():
				return
			case <-time.After(leaseLength / 3):
			}
			asked := time.Now()
			if w.Store.WriteRows(held, func(tx *store.Tx) error { return tx.RenewLease(held, lease, leaseLength) }) != nil {
				cancel()
				return
			}
			kept.asked.Store(&asked)
			lapse.Reset(safeTime - time.Since(asked))
		}
	})
	kept.stop = func() {
		cancel()
		renewer.Wait()
		lapse.Stop()
	}
	return held, kept
}

// check reads the clock itself, because a process that was frozen runs on for a moment before its timers fire.
// It reads the wall clock too, because the monotonic one stands still while a machine is suspended.
func (k *keptLease) check() error {
	asked := *k.asked.Load()
	if max(time.Since(asked), time.Since(asked.Round(0))) > safeTime {
		return errLeaseLapsed
	}
	return nil
}
