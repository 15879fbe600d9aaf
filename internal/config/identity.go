package config

import (
	"strings"
	"time"

	"slipway.dev/slipway/internal/cluster"
)

// An entry in a list of groups that starts with one of these prefixes names a single user instead.
const (
	SubjectPrefix = "subject:"
	EmailPrefix   = "email:"
)

func (c *Config) checkIdentity(found *problems) {
	found.address("oidc.issuer", c.OIDC.Issuer)
	found.required("oidc.clientID", c.OIDC.ClientID)
	found.secret("oidc.clientSecret", c.OIDC.ClientSecret)
	found.secret("oidc.sealingKey", c.OIDC.SealingKey)
	if key, _ := c.OIDC.SealingKey.Read(); key != "" && len(key) < 32 {
		found.add("oidc.sealingKey", "must be at least 32 random characters")
	}
	found.exists("oidc.caFile", c.OIDC.CAFile)
	if strings.Contains(c.OIDC.Realm, "#") {
		found.add("oidc.realm", "must not contain #")
	}
	found.positive("oidc.sessionLifetime", int64(c.OIDC.SessionLifetime.Duration))
	if c.OIDC.RefreshEvery.Duration < time.Second {
		found.add("oidc.refreshEvery", "must be at least 1s")
	}
	if c.OIDC.OutageGrace.Duration < time.Minute {
		found.add("oidc.outageGrace", "must be at least 1m")
	}
	c.checkGroups(found, "platformAdmins", c.PlatformAdmins)
	for i, org := range c.Orgs {
		key := cluster.Path("orgs").Index(i)
		c.checkGroups(found, key.Key("groups").Key("viewer"), org.Groups.Viewer)
		c.checkGroups(found, key.Key("groups").Key("member"), org.Groups.Member)
		c.checkGroups(found, key.Key("groups").Key("admin"), org.Groups.Admin)
	}
}

func (c *Config) checkGroups(found *problems, key cluster.Path, groups []string) {
	for i, group := range groups {
		prefix, name, _ := strings.Cut(group, ":")
		prefix += ":"
		switch {
		case prefix != SubjectPrefix && prefix != EmailPrefix || !strings.HasPrefix(group, prefix):
		case name == "" || name != strings.TrimSpace(name):
			found.add(key.Index(i), "needs a user right after %s, with no space", prefix)
		case prefix == EmailPrefix && !c.OIDC.TrustVerifiedEmail:
			found.add(key.Index(i), "names a user by email, which needs oidc.trustVerifiedEmail: true; or name them as subject:SUBJECT")
		}
	}
}
