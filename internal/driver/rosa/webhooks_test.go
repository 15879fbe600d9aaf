package rosa_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/drivertest"
	"slipway.dev/slipway/internal/e2e/need"
	"slipway.dev/slipway/internal/e2e/rig"
	"slipway.dev/slipway/internal/plan"
	"slipway.dev/slipway/internal/values"
)

// edgeValues lie at or just beyond the webhooks' limits. Slipway may refuse them, but the hub must take those that it accepts.
var edgeValues = []string{
	"trustPolicyExternalID: shop/1", "endpointAccess: Private", "fips: Enabled", "subnets: []", "availabilityZones: []",
	"version: 4.20.1-rc.1", "version: 4.20.1+build", "version: 4.020.1", "version: 4.20.1-rc.01", "version: '4.20.1 '",
	"etcdEncryptionKMSARN: arn:aws:kms:us-west-2:012345678901:key/12345678-1234-1234-1234-123456789abc",
	"etcdEncryptionKMSARN: arn:aws-us-gov:kms:us-gov-west-1:012345678901:key/mrk-0123456789abcdef0123456789abcdef",
	"network: {podCIDR: 10.128.0.1/14}", "network: {podCIDR: 010.128.0.0/14}", "network: {podCIDR: 'fd00::/48'}",
	"additionalTags: {'AWS:a': b}", "additionalTags: {a: é}", `additionalTags: {a: "b\tc"}`,
	"additionalTags: {" + strings.Repeat("a", 128) + ": " + strings.Repeat("b", 256) + "}",
	"clusterRegistryConfig: {registrySources: {allowedRegistries: null, blockedRegistries: [a]}}",
	"clusterRegistryConfig: {registrySources: null}", "autoNode: null", "externalAuthProviders: null", "s3LogForwarder: null",
	gpu("updateConfig: null, labels: null, tuningConfigs: null"),
	gpu("nodeDrainGracePeriod: 168h1s"), gpu("nodeDrainGracePeriod: '0'"), gpu("nodeDrainGracePeriod: 1.5h"),
	gpu("updateConfig: {rollingUpdate: {maxSurge: 2147483648}}"), gpu("updateConfig: {rollingUpdate: {maxSurge: '2'}}"),
	gpu("taints: [{key: a, value: '', effect: NoExecute}]"), gpu("autoscaling: null, replicas: 2"), gpu("version: 4.19.0-rc.1"),
}

func TestTheRealWebhooksAdmitAllThatIsAccepted(t *testing.T) {
	hub := rig.StartROSA(t, need.Corpus(t, "crds", "capi"))
	fields, options := withExisting(t), starter(t)
	fields.Spec = cluster.Spec{Name: "fields", Values: everyField + "deleteProtection: Enabled\n", Options: roleNaming}
	options.Spec = cluster.Spec{Name: "options", Values: options.Spec.Values, Options: everyOption}

	t.Run("the webhooks are in place", func(t *testing.T) {
		mixed := objectOf(t, drivertest.MustBuild(t, d, starter(t)), "ROSAControlPlane")
		driver.Field[map[string]any](mixed.Object, "spec")["trustPolicyExternalID"] = "shop/1"
		if _, err := hub.DryRun(t, mixed); err == nil || !strings.Contains(err.Error(), "mutually exclusive") {
			t.Fatalf("an external ID beside new roles gives %v", err)
		}
	})
	for _, c := range []drivertest.Case{fields, options} {
		t.Run(c.Spec.Name, func(t *testing.T) {
			hub.Apply(t, drivertest.MustBuild(t, d, c).Plan.Manifests())
			running := drivertest.Deliver(t, d, c)
			updates, creates := admissions{t: t, hub: hub}, admissions{t: t, hub: hub}
			try := func(edit string, spec cluster.Spec) {
				updates.check("an update with "+edit, running.Update(spec))
				fresh := c
				fresh.Spec = spec
				fresh.Spec.Name = "new"
				creates.check("a create with "+edit, drivertest.Build(d, fresh))
			}
			for edit, spec := range running.Edits() {
				try(edit, spec)
			}
			for _, text := range edgeValues {
				try(text, edited(t, running, text))
			}
			t.Logf("%d updates and %d creates were accepted", updates.accepted, creates.accepted)
			if updates.accepted == 0 || creates.accepted <= updates.accepted {
				t.Error("some edits must be accepted, and more of them in a new cluster")
			}
		})
	}
}

// admissions sends accepted plans to a hub as dry runs.
type admissions struct {
	t        *testing.T
	hub      *rig.RealHub
	accepted int
	sent     []string
}

func (a *admissions) check(what string, result plan.Result) {
	if result.Problems.HasBlocker() {
		return
	}
	a.accepted++
	for _, planned := range result.Plan.Objects {
		if slices.Contains(a.sent, planned.Manifest) {
			continue
		}
		a.sent = append(a.sent, planned.Manifest)
		object := rig.Objects(a.t, planned.Manifest)[0]
		stored, err := a.hub.DryRun(a.t, object)
		if err != nil {
			a.t.Errorf("%s is accepted, and the hub refuses it: %v", what, err)
			continue
		}
		// The provider's Go types omit false and empty values. The controller acts on them only if its webhook leaves them in.
		for path, want := range values.Walk(object.Object) {
			got, _ := values.Get(stored.Object, path)
			rewritten := path.Within("spec.nodeDrainGracePeriod") || path == "spec"
			if !rewritten && !reflect.DeepEqual(got, want) {
				a.t.Errorf("%s: %s has %#v at %s, and the hub stores %#v", what, planned.Kind, want, path, got)
			}
		}
	}
}
