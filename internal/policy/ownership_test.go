package policy_test

import (
	"testing"

	"k8s.io/apimachinery/pkg/labels"

	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/policy"
)

func TestAClusterBelongsToOneOrgOrToNone(t *testing.T) {
	territory := policy.OwnershipOf(&config.Config{
		Targets: []config.Target{{Name: "here", Hub: "hub"}, {Name: "there", Hub: "other"}},
		Orgs: []config.Org{
			{Name: "acme", Namespace: "org-acme", Targets: []string{"here"}, ClusterSelector: "team=acme"},
			{Name: "globex", Namespace: "org-globex", Targets: []string{"here"}, ClusterSelector: "site in (a, b)"},
			{Name: "plain", Namespace: "org-plain", Targets: []string{"here"}},
			{Name: "away", Namespace: "org-away", Targets: []string{"there"}, ClusterSelector: "team=away"},
		},
	}, "hub")
	for _, c := range []struct{ namespace, labels, want string }{
		{"org-acme", "", "acme"},
		{"elsewhere", "", ""},
		{"elsewhere", "team=acme", "acme"},
		{"org-globex", "team=acme", "globex"},
		{"org-away", "team=acme", ""},
		{"elsewhere", "team=away", ""},
		{"elsewhere", "team=acme,site=a", ""},
		{"org-acme", "slipway.dev/org=globex", ""},
	} {
		marks, _ := labels.ConvertSelectorToLabelsMap(c.labels)
		if got := territory.Owner(c.namespace, marks); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
