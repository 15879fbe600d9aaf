package e2e

import (
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"slipway.dev/slipway/internal/demo/demotest"
	"slipway.dev/slipway/internal/e2e/browser"
	"slipway.dev/slipway/internal/e2e/need"
)

func signIn(tab *browser.Tab, url, account string) {
	tab.Visit(url)
	tab.ClickThrough("a", "Sign in")
	tab.ClickThrough(`button[value="`+account+`"]`, "")
}

// review leaves the form for the review page, which must show each of the texts among the manifests.
func review(tab *browser.Tab, texts ...string) {
	tab.Await(`document.querySelector("#editor:not([data-busy])")`)
	tab.ClickThrough("button[value=review]", "")
	for _, text := range texts {
		tab.See("#manifests", text)
	}
}

func approveFromInbox(tab *browser.Tab, title string) {
	tab.ClickThrough("nav a", "Inbox")
	tab.ClickThrough("td a", title)
	tab.ClickThrough("button", "Approve")
}

func newcomersPath(t *testing.T, d demotest.Demo) {
	for _, c := range []struct {
		name, target    string
		scripts, pasted bool
	}{
		{name: "form-to-hub", target: "hub", scripts: true},
		{name: "paste-to-git", target: "git", scripts: true, pasted: true},
		{name: "form-to-git-no-js", target: "git"},
		{name: "paste-to-hub-no-js", target: "hub", pasted: true},
	} {
		t.Run(c.name, func(t *testing.T) {
			tab := browser.Open(t)
			// Pasting leads to the same pages as typing, so axe-core, which is slow, sees them once.
			inspect := func(page string) {
				if !c.pasted {
					tab.Inspect(c.name + page)
				}
			}
			if !c.scripts {
				tab.DisableScripts()
			}
			signIn(tab, d.URL, "acme-dev")
			tab.See(".banner", "simulated")
			equal(t, "the page's script has run", tab.Eval(`!document.querySelector("time").title.endsWith("UTC")`) == "true", c.scripts)
			tab.ClickThrough("nav a", "Catalog")
			tab.ClickThrough(".offer a", "Cluster API starter")

			fill := func(replicas string) {
				if c.pasted {
					tab.Paste("#values", "# Pasted\ncontrolPlane:\n  replicas: "+replicas+"\n")
				} else {
					tab.Type(`[name="values:controlPlane.replicas"]`, replicas)
				}
			}
			tab.Choose("#target", c.target)
			tab.Type("#name", "Not A Name")
			fill("-1")
			review(tab)
			tab.Await(`document.querySelector('#name[aria-invalid=true]') && document.querySelector('[name="values:controlPlane.replicas"][aria-invalid=true]')`)
			inspect("-problems")
			equal(t, "the name that was typed", tab.Eval(`document.querySelector("#name").value`), "Not A Name")

			tab.Type("#name", c.name)
			fill("3")
			review(tab, "name: "+c.name, "namespace: org-acme", "replicas: 3")
			tab.See(".facts", "Hub accepts it")
			inspect("-review")
			manifests := tab.See("#manifests", "")
			tab.ClickThrough("button", "Submit request")
			tab.See("#decision", "Waiting for approval")
			equal(t, "the requester has an Approve button", tab.Eval(`!!document.querySelector("#approve")`), "false")
			tab.ClickThrough("button", "Sign out")

			signIn(tab, d.URL, "acme-admin")
			tab.ClickThrough("nav a", "Inbox")
			inspect("-inbox")
			tab.ClickThrough("td a", "Create "+c.name)
			equal(t, "what the approver sees", tab.See("#manifests", ""), manifests)
			inspect("-request")
			tab.ClickThrough("button", "Approve")

			admin := user{t: t, url: d.URL, token: d.Token(t, "acme-admin"), org: "acme"}
			if c.scripts {
				if strings.Contains(tab.Eval(`(window.samePage = true, document.querySelector("#phase").textContent)`), "Ready") {
					t.Fatal("the cluster was Ready before there was anything to watch")
				}
				tab.See("#timeline", "InfrastructureReady")
				inspect("-provisioning")
				tab.See("#phase", "Ready")
				equal(t, "still on the page that was loaded", tab.Eval("window.samePage"), "true")
			} else {
				admin.awaitPhase(c.name, "Ready")
				tab.Visit(tab.Eval("location.href"))
				tab.See("#phase", "Ready")
			}
			for _, object := range []string{"Cluster/", "KubeadmControlPlane/", "MachineDeployment/"} {
				tab.See("#timeline .is-condition", object+c.name)
			}
			inspect("-ready")
			committed := runGit(t, d.Data.Repository(), "log", "--format=%H", "main", "--", "clusters/acme/"+c.name)
			equal(t, "it went through Git", committed != "", c.target == "git")
		})
	}
}

func TestAnInstalledBinaryRunsTheDemoFromAnyFolder(t *testing.T) {
	t.Parallel()
	elsewhere := t.TempDir()
	process := exec.Command(install(t), "demo", "--listen", "127.0.0.1:0", "--data", "state")
	process.Dir, process.Env = elsewhere, append(os.Environ(), "KUBEBUILDER_ASSETS="+filepath.Dir(need.Program(t, "kube-apiserver")))
	output, err := process.StdoutPipe()
	must(t, err)
	must(t, process.Start())
	defer func() {
		must(t, process.Process.Signal(syscall.SIGTERM))
		_, _ = io.Copy(io.Discard, output)
		must(t, process.Wait())
	}()
	var url, printed string
	for piece := make([]byte, 4096); url == ""; url = regexp.MustCompile(`http://\S+`).FindString(printed) {
		n, err := output.Read(piece)
		must(t, err)
		printed += string(piece[:n])
	}
	token, err := os.ReadFile(filepath.Join(elsewhere, "state", "tokens", "acme-dev"))
	must(t, err)
	dev := user{t: t, url: url, token: strings.TrimSpace(string(token)), org: "acme"}
	dev.send(http.MethodGet, "/readyz", "").expect(http.StatusOK)
	dev.send(http.MethodGet, "/static/app.css", "").expect(http.StatusOK)
	dev.send(http.MethodGet, "/orgs/acme/new/capi-starter", "").expect(http.StatusOK)
	dev.get("/clusters").expect(http.StatusOK, `"Ready"`, `"Provisioning"`, `"Requested"`)
}
