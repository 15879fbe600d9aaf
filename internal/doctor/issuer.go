package doctor

import (
	"context"
	"fmt"
)

func (e checker) issuer(ctx context.Context) Report {
	const part = "issuer"
	provider, err := e.Provider(e.cfg)
	if err == nil {
		err = provider.Probe(ctx)
	}
	if err != nil {
		// The error quotes the reply, which from a wrong address is a whole page.
		return Report{{Failure, part, fmt.Sprintf("%.300s", err),
			"Set oidc.issuer to exactly the issuer in the provider's /.well-known/openid-configuration. " +
				"For a private certificate authority, set oidc.caFile."}}
	}
	if err := provider.ProbeClient(ctx); err != nil {
		return Report{{Failure, part, "Client " + e.cfg.OIDC.ClientID + " was not accepted: " + err.Error(),
			"Copy oidc.clientID and oidc.clientSecret from the provider again."}}
	}
	return Report{{Verdict: OK, Part: part, Text: e.cfg.OIDC.Issuer + " answers, and does not object to the client.\n" +
		"Only a sign-in shows the groups, and that " + e.cfg.URL + e.CallbackPath + " is registered."}}
}
