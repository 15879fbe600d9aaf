package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	clientauth "k8s.io/client-go/pkg/apis/clientauthentication/v1"
	"k8s.io/client-go/tools/clientcmd"
	clientapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/retry"

	"slipway.dev/slipway/internal/client"
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/workload"
)

// KubeconfigFlags holds the flags of slipway kubeconfig.
type KubeconfigFlags struct {
	Endpoint     string
	Admin, Merge bool
}

// Kubeconfig prints a kubeconfig for a cluster, or adds it to the user's own. It is the admin's only if the org has no other.
func (s *Session) Kubeconfig(ctx context.Context, name string, flags KubeconfigFlags) error {
	if err := s.resolveOrg(ctx); err != nil {
		return err
	}
	access, err := s.Client.Access(ctx, s.Org, name)
	switch {
	case err != nil:
		return err
	case access.Personal && !flags.Admin:
		return s.personalKubeconfig(ctx, name, flags)
	case flags.Merge:
		return UsageError("--merge is for personal access, which %s does not give to this cluster", s.Org)
	}
	kubeconfig, err := s.Client.Kubeconfig(ctx, s.Org, name, flags.Endpoint)
	if err == nil {
		s.Out.PrintData(string(kubeconfig))
	}
	return err
}

// personalKubeconfig builds the file here, so that a portal cannot choose what kubectl runs.
func (s *Session) personalKubeconfig(ctx context.Context, name string, flags KubeconfigFlags) error {
	server, err := s.Client.Server(ctx, s.Org, name, flags.Endpoint)
	if err != nil {
		return err
	}
	target := workload.Target{Portal: s.Client.URL, Org: s.Org, Name: name, ID: server.ID, Endpoint: flags.Endpoint}
	target.Server = server.ServerAddress
	// A cached token may have been revoked, and asking for a new kubeconfig is what people then try.
	_ = os.Remove(s.cacheFile(ctx, target))
	if !flags.Merge {
		text, err := clientcmd.Write(target.WithPlugin())
		s.Out.PrintData(string(text))
		return err
	}
	isLocked := func(err error) bool { return errors.Is(err, fs.ErrExist) }
	backoff := wait.Backoff{Steps: 50, Duration: 50 * time.Millisecond, Jitter: 1}
	if err := retry.OnError(backoff, isLocked, func() error { return mergeKubeconfig(target.WithPlugin()) }); err != nil {
		return err
	}
	s.Out.Linef("The current context is now %s.", target.Context())
	return nil
}

func mergeKubeconfig(added clientapi.Config) error {
	files := clientcmd.NewDefaultPathOptions()
	// client-go locks only the write, which would drop what another run has added since the read.
	lock := files.GetDefaultFilename() + ".slipway-lock"
	if err := cmp.Or(os.MkdirAll(filepath.Dir(lock), 0o700), os.Mkdir(lock, 0o700)); err != nil {
		return err
	}
	defer os.Remove(lock)
	own, err := files.GetStartingConfig()
	if err != nil {
		return err
	}
	maps.Copy(own.Clusters, added.Clusters)
	maps.Copy(own.AuthInfos, added.AuthInfos)
	maps.Copy(own.Contexts, added.Contexts)
	own.CurrentContext = added.CurrentContext
	return clientcmd.ModifyConfig(files, *own, false)
}

// cacheFile is different for each login, so that nobody is given the token of another. It is "" where nothing can be cached.
func (s *Session) cacheFile(ctx context.Context, target workload.Target) string {
	dir, dirErr := os.UserCacheDir()
	login, loginErr := s.Client.Fingerprint(ctx)
	if dirErr != nil || loginErr != nil {
		return ""
	}
	return filepath.Join(dir, "slipway", "credentials", login[:32]+"-"+url.PathEscape(target.ID+"-"+target.Endpoint))
}

// renewBefore leaves kubectl time to use a token.
const renewBefore = time.Minute

// Credential prints a token for kubectl. Parallel runs need no lock: each token is as good as another, and the cache is replaced whole.
func (s *Session) Credential(ctx context.Context, target workload.Target) (err error) {
	s.Client, err = client.ForPortal(target.Portal)
	if err != nil {
		return err
	}
	var credential cluster.Credential
	file := s.cacheFile(ctx, target)
	cached, _ := os.ReadFile(file)
	if json.Unmarshal(cached, &credential) != nil || time.Until(credential.ExpiresAt) < renewBefore {
		credential, err = s.Client.Credential(ctx, s.Org, target.Name, target.ID, target.Endpoint)
		if err != nil {
			return err
		}
		if file != "" {
			_ = client.WritePrivate(file, credential) // Without a cache, each run asks the portal.
		}
	}
	text, err := json.Marshal(clientauth.ExecCredential{
		TypeMeta: metav1.TypeMeta{APIVersion: workload.ExecVersion, Kind: "ExecCredential"},
		Status:   &clientauth.ExecCredentialStatus{Token: credential.Token, ExpirationTimestamp: &metav1.Time{Time: credential.ExpiresAt}},
	})
	s.Out.PrintData(string(text))
	return err
}
