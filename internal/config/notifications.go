package config

import (
	"slices"

	"slipway.dev/slipway/internal/cluster"
)

// NotificationReceiver is a Slack channel or a webhook that notifications are sent to.
type NotificationReceiver struct {
	Name string `json:"name"`
	// Orgs and Events, when empty, mean all.
	Orgs    []string                   `json:"orgs,omitempty"`
	Events  []cluster.NotificationKind `json:"events,omitempty"`
	Slack   *Slack                     `json:"slack,omitempty"`
	Webhook *Webhook                   `json:"webhook,omitempty"`
}

// Slack is an incoming webhook, whose URL is its credential.
type Slack struct {
	URL SecretSource `json:"url"`
}

// Webhook is a URL that notifications are posted to as JSON, signed with the secret.
type Webhook struct {
	URL    string       `json:"url"`
	Secret SecretSource `json:"secret"`
}

// secret returns the receiver's one secret, and its key.
func (r NotificationReceiver) secret() (*SecretSource, cluster.Path) {
	switch {
	case r.Slack != nil:
		return &r.Slack.URL, "slack.url"
	case r.Webhook != nil:
		return &r.Webhook.Secret, "webhook.secret"
	}
	return &SecretSource{}, ""
}

func (c *Config) checkNotifications(found *problems) {
	names := map[string]bool{}
	for i, receiver := range c.Notifications {
		key := cluster.Path("notifications").Index(i)
		found.uniqueName(key.Key("name"), receiver.Name, names)
		for i, org := range receiver.Orgs {
			if _, known := c.Org(org); !known {
				found.add(key.Key("orgs").Index(i), "there is no org named %q under orgs", org)
			}
		}
		for i, event := range receiver.Events {
			if !slices.Contains(cluster.NotificationKinds, event) {
				found.add(key.Key("events").Index(i), "must be one of %v", cluster.NotificationKinds)
			}
		}
		if (receiver.Slack == nil) == (receiver.Webhook == nil) {
			found.add(key, "needs either slack or webhook")
			continue
		}
		secret, at := receiver.secret()
		at = key.Join(at.Segments()...)
		switch value, err := secret.Read(); {
		case err != nil && found.skipsFiles:
		case err != nil:
			found.add(at, "%v", err)
		case receiver.Slack != nil:
			found.address(at, value)
		default:
			found.required(at, value)
			found.address(key.Key("webhook").Key("url"), receiver.Webhook.URL)
		}
	}
}
