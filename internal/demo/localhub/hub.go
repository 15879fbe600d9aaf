// Package localhub runs a real kube-apiserver and etcd on loopback, with their state in a folder.
package localhub

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
)

const (
	etcdProgram      = "etcd"
	apiServerProgram = "kube-apiserver"
	loopback         = "127.0.0.1"

	servingCertFile = "apiserver.crt"
	servingKeyFile  = "apiserver.key"
	signingKeyFile  = "service-accounts.key"
	tokenFile       = "tokens.csv"
)

// Hub is a running kube-apiserver and its etcd.
type Hub struct {
	// Config and Kubeconfig hold an administrator's credentials, which work until Stop.
	Config     *rest.Config
	Kubeconfig []byte

	dir, binaries   string
	etcdURL         string
	log             *os.File
	etcd, apiServer *process
}

func etcdDir(dir string) string { return filepath.Join(dir, "etcd") }
func certDir(dir string) string { return filepath.Join(dir, "certs") }

// etcdStartedFile exists once etcd has come up for the first time.
func etcdStartedFile(dir string) string { return filepath.Join(dir, "etcd-founded") }

// Start runs etcd and kube-apiserver from the folder binaries, with their state in dir, and waits until they answer.
// It first kills any servers that still run on dir, so two hubs must not share that folder.
func Start(ctx context.Context, dir, binaries string) (*Hub, error) {
	if err := KillOrphans(dir); err != nil {
		return nil, err
	}
	if err := prepareFolders(dir); err != nil {
		return nil, fmt.Errorf("preparing the hub's folder: %w", err)
	}
	log, err := os.OpenFile(filepath.Join(dir, "servers.log"), os.O_CREATE|os.O_TRUNC|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return nil, fmt.Errorf("opening the hub's log: %w", err)
	}
	defer log.Close()

	hub := &Hub{dir: dir, binaries: binaries, log: log}
	hub.etcdURL, err = hub.startEtcd(ctx)
	if err == nil {
		err = hub.startAPIServer(ctx, "/registry")
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("starting the hub (its log is %s): %w", log.Name(), err), hub.Stop())
	}
	return hub, nil
}

func workloadDir(dir string) string { return filepath.Join(dir, "workload") }

// StartWorkload runs a second kube-apiserver on the hub's etcd, with objects of its own. Stop it before the hub.
func (h *Hub) StartWorkload(ctx context.Context) (*Hub, error) {
	second := &Hub{dir: workloadDir(h.dir), binaries: h.binaries, etcdURL: h.etcdURL}
	if err := os.MkdirAll(certDir(second.dir), 0o700); err != nil {
		return nil, err
	}
	log, err := os.OpenFile(filepath.Join(second.dir, "servers.log"), os.O_CREATE|os.O_TRUNC|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	second.log = log
	if err := second.startAPIServer(ctx, "/workload"); err != nil {
		return nil, errors.Join(fmt.Errorf("starting the workload API server (its log is %s): %w", log.Name(), err), second.Stop())
	}
	return second, aggregateRoles(ctx, second.Config)
}

// Stop ends both servers, and returns once they are gone.
func (h *Hub) Stop() error {
	h.apiServer.stop()
	h.etcd.stop()
	return KillOrphans(h.dir)
}

func prepareFolders(dir string) error {
	// An etcd that was killed during its very first start cannot use the files that it left. They hold no data yet.
	if _, err := os.Stat(etcdStartedFile(dir)); errors.Is(err, fs.ErrNotExist) {
		if err := os.RemoveAll(etcdDir(dir)); err != nil {
			return err
		}
	}
	if err := os.RemoveAll(certDir(dir)); err != nil {
		return err
	}
	return errors.Join(os.MkdirAll(certDir(dir), 0o700), os.MkdirAll(etcdDir(dir), 0o700))
}

func (h *Hub) startEtcd(ctx context.Context) (url string, err error) {
	ports, err := freePorts(2)
	if err != nil {
		return "", err
	}
	url = "http://" + loopback + ":" + ports[0]
	h.etcd, err = startProcess(filepath.Join(h.binaries, etcdProgram), h.log,
		"--data-dir="+etcdDir(h.dir),
		"--listen-client-urls="+url,
		"--advertise-client-urls="+url,
		"--listen-peer-urls=http://"+loopback+":"+ports[1],
	)
	if err != nil {
		return "", err
	}
	if err := h.etcd.awaitHealthy(ctx, http.DefaultClient, url+"/health"); err != nil {
		return "", err
	}
	return url, os.WriteFile(etcdStartedFile(h.dir), nil, 0o600)
}

func (h *Hub) startAPIServer(ctx context.Context, etcdPrefix string) error {
	certs := certDir(h.dir)
	authority, token, err := writeCredentials(certs)
	if err != nil {
		return fmt.Errorf("making credentials: %w", err)
	}
	ports, err := freePorts(1)
	if err != nil {
		return err
	}
	url := "https://" + loopback + ":" + ports[0]
	h.apiServer, err = startProcess(filepath.Join(h.binaries, apiServerProgram), h.log,
		"--cert-dir="+certs,
		"--etcd-servers="+h.etcdURL,
		"--etcd-prefix="+etcdPrefix,
		"--bind-address="+loopback,
		"--secure-port="+ports[0],
		"--tls-cert-file="+filepath.Join(certs, servingCertFile),
		"--tls-private-key-file="+filepath.Join(certs, servingKeyFile),
		"--token-auth-file="+filepath.Join(certs, tokenFile),
		"--authorization-mode=RBAC",
		"--service-account-issuer="+url+"/",
		"--service-account-key-file="+filepath.Join(certs, signingKeyFile),
		"--service-account-signing-key-file="+filepath.Join(certs, signingKeyFile),
		"--service-cluster-ip-range=10.0.0.0/24",
		"--allow-privileged=true",
		// This plugin needs each namespace's default service account, and no controller runs here to create those.
		"--disable-admission-plugins=ServiceAccount",
		// If kube-apiserver has to find its own address, it does not start on a machine with no network.
		"--advertise-address="+loopback,
		"--endpoint-reconciler-type=none",
		// Without a limit, an open `kubectl get --watch` delays the shutdown.
		"--shutdown-watch-termination-grace-period=1s",
	)
	if err != nil {
		return err
	}

	h.Config = &rest.Config{Host: url, BearerToken: token, TLSClientConfig: rest.TLSClientConfig{CAData: authority}, QPS: -1}
	h.Kubeconfig, err = clientcmd.Write(clientapi.Config{
		CurrentContext: "demo",
		Contexts:       map[string]*clientapi.Context{"demo": {Cluster: "demo", AuthInfo: "admin"}},
		Clusters:       map[string]*clientapi.Cluster{"demo": {Server: url, CertificateAuthorityData: authority}},
		AuthInfos:      map[string]*clientapi.AuthInfo{"admin": {Token: token}},
	})
	if err != nil {
		return fmt.Errorf("encoding the kubeconfig: %w", err)
	}
	client, err := rest.HTTPClientFor(h.Config)
	if err != nil {
		return fmt.Errorf("making a client: %w", err)
	}
	return h.apiServer.awaitHealthy(ctx, client, url+"/healthz")
}

// writeCredentials makes new keys for kube-apiserver. It returns the certificates to trust, and an administrator's token.
func writeCredentials(dir string) (authority []byte, token string, err error) {
	chain, servingKey, err := cert.GenerateSelfSignedCertKey(loopback, nil, []string{"localhost"})
	if err != nil {
		return nil, "", err
	}
	signingKey, err := keyutil.MakeEllipticPrivateKeyPEM()
	if err != nil {
		return nil, "", err
	}
	token = rand.Text()
	files := map[string][]byte{
		servingCertFile: chain,
		servingKeyFile:  servingKey,
		signingKeyFile:  signingKey,
		tokenFile:       []byte(token + ",admin,admin,system:masters\n"),
	}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o600); err != nil {
			return nil, "", err
		}
	}
	return chain, token, nil
}
