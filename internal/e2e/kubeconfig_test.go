package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAKubeconfigIsReadAtThatMomentForAllowedRolesAndAudited(t *testing.T) {
	t.Parallel()
	useEngine(t, "sqlite") // It relies on the SQLite file.
	s := startSite(t, bareHub(t), "approvals: 1", "approvals: 1\n    kubeconfigRoles: [admin]")
	admin, dev := s.as("admin"), s.as("dev")
	admin.deliver(dev.submit(starter("door", "hub", "")))
	live := s.clusterObject("door")
	live.Object["spec"] = map[string]any{"controlPlaneEndpoint": map[string]any{"host": "door.example", "port": int64(6443)}}
	s.hub.ApplyObject(t, live)
	eventually(t, "no link", func() bool { return len(dev.cluster("door").Endpoints) == 1 })
	equal(t, "API", dev.cluster("door").Endpoints[0].APIURL, "https://door.example:6443")
	admin.post("/clusters/door/kubeconfig", fields{}).expect(http.StatusConflict, "no kubeconfig")

	for token, path := range map[string]string{"first-marker": admin.api("/clusters/door/kubeconfig"), "second-marker": "/orgs/acme/clusters/door/kubeconfig"} {
		s.hub.Apply(t, fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: door-kubeconfig, namespace: %s}, stringData: {value: %s}}", s.namespace, token))
		got := admin.send(http.MethodPost, path, "").expect(http.StatusOK)
		equal(t, "kubeconfig", got.body, token)
		equal(t, "caching", got.header.Get("Cache-Control"), "no-store")
		dev.send(http.MethodPost, path, "").expect(http.StatusForbidden)
		admin.send(http.MethodGet, path, "").expect(http.StatusMethodNotAllowed)
	}
	admin.send(http.MethodGet, "/orgs/acme/clusters/door", "").expect(http.StatusOK, "Download admin kubeconfig")
	equal(t, "a button for a member", strings.Contains(dev.send(http.MethodGet, "/orgs/acme/clusters/door", "").body, "Download admin kubeconfig"), false)

	var audited int
	must(t, s.database().QueryRow(`SELECT COUNT(*) FROM audit WHERE action = 'KubeconfigDownloaded' AND actor_id = 'admin' AND subject = 'door'`).Scan(&audited))
	equal(t, "audit rows", audited, 2)
	files, err := filepath.Glob(filepath.Join(s.dir, "*.db*"))
	must(t, err)
	equal(t, "a database was found", len(files) > 0, true)
	for _, file := range files {
		content, err := os.ReadFile(file)
		must(t, err)
		equal(t, "the kubeconfig is in "+file, strings.Contains(string(content), "-marker"), false)
	}
}
