// Package demo is the portal with everything around it, on loopback: a sign-in
// issuer, a hub, a Git repository that feeds it, and simulated provisioners.
package demo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"strconv"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"slipway.dev/slipway/internal/app"
)

// seedingStageTime replaces Options.StageTime while the first start creates the sample clusters.
const seedingStageTime = 40 * time.Millisecond

// Options say how to run a demo.
type Options struct {
	// Listen is HOST:PORT on loopback. Port 0 takes a free one.
	Listen string
	// Data is the folder that holds all state.
	Data string
	// Templates are folders to offer beside the built-in templates.
	Templates []string
	// Assets is the folder that holds kube-apiserver and etcd. If it is empty, localhub.DefaultSource finds them.
	Assets string
	// StageTime is how long each stage of simulated provisioning takes. The default is a second.
	StageTime time.Duration
	// Workload starts a real API server, to which the kubeconfigs of all clusters lead.
	Workload bool
	Log      *slog.Logger
	// Prepare, when set, is called once the data folder is filled, before the portal reads it.
	Prepare func(Folder)
	// Ready is called once the demo can be used.
	Ready func(Running)
}

// Running describes a demo that is up.
type Running struct {
	URL  string
	Data Folder
	// NoHub says why the demo has only the Git target. It is nil when there is a hub.
	NoHub error
}

// Run serves the demo until ctx ends, and returns once all that it started has stopped.
func Run(ctx context.Context, options Options) (err error) {
	defer func() {
		// Cancelling the demo is not an error, even while it is still starting.
		if ctx.Err() != nil && errors.Is(err, ctx.Err()) {
			err = nil
		}
	}()
	host, err := loopbackHost(options.Listen)
	if err != nil {
		return err
	}
	data, unlock, err := lockFolder(options.Data)
	if err != nil {
		return err
	}
	defer unlock()
	listener, err := net.Listen("tcp", options.Listen)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --listen", err)
	}
	defer listener.Close()
	address := net.JoinHostPort(host, strconv.Itoa(listener.Addr().(*net.TCPAddr).Port))

	own, err := writeTemplates(data)
	if err != nil {
		return err
	}
	options.Templates = append([]string{own}, options.Templates...)
	backends, err := simulatedBackends(options.Templates)
	if err != nil {
		return err
	}
	env, err := startEnvironment(ctx, data, backends, options)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, env.stop()) }()
	cfg, err := writeConfig(data, address, options.Templates, backends, env.noHub == nil)
	if err != nil {
		return err
	}
	signIn, err := newIssuer(cfg)
	if err != nil {
		return err
	}
	if options.Prepare != nil {
		options.Prepare(data)
	}
	var ready atomic.Bool
	portal, err := app.New(ctx, data.Config(), options.Log, app.Options{
		Banner: banner(env.noHub),
		Mount:  map[string]http.Handler{issuerPath: signIn},
		Ready:  ready.Load,
	})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, portal.Close()) }()

	group, running := errgroup.WithContext(ctx)
	// Time runs fast on the first start, so that the sample clusters are in their phases when the first page opens.
	stageTime := func() time.Duration {
		if !ready.Load() && data.isNew() {
			return seedingStageTime
		}
		return cmp.Or(options.StageTime, time.Second)
	}
	group.Go(func() error { return portal.Serve(running, listener) })
	group.Go(func() error { return env.run(running, stageTime) })
	group.Go(func() error {
		if err := seedPortal(running, portal.Services(), data, env.noHub == nil, options.Log); err != nil {
			return errors.Join(err, ctx.Err())
		}
		ready.Store(true)
		options.Ready(Running{URL: cfg.URL, Data: data, NoHub: env.noHub})
		return nil
	})
	return group.Wait()
}

func loopbackHost(listen string) (string, error) {
	host, _, err := net.SplitHostPort(listen)
	if err != nil {
		return "", fmt.Errorf("--listen %q is not HOST:PORT, such as 127.0.0.1:8080", listen)
	}
	if ip, _ := netip.ParseAddr(host); !ip.IsLoopback() && host != "localhost" {
		return "", fmt.Errorf("--listen %q is not on loopback: the demo lets anyone sign in as an admin, "+
			"so use an address such as 127.0.0.1:8080", listen)
	}
	return host, nil
}

func banner(noHub error) string {
	if noHub != nil {
		return fmt.Sprintf("This demo has no hub, so requests end as commits in Git and no cluster comes up. The cause: %v.", noHub)
	}
	return "This is a demo. Provisioning is simulated, and no real cluster is built. All kubeconfigs lead to one shared API server."
}
