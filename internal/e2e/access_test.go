package e2e

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	authentication "k8s.io/api/authentication/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	core "k8s.io/client-go/applyconfigurations/core/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"slipway.dev/slipway/internal/cli"
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/demo"
	"slipway.dev/slipway/internal/demo/demotest"
	"slipway.dev/slipway/internal/demo/localhub"
	"slipway.dev/slipway/internal/e2e/browser"
	"slipway.dev/slipway/internal/e2e/need"
	"slipway.dev/slipway/internal/workload"
)

func withKubectl(t *testing.T, d demotest.Demo, account string) shell {
	s := user{t, d.URL, d.Token(t, account), ""}.shell(install(t))
	s.env[0] = strings.Replace(s.env[0], "PATH=", "PATH="+filepath.Dir(need.Program(t, "kubectl"))+":", 1)
	return s
}

func TestKubectlInTheDemo(t *testing.T) {
	t.Parallel()
	shareDemo(t, demo.Options{Workload: true}, map[string]func(*testing.T, demotest.Demo){
		"as yourself":     kubectlAsYourself,
		"in the tutorial": tutorialWorks,
		"in a script":     scriptRunsTwiceAndSideBySide,
	})
}

func kubectlAsYourself(t *testing.T, d demotest.Demo) {
	dev, viewer, admin := withKubectl(t, d, "acme-dev"), withKubectl(t, d, "acme-viewer"), withKubectl(t, d, "acme-admin")
	file := filepath.Join(t.TempDir(), "kubeconfig")
	kubectl := "kubectl --kubeconfig " + file
	dev.run("slipway kubeconfig storefront > "+file+" && ! grep -E 'token:|key-data' "+file, 0)
	dev.run("for i in 1 2 3 4; do ("+kubectl+" auth whoami || echo failed) & done; wait", 0, "slipway-users:acme-dev-")
	dev.run(kubectl+" create namespace shop", 0, "created")
	dev.run("slipway kubeconfig storefront --merge && kubectl get namespace shop", 0, "acme_storefront", "Active")
	dev.run("cp "+file+" x; SLIPWAY_TOKEN="+d.Token(t, "globex-dev")+" kubectl --kubeconfig x get namespaces", 1, "no such org")
	viewer.run(kubectl+" get configmaps --namespace shop", 0)
	viewer.run(kubectl+" create configmap c --namespace shop", 1, "forbidden", "acme-viewer-")

	tab := browser.Open(t)
	tab.UseToken(d.Token(t, "acme-admin"))
	tab.Visit(d.URL + "/orgs/acme/clusters/storefront")
	tab.ClickThrough("#kubeconfig", "Connect")
	tab.ClickThrough(`[aria-label="Revoke the access of acme-viewer"]`, "")
	tab.Await(`!document.querySelector("#holders").textContent.includes("acme-viewer-")`)
	tab.Inspect("access-admin")
	viewer.run("while "+kubectl+" get configmaps; do sleep 1; done", 0)
	viewer.run("slipway kubeconfig storefront", cli.Denied, "revoked")

	admin.run("slipway access revoke storefront --user acme-dev", 0, "Revoked")
	dev.run("slipway kubeconfig storefront --admin", cli.Denied, "revoked")
	admin.run("slipway access restore storefront --user acme-dev", 0)
	dev.run("slipway kubeconfig storefront --merge", 0)

	admin.run("slipway transfer storefront --to acme-admin", 0)
	dev.run("while kubectl auth can-i create namespaces; do sleep 1; done", 0, "no")
	tab.UseToken(d.Token(t, "acme-dev"))
	tab.Visit(d.URL + "/orgs/acme/clusters/storefront/access")
	tab.Type("#ask textarea", "The checkout is down")
	tab.Inspect("access-member")
	tab.ClickThrough("#ask button", "")
	tab.UseToken(d.Token(t, "acme-admin"))
	tab.Visit(d.URL + "/inbox")
	tab.ClickThrough("#awaiting-access a", "cluster-admin on storefront for 1h")
	tab.Inspect("access-request")
	tab.ClickThrough("#access-requests button", "Approve")
	if strings.Contains(tab.See("#access-requests", "Approved by"), "It needs") {
		tab.UseToken(d.Token(t, "acme-admin2"))
		tab.Visit(d.URL + "/orgs/acme/clusters/storefront/access")
		tab.ClickThrough("#access-requests button", "Approve")
	}
	dev.run("until kubectl auth can-i create namespaces; do sleep 1; done; slipway access list storefront", 0, "cluster-admin, view")

	dev.run("slipway action storefront", 0, "scale", "workers.nodes=")
	dev.run("slipway action storefront scale --answer workers.nodes=7 && slipway comment storefront --message 'For the sale'", 0, "pending")
	admin.run("slipway requests storefront -o json", 0, "For the sale")
	dev.run("slipway drift storefront", 0)
	admin.run("slipway adopt storefront --dry-run", cli.Conflict)
}

func scriptRunsTwiceAndSideBySide(t *testing.T, d demotest.Demo) {
	dev, admin := withKubectl(t, d, "globex-dev"), user{t, d.URL, d.Token(t, "globex-admin"), "globex"}
	const script = `set -e
slipway apply pr-1 --template capi-starter --lifetime 2d --label pr=1 --wait
slipway apply pr-1 --template capi-starter --lifetime 2d --label pr=1 | grep unchanged
slipway kubeconfig pr-1 > $$.kubeconfig
kubectl --kubeconfig $$.kubeconfig auth can-i create namespaces
touch ready.$$; until [ $(ls ready.* | wc -l) -ge %d ]; do sleep 0.1; done
slipway delete pr-1 --ignore-not-found --wait
slipway delete pr-1 --ignore-not-found`
	var started int
	for _, copies := range []int{1, 2} {
		started += copies
		var jobs []*job
		for range copies {
			jobs = append(jobs, dev.start(fmt.Sprintf(script, started)))
		}
		for _, j := range jobs {
			eventually(t, j, func() bool { return strings.Count(j.stderr.String(), "Request Submitted") == 2 })
		}
		admin.approve(admin.request(admin.cluster("pr-1").LastRequest).Request).expect(http.StatusOK)
		for _, j := range jobs {
			j.ends(0, "yes", "does not exist")
		}
	}
	equal(t, "requests", strings.Count(dev.run("slipway requests", 0).String(), " pr-1 "), 4)
}

// enterable gives a cluster an admin kubeconfig that leads to the hub's own API server.
func (s *site) enterable(name string) (adminKey string) {
	config := s.hub.Config
	file := workload.Target{Server: cluster.ServerAddress{URL: config.Host, CA: config.CAData}}.WithToken("")
	file.AuthInfos[file.CurrentContext].ClientCertificateData, file.AuthInfos[file.CurrentContext].ClientKeyData = config.CertData, config.KeyData
	text, err := clientcmd.Write(file)
	must(s.t, err)
	s.hub.Apply(s.t, fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: %s-kubeconfig, namespace: %s}, stringData: {value: %q}}", name, s.namespace, text))
	s.setAvailable(name, "True", "")
	s.as("dev").awaitPhase(name, "Ready")
	return base64.StdEncoding.EncodeToString(config.KeyData)[64:128]
}

func TestAnIssuedTokenEndsWithTheRoleAndIsStoredNowhere(t *testing.T) {
	t.Parallel()
	var hooks output
	hook := newReceiver(t, func(_ *http.Request, body []byte) { _, _ = hooks.Write(body) })
	s := startSite(t, bareHub(t), "approvals: 1", "approvals: 1\n    access: [{role: member, clusterRole: view}]",
		"platformAdmins:", fmt.Sprintf("notifications: [{name: chat, slack: {url: %s}}]\nplatformAdmins:", secretInFile(t, hook.url)))
	dev, admin := s.as("dev"), s.as("admin")
	admin.deliver(dev.submit(starter("door", "hub", "")))
	adminKey := s.enterable("door")
	credential := decode[cluster.Credential](dev.post("/clusters/door/access/token", nil).expect(http.StatusOK))
	download := dev.send(http.MethodPost, "/orgs/acme/clusters/door/access/kubeconfig", "with=token").expect(http.StatusOK)
	downloaded, err := clientcmd.RESTConfigFromKubeConfig([]byte(download.body))
	must(t, err)
	whoami := func(token string) (string, error) {
		client, err := kubernetes.NewForConfig(&rest.Config{Host: downloaded.Host, BearerToken: token, TLSClientConfig: downloaded.TLSClientConfig})
		must(t, err)
		review, err := client.AuthenticationV1().SelfSubjectReviews().Create(t.Context(), &authentication.SelfSubjectReview{}, metav1.CreateOptions{})
		return review.Status.UserInfo.Username, err
	}
	name, err := whoami(credential.Token)
	must(t, err)
	equal(t, name+" names the user", strings.HasPrefix(name, "system:serviceaccount:slipway-users:dev-"), true)

	s.reconfigure("member: [acme-devs]", "member: [others]")
	lost := time.Now()
	for _, token := range []string{credential.Token, downloaded.BearerToken} {
		eventually(t, "the token works", func() bool { _, err := whoami(token); return apierrors.IsUnauthorized(err) })
	}
	t.Logf("refused after %s", time.Since(lost))

	log, err := os.ReadFile(s.logFile())
	must(t, err)
	admin.get("/audit").expect(http.StatusOK, "AccessGranted", "AccessChanged")
	for place, text := range map[string]string{"database": s.everyRow(), "log": string(log), "notifications": hooks.String()} {
		equal(t, "the "+place+" has been written to", strings.Contains(text, "door"), true)
		for _, secret := range []string{credential.Token, downloaded.BearerToken, adminKey} {
			equal(t, "a secret in the "+place, strings.Contains(text, secret), false)
		}
	}
}

func fileWith(t *testing.T, content string) string {
	name := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(name, []byte(content), 0o600))
	return name
}

func TestAServiceAccountsTokenOrdersACluster(t *testing.T) {
	t.Parallel()
	hub, err := localhub.Start(t.Context(), t.TempDir(), filepath.Dir(need.Program(t, "kube-apiserver")))
	must(t, err)
	t.Cleanup(func() { must(t, hub.Stop()) })
	client, err := kubernetes.NewForConfig(hub.Config)
	must(t, err)
	tokenOf := func(account, audience string) string {
		accounts := client.CoreV1().ServiceAccounts("kube-system")
		_, err := accounts.Apply(t.Context(), core.ServiceAccount(account, "kube-system"), metav1.ApplyOptions{FieldManager: "test"})
		must(t, err)
		request := &authentication.TokenRequest{Spec: authentication.TokenRequestSpec{Audiences: strings.Fields(audience)}}
		request, err = accounts.CreateToken(t.Context(), account, request, metav1.CreateOptions{})
		must(t, err)
		return fileWith(t, request.Status.Token)
	}
	s := startSite(t, bareHub(t), "approvals: 1", fmt.Sprintf(`approvals: 1
    pipelines:
      - {name: jobs, issuer: "%s/", audience: slipway, role: member, caFile: %s, token: {file: %s},
         claims: {sub: "system:serviceaccount:kube-system:deployer"}}`, hub.Config.Host, fileWith(t, string(hub.Config.CAData)), tokenOf("reader", "")))
	pod := func(tokenFile string) shell {
		return newShell(t, install(t), "SLIPWAY_URL="+s.as("dev").url, "SLIPWAY_ID_TOKEN_FILE="+tokenFile)
	}
	const apply = "slipway apply nightly --template capi-starter"
	pod(tokenOf("other", "slipway")).run(apply, cli.Denied, "its claim sub")
	pod(tokenOf("deployer", "")).run(apply, cli.Denied, "another audience")
	deployer := pod(tokenOf("deployer", "slipway"))
	digest := deployer.run(apply, 0, "pending").digest()
	deployer.run(apply, 0, "asked for the same", digest)
	deployer.run(apply+" --set controlPlane.replicas=3", cli.Conflict)
	deployer.run("slipway apply dropped --template capi-starter && slipway delete dropped --ignore-not-found", 0, "does not exist")
	deployer.run("slipway approve nightly --digest "+digest, cli.Denied)
	admin := s.as("admin")
	r := admin.deliver(admin.request(admin.cluster("nightly").LastRequest).Request)
	equal(t, "requester", r.Requester, "system:serviceaccount:kube-system:deployer via jobs")

	token, err := os.ReadFile(tokenOf("deployer", "slipway"))
	must(t, err)
	actions := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") == "Bearer runner" && r.FormValue("audience") == "slipway" {
			_, _ = fmt.Fprintf(w, `{"value": %q}`, token)
		}
	}))
	defer actions.Close()
	newShell(t, install(t), "SLIPWAY_URL="+admin.url, "SLIPWAY_AUDIENCE=slipway", "ACTIONS_ID_TOKEN_REQUEST_URL="+actions.URL+"?api-version=2.0",
		"ACTIONS_ID_TOKEN_REQUEST_TOKEN=runner").run(apply, 0, "unchanged")
	equal(t, "the job's token is stored", strings.Contains(s.everyRow(), string(token)), false)
}

func TestAClusterKeepsItsEndpointsWhileItsKindCannotBeListed(t *testing.T) {
	t.Parallel()
	s := startSite(t, bareHub(t))
	dev := s.as("dev")
	s.as("admin").deliver(dev.submit(starter("door", "hub", "")))
	s.patch("door", "", `{"spec":{"controlPlaneEndpoint":{"host":"door.example.com","port":6443}}}`)
	eventually(t, "no endpoint", func() bool { return len(dev.cluster("door").Endpoints) == 1 })
	s.stop()
	s.revoke("list", "cluster.x-k8s.io", "clusters", "")
	s.revoke("watch", "cluster.x-k8s.io", "clusters", "")
	s.restart()
	for range 10 {
		time.Sleep(100 * time.Millisecond)
		equal(t, "endpoints", len(dev.cluster("door").Endpoints), 1)
	}
}
