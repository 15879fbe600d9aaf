package bench

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"sync"
	"syscall"
	"testing"
	"time"

	"slipway.dev/slipway/internal/e2e/need"
	"slipway.dev/slipway/internal/e2e/rig"
)

const serveConfig = `url: http://%[1]s
listen: %[1]s
oidc: {issuer: "http://%[1]s/no-issuer", clientID: slipway}
platformAdmins: [platform]
hubs: [{name: hub, kubeconfig: %[2]q}]
targets: [{name: hub, hub: hub}]
addressPools: [{name: pods, range: 10.0.0.0/8, prefixLength: 24}]
orgs:
`

const orgConfig = `  - {name: %[1]s, namespace: org-%[1]s, groups: {member: [%[1]s]}, approvals: 1, targets: [hub], templates: ["*"],
     quota: {clusters: 100000}, networks: [{name: pods, templates: [capi-starter], pools: [pods]}]}
`

var orgs = []string{"acme", "globex", "initech", "umbrella", "wonka"}

// installation is a config and a database for the built `slipway serve`, on a hub with Cluster API's CRDs.
type installation struct {
	hub         *rig.RealHub
	config, url string
}

func install(b *testing.B) installation {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(b, err)
	defer listener.Close()
	hub := rig.StartHub(b, need.Corpus(b, "crds", "capi"), filepath.Join("testdata", "controlplane-crd.yaml"))
	text, config := fmt.Appendf(nil, serveConfig, listener.Addr(), hub.Kubeconfig), filepath.Join(b.TempDir(), "slipway.yaml")
	for _, org := range orgs {
		text = fmt.Appendf(text, orgConfig, org)
		hub.Apply(b, "{apiVersion: v1, kind: Namespace, metadata: {name: org-"+org+"}}")
	}
	must(b, os.WriteFile(config, text, 0o600))
	return installation{hub, config, "http://" + listener.Addr().String()}
}

// server is a running `slipway serve`.
type server struct {
	pid int
	// startUp is the time from starting the process to its first 200 on /readyz.
	startUp time.Duration
	stop    func()
}

func (in installation) serve(b *testing.B) server { return in.serveUntil(b, "/readyz") }

func (in installation) serveUntil(b *testing.B, probe string) server {
	command := exec.Command(filepath.Join(need.Root(), "bin", "slipway"), "serve", "--config", in.config)
	log, err := os.Create(filepath.Join(filepath.Dir(in.config), "slipway.log"))
	must(b, err)
	defer log.Close()
	command.Stderr = log
	start, exited := time.Now(), make(chan struct{})
	must(b, command.Start())
	go func() {
		_ = command.Wait()
		close(exited)
	}()
	stop := sync.OnceFunc(func() {
		_ = command.Process.Signal(syscall.SIGTERM)
		<-exited
	})
	b.Cleanup(stop)
	for {
		if _, err := get(in.url+probe, ""); err == nil {
			return server{command.Process.Pid, time.Since(start), stop}
		}
		select {
		case <-exited:
			output, _ := os.ReadFile(log.Name())
			b.Fatalf("serve has exited:\n%s", output)
		case <-time.After(time.Millisecond + time.Since(start)/100):
		}
	}
}

// footprint is a process's memory in MiB.
type footprint struct {
	resident, peak float64
	// mapped is the part of resident that is pages of files, nearly all of them the binary's.
	mapped float64
}

func (s server) memory(b *testing.B) footprint {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.pid))
	if err != nil {
		need.Missing(b, "memory is read from Linux's /proc: %v", err)
	}
	field := func(name string) float64 {
		kibibytes, err := strconv.ParseFloat(string(regexp.MustCompile(name + `:\s*(\d+)`).FindSubmatch(status)[1]), 64)
		must(b, err)
		return kibibytes / 1024
	}
	return footprint{resident: field("VmRSS"), peak: field("VmHWM"), mapped: field("RssFile")}
}

var keepAlive = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 200}}

// open returns the body of a 200 reply. The flags are headers to set.
func open(address, token string, flags ...string) (io.ReadCloser, error) {
	request, err := http.NewRequest(http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+token)
	for _, header := range flags {
		request.Header.Set(header, "1")
	}
	reply, err := keepAlive.Do(request)
	if err != nil {
		return nil, err
	}
	if reply.StatusCode != http.StatusOK {
		reply.Body.Close()
		return nil, fmt.Errorf("%s: %s", address, reply.Status)
	}
	return reply.Body, nil
}

func get(address, token string, flags ...string) ([]byte, error) {
	body, err := open(address, token, flags...)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	return io.ReadAll(body)
}
