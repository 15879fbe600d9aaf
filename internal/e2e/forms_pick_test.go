package e2e

import (
	"net/http"
	"path"
	"strings"
	"testing"
)

const hubValues = `clusterGroup:
  managedClusterGroups:
    - name: east
      clusterDeployments:
        - {name: shop, openshiftVersion: 4.20.24, baseDomain: example.com, platform: {aws: {region: us-east-1}}}
      clusterPools:
        - {name: ci, openshiftVersion: 4.20.24, baseDomain: example.com, platform: {aws: {region: us-east-2}}}
    - name: west
      clusterDeployments:
        - {name: shop, openshiftVersion: 4.20.24, baseDomain: example.com, platform: {aws: {region: us-west-1}}}
`

func TestEachEntryOfAHubsValuesIsPickedWithOneClick(t *testing.T) {
	t.Parallel()
	s := startSite(t, bareHub(t), "    approvals: 1\n", `    approvals: 1
    drivers: {hive: {groups: [east, west]}}
    credentials: [{name: held, driver: hive, settings: {existingSecrets: {cloud: aws, pullSecret: pull}}}]
`, "{name: git, hub: hub,", "{name: git,", "    targets: [hub, git]\n    templates: [\"*\"]\n    templateN", "    targets: [git]\n    templates: [\"*\"]\n    templateN",
		"[globex-devs]}\n    targets: [hub, git]\n    templates: [\"*\"]", "[globex-devs]}\n    targets: [git]\n    templates: [hive-deployment]")
	dev := s.as("dev")
	list := dev.press(dev.send(http.MethodGet, "/orgs/acme/new/hive-deployment", ""), "Update", "values", hubValues, "reason", "Moving in")
	equal(t, "the entries on offer", strings.Count(list.body, `name="pick"`), 3)
	equal(t, "the list shows a problem or a bar", strings.Contains(list.body, "cannot make") || strings.Contains(list.body, "may not use"), false)

	for label, want := range map[string][]string{
		"hive-deployment group: west": {"name: shop-west", "region: us-west-1"},
		"hive-pool group: east":       {"kind: ClusterPool", "name: ci-east"},
	} {
		reviewed := dev.press(dev.press(list, label).expect(http.StatusOK), "Review").expect(http.StatusOK)
		submitted := dev.press(reviewed, "Submit request").expect(http.StatusSeeOther)
		dev.get("/requests/"+path.Base(submitted.header.Get("Location"))).expect(http.StatusOK, append(want, "Moving in")...)
	}
	namesake := dev.press(list, "hive-deployment group: east").expect(http.StatusOK, "us-east-1", "The name is taken")
	dev.press(namesake, "Review", "name", "outlet").expect(http.StatusOK, "outlet-east")

	globex := s.as("globex")
	globex.press(globex.send(http.MethodGet, "/orgs/globex/new/hive-deployment", ""), "Update", "values", hubValues).expect(http.StatusOK, "may not use this template")
}
