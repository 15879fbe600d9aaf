package workload_test

import (
	"fmt"
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/expect"
	"slipway.dev/slipway/internal/workload"
)

func TestAnAdminKubeconfigIsInputAndNotTrustedConfig(t *testing.T) {
	open := func(server, user string) error {
		return expect.Err(workload.Open(fmt.Appendf(nil, `{current-context: c, contexts: [{name: c, context: {cluster: c, user: c}}],
  clusters: [{name: c, cluster: {%s}}], users: [{name: c, user: {%s}}]}`, server, user)))
	}
	const server, user = `server: "https://c.invalid"`, "token: t"
	expect.NoError(t, open(server, user))
	for _, c := range [][3]string{
		{server, "exec: {command: sh}", "exec plugin"},
		{server, "auth-provider: {name: oidc}", "auth provider"},
		{server, "tokenFile: token", "a file"},
		{server, "client-certificate: crt", "a file"},
		{server, "client-key: key", "a file"},
		{server + ", certificate-authority: ca", user, "a file"},
		{server + `, proxy-url: "http://p.invalid"`, user, "a proxy"},
		{server + ", insecure-skip-tls-verify: true", user, "turns off"},
		{`server: "http://c.invalid"`, user, "HTTPS"},
		{"[", user, "cannot be parsed"},
	} {
		expect.Refused(t, open(c[0], c[1]), cluster.Conflict, c[2])
	}
}
