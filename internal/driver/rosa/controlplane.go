package rosa

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/version"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

const (
	longestClusterName = 54
	mustBeVersion      = `must be three numbers with no "v", such as 4.19.0`
	// The webhook also checks the digits that give a UUID's version and variant.
	uuid = `[0-9a-f]{8}-[0-9a-f]{4}-[1-5][0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}`
)

var (
	oldestVersion = version.MustParseSemantic("4.14.0")
	kmsKeyARN     = regexp.MustCompile(`^arn:aws[\w-]*:kms:[\w-]+:\d{12}:key/(mrk-[0-9a-f]{32}|` + uuid + `)$`)
	tagText       = regexp.MustCompile(`^[a-zA-Z0-9\s_.:/=+\-@]*$`)
)

// parseVersion returns nil for what the webhooks refuse.
func parseVersion(text string) *version.Version {
	parsed := driver.ParseVersion(text)
	if parsed == nil || parsed.String() != text {
		return nil
	}
	return parsed
}

// checkControlPlane covers the rules of the CRD and the webhook that a schema cannot word well.
func (r *renderer) checkControlPlane() {
	// The planner reports a name that Kubernetes itself refuses.
	name := r.Spec.Name
	validInKubernetes := len(validation.IsDNS1123Label(name)) == 0
	if validInKubernetes && (len(name) > longestClusterName || len(validation.IsDNS1035Label(name)) > 0) {
		r.problems.AddIn(cluster.InName, "must start with a letter and be at most %d characters, for ROSA", longestClusterName)
	}
	r.checkVersion("version", r.controlPlane)
	if r.controlPlane["versionGate"] == "Acknowledge" {
		r.problems.Warn("versionGate", "is reset by the controller when no upgrade is pending, "+
			"so a hub that follows Git will drift: set it back after the upgrade")
	}

	switch key := driver.Field[string](r.controlPlane, "etcdEncryptionKMSARN"); {
	case key == "" && r.controlPlane["fips"] == "Enabled":
		r.problems.Add("etcdEncryptionKMSARN", "is required when fips is Enabled")
	case key != "" && !kmsKeyARN.MatchString(key):
		r.problems.Add("etcdEncryptionKMSARN", "must be the ARN of a KMS key: arn:aws:kms:REGION:ACCOUNT:key/ID")
	}
	sources := driver.Field[map[string]any](r.controlPlane, "clusterRegistryConfig", "registrySources")
	if sources["allowedRegistries"] != nil && sources["blockedRegistries"] != nil {
		r.problems.Add("clusterRegistryConfig.registrySources.blockedRegistries", "cannot be set along with allowedRegistries")
	}
	r.checkTags("additionalTags", r.controlPlane)
	r.checkExternalAuth()
}

// checkVersion returns the version of a control plane or a pool, or nil if it has none that is sound.
func (r *renderer) checkVersion(at cluster.Path, spec map[string]any) *version.Version {
	text := driver.Field[string](spec, "version")
	switch parsed := parseVersion(text); {
	case text == "":
	case parsed == nil:
		r.problems.Add(at, mustBeVersion)
	case parsed.LessThan(oldestVersion):
		r.problems.Add(at, "must be %s or later", oldestVersion)
	default:
		return parsed
	}
	return nil
}

func (r *renderer) checkTags(at cluster.Path, spec map[string]any) {
	const longestKey, longestValue = 128, 256
	tags := driver.Field[map[string]any](spec, "additionalTags")
	for _, key := range slices.Sorted(maps.Keys(tags)) {
		switch value := driver.Field[string](tags, key); {
		case key == "" || utf8.RuneCountInString(key) > longestKey:
			r.problems.Add(at.Key(key), "must have a name of 1 to %d characters", longestKey)
		case strings.HasPrefix(key, "aws:"):
			r.problems.Add(at.Key(key), `cannot start with "aws:", which AWS keeps for itself`)
		case utf8.RuneCountInString(value) > longestValue:
			r.problems.Add(at.Key(key), "must be at most %d characters", longestValue)
		case !tagText.MatchString(key + value):
			r.problems.Add(at.Key(key), "may hold only letters, digits, spaces and _ . : / = + - @, in its name and its value")
		}
	}
}

func (r *renderer) checkExternalAuth() {
	const at cluster.Path = "externalAuthProviders"
	providers := driver.Items[map[string]any](r.controlPlane, string(at))
	if len(providers) > 0 && r.controlPlane["enableExternalAuthProviders"] != true {
		r.problems.Add(at, "needs enableExternalAuthProviders to be true")
	}
	for i, provider := range providers {
		if username := driver.Field[map[string]any](provider, "claimMappings", "username"); username != nil {
			if (username["prefixPolicy"] == "Prefix") != (username["prefix"] != nil) {
				r.problems.Add(at.Index(i).Key("claimMappings").Key("username").Key("prefix"), "must be set when prefixPolicy is Prefix, and only then")
			}
			// The CRD's rule reads the policy, and fails where there is none.
			if username["prefixPolicy"] == nil {
				username["prefixPolicy"] = ""
			}
		}
		seen := map[[2]string]bool{}
		for j, client := range driver.Items[map[string]any](provider, "oidcClients") {
			component := [2]string{driver.Field[string](client, "componentNamespace"), driver.Field[string](client, "componentName")}
			if seen[component] {
				r.problems.Add(at.Index(i).Key("oidcClients").Index(j), "is for the same component as an earlier client")
			}
			seen[component] = true
			// The planner takes a field of this name for a secret, and only warns that it is missing.
			if client["clientSecret"] == nil {
				r.problems.Add(at.Index(i).Key("oidcClients").Index(j).Key("clientSecret").Key("name"), "is required")
			}
		}
	}
}
