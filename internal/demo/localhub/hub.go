// Package localhub runs a real kube-apiserver and etcd on loopback, with their state in a folder.
package localhub

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

const (
	etcdProgram      = "etcd"
	apiServerProgram = "kube-apiserver"

	startTimeout = 2 * time.Minute
	stopTimeout  = 5 * time.Second
)

// Hub is a running API server.
type Hub struct {
	// Config and Kubeconfig hold an administrator's credentials, which last until Stop.
	Config     *rest.Config
	Kubeconfig []byte

	dir   string
	plane envtest.ControlPlane
}

// Start runs the programs in the folder binaries. Nothing else may be using dir,
// since whatever still runs from it is taken for a leftover and ended.
func Start(ctx context.Context, dir, binaries string) (*Hub, error) {
	if err := KillOrphans(dir); err != nil {
		return nil, err
	}
	// envtest cannot load the authority behind old certificates, so it has to make new ones.
	if err := os.RemoveAll(certDir(dir)); err != nil {
		return nil, err
	}
	// An etcd that was killed while it founded its cluster never comes up on that data again, and had stored nothing yet.
	if _, err := os.Stat(foundedFile(dir)); errors.Is(err, os.ErrNotExist) {
		if err := os.RemoveAll(etcdDir(dir)); err != nil {
			return nil, err
		}
	}
	if err := errors.Join(os.MkdirAll(certDir(dir), 0o700), os.MkdirAll(etcdDir(dir), 0o700)); err != nil {
		return nil, err
	}
	log, err := os.OpenFile(filepath.Join(dir, "servers.log"), os.O_CREATE|os.O_TRUNC|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()

	hub := &Hub{dir: dir, plane: controlPlane(dir, binaries, log)}
	if err := hub.start(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("starting the hub (its log is %s): %w", log.Name(), err), hub.Stop())
	}
	return hub, nil
}

func etcdDir(dir string) string     { return filepath.Join(dir, "etcd") }
func foundedFile(dir string) string { return filepath.Join(dir, "etcd-founded") }
func certDir(dir string) string     { return filepath.Join(dir, "certs") }

func controlPlane(dir, binaries string, log *os.File) envtest.ControlPlane {
	etcd := &envtest.Etcd{
		Path: filepath.Join(binaries, etcdProgram), DataDir: etcdDir(dir),
		Out: log, Err: log, StartTimeout: startTimeout, StopTimeout: stopTimeout,
	}
	// Unlike a test's, this data has to outlast a power cut.
	etcd.Configure().Disable("unsafe-no-fsync")
	apiServer := &envtest.APIServer{
		Path: filepath.Join(binaries, apiServerProgram), CertDir: certDir(dir),
		Out: log, Err: log, StartTimeout: startTimeout, StopTimeout: stopTimeout,
	}
	apiServer.Configure().
		// Left to find its own address, the server does not start on a machine with no network.
		Set("advertise-address", "127.0.0.1").
		Set("endpoint-reconciler-type", "none").
		// Otherwise someone's `kubectl get --watch` holds up the shutdown.
		Set("shutdown-watch-termination-grace-period", "1s")
	return envtest.ControlPlane{Etcd: etcd, APIServer: apiServer}
}

func (h *Hub) start(ctx context.Context) error {
	for _, start := range []func() error{h.plane.Etcd.Start, h.startAPIServer} {
		if err := h.interruptibly(ctx, start); err != nil {
			return err
		}
	}
	admin, err := h.plane.AddUser(envtest.User{Name: "admin", Groups: []string{"system:masters"}}, &rest.Config{QPS: -1})
	if err != nil {
		return err
	}
	h.Config = admin.Config()
	h.Kubeconfig, err = admin.KubeConfig()
	return err
}

func (h *Hub) startAPIServer() error {
	if err := os.WriteFile(foundedFile(h.dir), nil, 0o600); err != nil {
		return err
	}
	h.plane.APIServer.EtcdURL = h.plane.Etcd.URL
	return h.plane.APIServer.Start()
}

// interruptibly gives a context to one of envtest's starts, which only return early when their process dies.
func (h *Hub) interruptibly(ctx context.Context, start func() error) error {
	done := make(chan error, 1)
	go func() { done <- start() }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
	}
	for {
		err := KillOrphans(h.dir)
		select {
		case <-done:
			return errors.Join(ctx.Err(), err)
		case <-time.After(pollInterval):
		}
	}
}

// Stop ends both servers, and returns once they are gone.
func (h *Hub) Stop() error {
	// envtest fails when it had to kill a slow server. All that counts is that none is left.
	_ = h.plane.Stop()
	return KillOrphans(h.dir)
}
