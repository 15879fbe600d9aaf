package hive

import (
	"encoding/json"
	"errors"
	"fmt"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

// mode is one of the two ways to get clusters from Hive: a ClusterDeployment or a ClusterPool.
type mode struct {
	kind driver.GroupKind
	// section holds such entries in a group of a hub's values file.
	section string
	// template is the built-in one.
	template string
	// values and options name the definitions of fields.schema.json that it takes, in the order of the form.
	values, options []string
}

var (
	deployment = &mode{
		kind: deploymentKind, section: "clusterDeployments", template: "hive-deployment",
		options: []string{"group", "powerState", "installAttemptsLimit", omitsOption},
	}
	pool = &mode{
		kind: poolKind, section: "clusterPools", template: "hive-pool",
		values: []string{"clusters", "size"}, options: []string{"group"},
	}
	modes = []*mode{deployment, pool}
)

type templateSettings struct {
	Kind string `json:"kind"`
}

func modeOf(t cluster.Template) (*mode, error) {
	settings, err := driver.DecodeSettings[storedSettings](t.Settings)
	if err != nil {
		return nil, err
	}
	for _, s := range modes {
		if s.kind.Kind == settings.Kind {
			return s, nil
		}
	}
	return nil, fmt.Errorf("settings: kind must be %s or %s", deploymentKind.Kind, poolKind.Kind)
}

type orgSettings struct {
	// Groups are those that the org may use beside the one of its own name.
	Groups []string `json:"groups"`
}

// credentialSettings says where a cluster's secrets come from. With none, it is the chart's Vault.
type credentialSettings struct {
	Store    secretStore     `json:"secretStore"`
	Existing existingSecrets `json:"existingSecrets"`
}

type secretStore struct {
	Name string `json:"name"`
	Kind string `json:"kind"`
	// Version is that of the ExternalSecrets, for a hub that Slipway cannot ask.
	Version string `json:"version"`
}

// existingSecrets names Secrets that something else puts in the namespace.
type existingSecrets struct {
	Cloud         string `json:"cloud"`
	PullSecret    string `json:"pullSecret"`
	SSHPrivateKey string `json:"sshPrivateKey"`
}

func readCredential(raw json.RawMessage) (credentialSettings, error) {
	settings, err := driver.DecodeSettings[credentialSettings](raw)
	if err != nil {
		return settings, err
	}
	switch existing := settings.Existing; {
	case existing == existingSecrets{}:
		return settings, nil
	case settings.Store != secretStore{}:
		return settings, errors.New("settings: keep either secretStore or existingSecrets")
	case existing.Cloud == "" || existing.PullSecret == "":
		return settings, errors.New("settings: existingSecrets needs both cloud and pullSecret")
	}
	return settings, nil
}
