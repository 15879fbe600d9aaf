package auth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/oauth2"

	"slipway.dev/slipway/internal/cluster"
)

const defaultGroupsClaim = "groups"

// claims are the contents of an ID token or a UserInfo reply.
type claims map[string]any

func (p *Provider) user(ctx context.Context, provider *endpoints, signed claims, token *oauth2.Token) (cluster.User, error) {
	var fetched claims
	subject := signed.text("sub")
	name := cmp.Or(p.options.GroupsClaim, defaultGroupsClaim)
	claim := signed.find(name)
	if claim == nil && signed.isDistributed(name) {
		return cluster.User{}, cluster.Refuse(cluster.Forbidden,
			"You are in more groups than your identity provider puts in a token (a group overage), so Slipway cannot tell your roles. "+
				"Ask an administrator to send only the groups assigned to this application, or to use app roles as the groups claim.")
	}
	lacksEmail := p.options.NeedsVerifiedEmail && signed["email_verified"] == nil
	if (claim == nil || lacksEmail) && provider.UserInfoEndpoint() != "" {
		var err error
		fetched, err = provider.userInfo(ctx, token)
		if err != nil {
			return cluster.User{}, err
		}
		if fetched.text("sub") != subject {
			return cluster.User{}, unverified(errors.New("UserInfo and the ID token name different subjects"))
		}
	}
	if claim == nil {
		claim = fetched.find(name)
	}
	groups, ok := groupNames(claim)
	if !ok {
		return cluster.User{}, cluster.Refuse(cluster.Forbidden,
			"The claim %q is neither a group's name nor a list of names. Ask an administrator to check Slipway's groups claim.", name)
	}
	text := func(key string) string { return cmp.Or(signed.text(key), fetched.text(key)) }
	return cluster.User{
		Person: cluster.Person{
			ID:    UserID(cmp.Or(p.options.Realm, p.options.Issuer), subject),
			Name:  cmp.Or(text("name"), text("preferred_username"), text("email"), subject),
			Email: text("email"),
		},
		Groups:        groups,
		EmailVerified: signed.verifies(text("email")) || fetched.verifies(text("email")),
	}, nil
}

func (e *endpoints) userInfo(ctx context.Context, token *oauth2.Token) (claims, error) {
	info, err := e.UserInfo(ctx, oauth2.StaticTokenSource(token))
	if err != nil {
		// The error holds the body of the reply, which may echo the token.
		return nil, errors.New("asking UserInfo: " + strings.ReplaceAll(err.Error(), token.AccessToken, "[redacted]"))
	}
	var fetched claims
	if err := info.Claims(&fetched); err != nil {
		return nil, fmt.Errorf("reading UserInfo: %w", err)
	}
	return fetched, nil
}

func (c claims) text(key string) string {
	text, _ := c[key].(string)
	return text
}

// verifies accepts true as text too, which is how some providers send it.
func (c claims) verifies(email string) bool {
	return email != "" && c.text("email") == email && (c["email_verified"] == true || c.text("email_verified") == "true")
}

// find tries the whole name before reading it as a path, because claims such as https://example.com/groups hold dots.
func (c claims) find(name string) any {
	value, ok := c[name]
	if ok {
		return value
	}
	parent := c
	for _, segment := range cluster.Path(name).Segments() {
		value = parent[segment.Key]
		parent, _ = value.(map[string]any)
	}
	return value
}

// isDistributed reports whether the token points elsewhere for a claim, as Entra ID's does above 200 groups.
// That address is never fetched: outbound hosts come only from configuration.
func (c claims) isDistributed(name string) bool {
	elsewhere, _ := c["_claim_names"].(map[string]any)
	return elsewhere[name] != nil || name == defaultGroupsClaim && c["hasgroups"] != nil
}

func groupNames(claim any) (names []string, ok bool) {
	items, isList := claim.([]any)
	if !isList && claim != nil {
		items = []any{claim}
	}
	for _, item := range items {
		name, ok := item.(string)
		if !ok {
			return nil, false
		}
		if name != "" {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names), true
}
