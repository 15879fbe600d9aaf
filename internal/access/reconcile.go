package access

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/platform"
	"slipway.dev/slipway/internal/store"
)

const (
	checkEvery = 5 * time.Second
	retryEvery = 15 * time.Second
	atOnce     = 32
)

// Run keeps the accounts on the clusters in line with people's rights, until the context ends. Every replica may run it.
// Accounts with a fault have a loop of their own, so that clusters which do not answer hold up no others.
func (s *Service) Run(ctx context.Context, log *slog.Logger) {
	changed, stop := s.Store.Listen(store.AccessChanged)
	defer stop()
	loop := func(faulty bool, pause time.Duration, wake <-chan struct{}) {
		for {
			if err := s.Reconcile(ctx, faulty); err != nil && ctx.Err() == nil {
				log.Error("checking who has access", "error", err)
			}
			select {
			case <-ctx.Done():
				return
			case <-wake:
			case <-time.After(pause):
			}
		}
	}
	var retries sync.WaitGroup
	retries.Go(func() { loop(true, retryEvery, nil) })
	loop(false, checkEvery, changed)
	retries.Wait()
}

// Reconcile goes once through the accounts that have a fault, or through those that have none.
func (s *Service) Reconcile(ctx context.Context, faulty bool) error {
	accounts, err := s.Store.Accounts(ctx, "")
	var group errgroup.Group
	group.SetLimit(atOnce)
	for _, account := range accounts {
		if (account.Fault != "") == faulty {
			group.Go(func() error { return s.reconcile(ctx, account) })
		}
	}
	return errors.Join(err, group.Wait())
}

// dueRoles returns what an account should have now. One whose tokens have all expired should have nothing.
func (s *Service) dueRoles(ctx context.Context, q store.Queries, account cluster.Account) (subject, []string, error) {
	sub, err := s.subjectByID(ctx, q, account.Org, account.ClusterID)
	if err != nil {
		return sub, nil, err
	}
	if !account.ExpiresAt.After(q.Now()) {
		return sub, nil, nil
	}
	actor, err := s.Requests.ActorToday(ctx, q, account.User)
	isWithheld := func(role string) bool { return sub.labelsUnknown && !slices.Contains(account.ClusterRoles, role) }
	return sub, slices.DeleteFunc(sub.clusterRolesOf(actor), isWithheld), err
}

func (s *Service) reconcile(ctx context.Context, account cluster.Account) (err error) {
	defer cluster.RecoverInto(&err)
	sub, roles, err := s.dueRoles(ctx, s.Store.Queries, account)
	if err != nil {
		return err
	}
	if account.Fault == "" && len(roles) > 0 && slices.Equal(roles, account.ClusterRoles) {
		return nil
	}
	var leased bool
	err = s.Store.Write(ctx, func(tx *store.Tx) (err error) {
		account, leased, err = tx.LeaseAccount(ctx, account, lease)
		if err == nil && leased {
			sub, roles, err = s.dueRoles(ctx, tx.Queries, account)
		}
		if err == nil && leased {
			account.ClusterRoles = sortedSet(account.ClusterRoles, roles)
			err = tx.SaveAccount(ctx, account)
		}
		return err
	})
	if err == nil && leased {
		err = s.rebind(ctx, sub, account, roles)
	}
	return err
}

// rebind gives a leased account its ClusterRoles on the cluster, and stores how that went.
func (s *Service) rebind(ctx context.Context, sub subject, account cluster.Account, roles []string) error {
	limited, cancel := context.WithTimeout(ctx, platform.ReadTimeout)
	defer cancel()
	client, failure := s.connect(limited, sub.Cluster, account)
	if failure == nil {
		defer client.Close()
		failure = setBindings(limited, client, &account, roles)
	}
	switch {
	case failure != nil && sub.Phase == cluster.Deleted && !account.ExpiresAt.After(s.Store.Now()):
		account.ClusterRoles = nil
	case failure != nil:
		account.Fault = failure.Error()
	}
	ctx = context.WithoutCancel(ctx)
	return s.Store.Write(ctx, func(tx *store.Tx) error {
		if failure == nil && account.ExpiresAt.After(tx.Now) {
			detail := account.User.Name + " now has " + strings.Join(roles, ", ")
			if len(roles) == 0 {
				detail += "no access"
			}
			if err := sub.audit(ctx, tx, cluster.Person{}, "AccessChanged", detail); err != nil {
				return err
			}
		}
		return tx.ReleaseAccount(ctx, account)
	})
}
