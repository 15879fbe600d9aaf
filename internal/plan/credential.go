package plan

import (
	"fmt"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

func (b *builder) credential(name string) (driver.Credential, bool) {
	i := slices.IndexFunc(b.in.Env.Credentials, func(c driver.Credential) bool { return c.Name == name })
	if i < 0 {
		return driver.Credential{Name: name}, b.in.Offline && name != ""
	}
	return b.in.Env.Credentials[i], true
}

// offeredCredentials returns the org's credentials that the template can use. The chosen one is always included, so that
// a form never replaces it silently. If none is usable, all are offered, so that choosing one shows the reason.
func (b *builder) offeredCredentials() []driver.Credential {
	filter, filters := b.in.Driver.(driver.CredentialFilter)
	if !filters {
		return b.in.Env.Credentials
	}
	usable := filter.Usable(b.in.Template, b.in.Env)
	if len(usable) == 0 {
		return b.in.Env.Credentials
	}
	chosen, listed := b.credential(b.Spec.Credential)
	if listed && !slices.ContainsFunc(usable, func(c driver.Credential) bool { return c.Name == chosen.Name }) {
		usable = append(usable, chosen)
	}
	return usable
}

// defaultCredential falls back on the credential that the input names, and then on the only one on offer.
func (b *builder) defaultCredential() {
	if _, allowed := b.credential(b.pastedCredential); b.Spec.Credential == "" && allowed {
		b.Spec.Credential = b.pastedCredential
	}
	if offered := b.offeredCredentials(); b.Spec.Credential == "" && len(offered) == 1 {
		b.Spec.Credential = offered[0].Name
	}
	if b.pastedCredential == "" || b.pastedCredential == b.Spec.Credential {
		return
	}
	message := fmt.Sprintf("%q in the input was replaced by %q", b.pastedCredential, b.Spec.Credential)
	if b.Spec.Credential == "" {
		message = fmt.Sprintf("%q in the input is not one of the org's, and was left out", b.pastedCredential)
	}
	b.Problems = append(b.Problems, cluster.Problem{In: cluster.InCredential, Severity: cluster.Notice, Message: message})
}

// chooseCredential returns the Spec's credential, and checks the values that select one against it.
func (b *builder) chooseCredential(written cluster.PolicyFacts) driver.Credential {
	credential, found := b.credential(b.Spec.Credential)
	selectors := selectorsIn(b.in.Template.Credentials, b.below, written)
	needed := b.in.Driver.Info().NeedsCredential
	var names []string
	for _, c := range b.offeredCredentials() {
		names = append(names, c.Name)
	}
	switch {
	case b.in.Offline:
		if !found && needed {
			b.Problems.WarnIn(cluster.InCredential, "none is named, and the hub will need one")
		}
	case found:
		allowed := slices.Concat([]string{credential.Name}, credential.Allows)
		var problems cluster.Problems
		for path, value := range selectors {
			if !slices.Contains(allowed, value) {
				problems.Add(path, "selects a credential, and with %s it must be %s", credential.Name, strings.Join(allowed, " or "))
			}
		}
		b.report(problems)
	case b.Spec.Credential == "" && !needed && len(selectors) == 0:
	case len(names) == 0:
		b.Problems.AddIn(cluster.InCredential, "the org has no credential for %s: ask an operator to add one", b.in.Driver.Info().Title)
	default:
		b.Problems.AddIn(cluster.InCredential, "must be one of the org's credentials: %s", strings.Join(names, ", "))
	}
	if !found {
		return driver.Credential{}
	}
	return credential
}
