package access

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/platform"
	"slipway.dev/slipway/internal/store"
	"slipway.dev/slipway/internal/workload"
)

const (
	// PluginLifetime is the shortest that Kubernetes gives a token.
	PluginLifetime = 10 * time.Minute
	// DownloadLifetime is for a file that cannot renew itself.
	DownloadLifetime = time.Hour
	// lease outlasts the calls that are made under it.
	lease = 2 * platform.ReadTimeout
)

// Entry names the cluster that someone wants to enter.
type Entry struct {
	Org, Name, Endpoint string
	// ID, if set, must be the cluster's.
	ID string
}

// enter checks the caller's rights, and connects to the cluster. The account that it returns has not been stored.
func (s *Service) enter(ctx context.Context, caller identity.Caller, e Entry) (subject, cluster.Account, Cluster, error) {
	sub, err := s.subjectNamed(ctx, s.Store.Queries, caller, e.Org, e.Name)
	if err == nil && e.ID != "" && e.ID != sub.ID {
		err = cluster.Refuse(cluster.NotFound, "This kubeconfig is for an earlier cluster named %s. Get a new one.", e.Name)
	}
	if err == nil {
		err = sub.mayEnter(caller.Actor)
	}
	if err != nil {
		return sub, cluster.Account{}, nil, err
	}
	account := cluster.Account{ClusterID: sub.ID, Org: sub.Org, Endpoint: e.Endpoint, User: caller.Person}
	account.Name = accountName(account)
	account.AdminSecret, err = s.KubeconfigSecret(ctx, sub.Cluster, e.Endpoint)
	if err != nil {
		return sub, account, nil, err
	}
	// On EKS and GKE, the file for people runs a cloud's plugin. The one for controllers holds a token.
	if account.AdminSecret.Name == sub.Name+"-user-kubeconfig" {
		account.AdminSecret.Name = sub.Name + "-kubeconfig"
	}
	client, err := s.connect(ctx, sub.Cluster, account)
	return sub, account, client, err
}

func (s *Service) connect(ctx context.Context, c cluster.Cluster, account cluster.Account) (Cluster, error) {
	kubeconfig, err := s.ReadKubeconfig(ctx, c, account.AdminSecret)
	if err != nil {
		return nil, err
	}
	return s.Open(kubeconfig)
}

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// accountName shows the user's name in the cluster's audit log. Its hash sets them apart from anyone else of that name.
func accountName(a cluster.Account) string {
	name, _, _ := strings.Cut(a.User.Name, " (run ")
	name = fmt.Sprintf("%.40s", notInName.ReplaceAllString(strings.ToLower(name), "-"))
	hash := sha256.Sum256([]byte(a.ClusterID + "/" + a.Endpoint + "/" + a.User.ID))
	return strings.TrimPrefix(fmt.Sprintf("%s-%x", strings.Trim(name, "-"), hash[:8]), "-")
}

// Target returns what a kubeconfig for the caller needs. It holds no secret, and grants nothing.
func (s *Service) Target(ctx context.Context, caller identity.Caller, e Entry) (workload.Target, error) {
	sub, _, client, err := s.enter(ctx, caller, e)
	if err != nil {
		return workload.Target{}, err
	}
	defer client.Close()
	return workload.Target{Portal: s.Config.URL, Org: sub.Org, Name: sub.Name, ID: sub.ID, Endpoint: e.Endpoint, Server: client.Server()}, nil
}

// Token gives the caller a token for their own service account. It hands out none that it has not stored and audited.
func (s *Service) Token(ctx context.Context, caller identity.Caller, e Entry, lifetime time.Duration) (cluster.Credential, error) {
	sub, fresh, client, err := s.enter(ctx, caller, e)
	if err != nil {
		return cluster.Credential{}, err
	}
	defer client.Close()
	account, roles, err := s.awaitLease(ctx, caller, fresh)
	if err != nil {
		return cluster.Credential{}, err
	}
	// A caller who leaves must not keep the lease from being released.
	ctx = context.WithoutCancel(ctx)
	limited, cancel := context.WithTimeout(ctx, platform.ReadTimeout)
	defer cancel()
	var credential cluster.Credential
	failure := setBindings(limited, client, &account, roles)
	if failure == nil {
		credential, failure = client.Token(limited, account.Name, lifetime)
	}
	if credential.ExpiresAt.After(account.ExpiresAt) {
		account.ExpiresAt = credential.ExpiresAt
	}
	err = s.Store.Write(ctx, func(tx *store.Tx) error {
		if failure == nil {
			detail := fmt.Sprintf("%s as %s/%s, until %s",
				strings.Join(roles, ", "), workload.Namespace, account.Name, cluster.FormatTime(credential.ExpiresAt))
			if err := sub.audit(ctx, tx, caller.Person, "AccessGranted", detail); err != nil {
				return err
			}
		}
		return tx.ReleaseAccount(ctx, account)
	})
	if err := errors.Join(failure, err); err != nil {
		return cluster.Credential{}, err
	}
	return credential, nil
}

// awaitLease leases an account, and stores the ClusterRoles that are about to be bound, so that a crash leaves none unknown.
func (s *Service) awaitLease(
	ctx context.Context, caller identity.Caller, fresh cluster.Account,
) (account cluster.Account, roles []string, err error) {
	try := func(context.Context) (leased bool, err error) {
		err = s.Store.Write(ctx, func(tx *store.Tx) error {
			sub, err := s.subjectByID(ctx, tx.Queries, fresh.Org, fresh.ClusterID)
			if err == nil {
				err = sub.mayEnter(caller.Actor)
			}
			if err == nil {
				account, leased, err = tx.LeaseAccount(ctx, fresh, lease)
			}
			if err == nil && leased {
				roles = sub.clusterRolesOf(caller.Actor)
				account.ClusterRoles, account.AdminSecret = sortedSet(account.ClusterRoles, roles), fresh.AdminSecret
				err = tx.SaveAccount(ctx, account)
			}
			return err
		})
		return leased, err
	}
	err = wait.PollUntilContextTimeout(ctx, 50*time.Millisecond, lease+time.Second, true, try)
	if wait.Interrupted(err) {
		err = cluster.Refuse(cluster.Conflict, "Your account on the cluster is being changed. Try again.")
	}
	return account, roles, err
}

func (s *Service) subjectByID(ctx context.Context, q store.Queries, org, id string) (subject, error) {
	c, err := q.ClusterByID(ctx, org, id)
	if err != nil {
		return subject{}, err
	}
	return s.subjectOf(ctx, q, c)
}

// setBindings leaves an account with exactly some ClusterRoles, and deletes it if there are none. It takes away before it gives.
func setBindings(ctx context.Context, client Cluster, account *cluster.Account, roles []string) error {
	if len(roles) == 0 {
		if err := client.Delete(ctx, account.Name); err != nil {
			return err
		}
	}
	extra := slices.DeleteFunc(slices.Clone(account.ClusterRoles), func(role string) bool { return slices.Contains(roles, role) })
	err := client.Unbind(ctx, account.Name, extra)
	if err == nil && len(roles) > 0 {
		err = client.Bind(ctx, account.Name, roles)
	}
	if err == nil {
		account.ClusterRoles, account.Fault = roles, ""
	}
	return err
}
