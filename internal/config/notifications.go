package config

import (
	"net"
	"net/mail"
	"slices"

	"slipway.dev/slipway/internal/cluster"
)

// NotificationReceiver is where notifications are sent. It has one of Slack, Teams, Webhook and Email.
type NotificationReceiver struct {
	// Name identifies the receiver. It is required, and so is exactly one of `slack`, `teams`, `email` and `webhook`.
	Name string `json:"name"`
	// Orgs names the orgs whose notifications it gets. The default is all.
	Orgs []string `json:"orgs,omitempty"`
	// Events names the events that it gets, such as `approval-needed`. The default is all.
	Events []cluster.NotificationKind `json:"events,omitempty"`
	// Slack posts to an incoming webhook of Slack.
	Slack *ChatHook `json:"slack,omitempty"`
	// Teams posts to a workflow of Microsoft Teams.
	Teams *ChatHook `json:"teams,omitempty"`
	// Email sends each notification to the people whom it concerns.
	Email *Email `json:"email,omitempty"`
	// Webhook posts signed JSON to a URL of yours.
	Webhook *Webhook `json:"webhook,omitempty"`
}

// Email is a mail server, through which each notification goes to the people whom it concerns.
type Email struct {
	// Server is the SMTP server as `HOST:PORT`, and is required. Port 465 starts with TLS. Any other must offer STARTTLS, except on
	// loopback.
	Server string `json:"server"`
	// From is the sender's address. It is required.
	From string `json:"from"`
	// Username is the user name for the server.
	Username string `json:"username,omitempty"`
	// Password is the password for the server.
	Password SecretSource `json:"password,omitzero"`
}

// ChatHook is an incoming webhook of Slack or a workflow of Teams. Its URL is its credential.
type ChatHook struct {
	// URL is the address to post to. It is required, and is a secret because anyone who has it can post.
	URL SecretSource `json:"url"`
}

// Webhook is a URL that notifications are posted to as JSON, signed with the secret.
type Webhook struct {
	// URL is the address to post to. It is required, and must be HTTPS except on loopback.
	URL string `json:"url"`
	// Secret is the key that signs each post. It is required.
	Secret SecretSource `json:"secret"`
}

// secret returns the receiver's one secret, and its key.
func (r NotificationReceiver) secret() (*SecretSource, cluster.Path) {
	switch {
	case r.Slack != nil:
		return &r.Slack.URL, "slack.url"
	case r.Teams != nil:
		return &r.Teams.URL, "teams.url"
	case r.Email != nil:
		return &r.Email.Password, "email.password"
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
		given := []bool{receiver.Slack != nil, receiver.Teams != nil, receiver.Email != nil, receiver.Webhook != nil}
		if len(slices.DeleteFunc(given, func(isGiven bool) bool { return !isGiven })) != 1 {
			found.add(key, "needs exactly one of slack, teams, email and webhook")
			continue
		}
		secret, at := receiver.secret()
		at = key.Join(at.Segments()...)
		switch value, err := secret.Read(); {
		case err != nil && found.skipsFiles:
		case err != nil:
			found.add(at, "%v", err)
		case receiver.Email != nil:
			found.email(key.Key("email"), *receiver.Email)
		case receiver.Webhook == nil:
			found.address(at, value)
		default:
			found.required(at, value)
			found.address(key.Key("webhook").Key("url"), receiver.Webhook.URL)
		}
	}
}

func (m *problems) email(key cluster.Path, email Email) {
	if _, _, err := net.SplitHostPort(email.Server); err != nil {
		m.add(key.Key("server"), "must be HOST:PORT, such as smtp.example.com:587")
	}
	if _, err := mail.ParseAddress(email.From); err != nil {
		m.add(key.Key("from"), "must be an email address")
	}
}
