// Package rig starts real servers for tests, on loopback.
package rig

import (
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"slipway.dev/slipway/internal/e2e/need"
)

// waitLimit is how long a server may take to start, or to do something, on a busy machine.
const waitLimit = 2 * time.Minute

// RealHub is a real kube-apiserver and etcd. It has no garbage collector and no namespace controller.
type RealHub struct {
	Config *rest.Config
	// Kubeconfig is the path of an administrator's kubeconfig file.
	Kubeconfig string
	Client     dynamic.Interface

	server *envtest.APIServer
	// accounts holds an *Account for each test that has asked for one.
	accounts *sync.Map
}

// StartHub starts a hub with the CRDs in the given folders or files, and stops it when the test ends.
func StartHub(t testing.TB, crdDirs ...string) *RealHub {
	t.Helper()
	hub := start(t, &envtest.Environment{})
	hub.InstallCRDs(t, crdDirs...)
	return hub
}

func start(t testing.TB, env *envtest.Environment) *RealHub {
	t.Helper()
	ctrllog.SetLogger(logr.Discard())
	env.UseExistingCluster = new(false)
	env.ControlPlaneStartTimeout, env.ControlPlaneStopTimeout = waitLimit, waitLimit
	env.ControlPlane.Etcd = &envtest.Etcd{Path: need.Program(t, "etcd")}
	server := env.ControlPlane.GetAPIServer()
	server.Path = need.Program(t, "kube-apiserver")
	// With a folder of its own making, envtest would remove the certificates at a restart.
	server.CertDir = t.TempDir()
	// Open watches would hold a shutdown up for a minute.
	server.Configure().Set("shutdown-watch-termination-grace-period", "1s")
	server.Configure().Set("enable-priority-and-fairness", "false")
	// As on OpenShift, a write that holds up an owner's deletion needs a right to the owner's finalizers.
	server.Configure().Set("enable-admission-plugins", "OwnerReferencesPermissionEnforcement")

	t.Cleanup(func() {
		if err := env.Stop(); err != nil {
			t.Errorf("stopping the hub: %v", err)
		}
	})
	config, err := env.Start()
	if err != nil {
		t.Fatalf("starting the hub: %v", err)
	}
	config.WarningHandler = rest.NoWarnings{}
	client, err := dynamic.NewForConfig(config)
	if err != nil {
		t.Fatal(err)
	}
	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	if err := os.WriteFile(kubeconfig, env.KubeConfig, 0o600); err != nil {
		t.Fatal(err)
	}
	return &RealHub{Config: config, Kubeconfig: kubeconfig, Client: client, server: server, accounts: &sync.Map{}}
}

// JoinHub returns a hub that something else runs, by an administrator's kubeconfig file.
func JoinHub(t testing.TB, kubeconfig string) *RealHub {
	t.Helper()
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	if err != nil {
		t.Fatal(err)
	}
	config.QPS = -1
	return &RealHub{Config: config, Kubeconfig: kubeconfig, Client: dynamic.NewForConfigOrDie(config), accounts: &sync.Map{}}
}

// InstallCRDs installs the CRDs in the given folders or files, and waits until they are served.
func (h *RealHub) InstallCRDs(t testing.TB, dirs ...string) {
	t.Helper()
	h.install(t, envtest.CRDInstallOptions{Paths: dirs})
}

func (h *RealHub) install(t testing.TB, options envtest.CRDInstallOptions) {
	t.Helper()
	options.ErrorIfPathMissing, options.MaxTime = true, waitLimit
	if _, err := envtest.InstallCRDs(h.Config, options); err != nil {
		t.Fatalf("installing CRDs: %v", err)
	}
}

// RestartAPIServer stops the kube-apiserver process, calls meanwhile, and starts a new one on the same address and etcd.
func (h *RealHub) RestartAPIServer(t testing.TB, meanwhile func()) {
	t.Helper()
	if err := h.server.Stop(); err != nil {
		t.Fatalf("stopping the API server: %v", err)
	}
	meanwhile()
	if err := h.server.Start(); err != nil {
		t.Fatalf("starting the API server again: %v", err)
	}
}
