package plan_test

import (
	"fmt"
	"strings"
	"testing"

	"slipway.dev/slipway/internal/plan"
)

const marker = "hunter2"

func TestNoSecretIsInTheResult(t *testing.T) {
	texts := []string{
		"licence: hunter2\n",
		"logins:\n- user: me\n  pin: hunter2\n",
		"free:\n  db_password: |\n    hunter2\n",
		"free:\n  password:\n    hunter2\n",
		`free: {credentials: {auth: hunter2}, clientSecret: "hunter2"}` + "\n",
		"free:\n  password: &p hunter2\n  again: *p\n",
		"free:\n  password: hunter2${x}\n",
		"free:\n  env:\n  - name: API_TOKEN\n    value: hunter2\n",
		"free:\n  env:\n  - name: API_TOKEN\n# why\n   value: hunter2\n",
		"free:\n  pem: |\n    -----BEGIN RSA PRIVATE KEY-----\n    hunter2\n    -----END RSA PRIVATE KEY-----\n",
		"free:\n  pull: '{\"auths\": {\"r\": {\"auth\": \"hunter2\"}}}'\n",
		"free:\n  values: |\n    host: {{ .Cluster.name }}\n    db:\n      password: hunter2\n",
		"free:\n  httpProxy: http://me:hunter2@proxy.example.com:3128\n",
		"size: 1\n# httpProxy: \"https://me:hunter2@proxy.example.com\"\n",
		"size: 1\n# password: hunter2\n",
		"free:\n  password: *hunter2\n",
		"apiVersion: v1\ndata:\n  anything: hunter2\nkind: Secret\n",
		"apiVersion: v1\nkind: Demo\nconfig:\n  licence: hunter2${hunter2}\n",
		"apiVersion: v1\nkind: ConfigMap\ndata:\n  values: \"size: 1\\nlicence: hunter2\\n\"\n",
	}
	for _, text := range texts {
		for _, ending := range []string{"", "\tbroken: [\n"} {
			in := input(text + ending)
			in.Spec.Options = "token: " + marker + "\n" + ending
			if result := fmt.Sprintf("%+v", plan.Build(in)); strings.Contains(result, marker) {
				t.Errorf("%q left a secret in %s", text+ending, result)
			}
		}
	}
}

func TestASecretBlocksButOnlyWarnsOffline(t *testing.T) {
	in := input("name: dev\nfree:\n  user: me\n  password: hunter2\n")
	expect(t, plan.Build(in), "values:4: free.password: is a secret")
	in.Offline = true
	result := plan.Build(in)
	expect(t, result, "values:4: free.password: warning: is a secret")
	expectValues(t, result, "name: dev\nfree:\n  user: me\n")
}

func TestNamesThatOnlyReferToASecretStay(t *testing.T) {
	const text = `name: dev
free:
  secretName: a
  passwordSecretRef: {name: a, key: password}
  cloudSecretRef: {key: {apiToken: a}}
  sshPrivateKeyPath: secret/data/key
  pullSecret: a
  httpTokens: required
  proxy: http://me@proxy.example.com:3128/a@b
  image: docker://nginx:1.29@sha256:0123
  command: curl https://me:$PASSWORD@example.com
  automountToken: true
  password: ""
`
	result := plan.Build(input(text))
	expect(t, result)
	expectValues(t, result, text)
	broken := strings.Replace(text, "  passwordSecretRef: {name: a, key: password}\n", "\tbroken\n", 1)
	expectValues(t, plan.Build(input(broken)), broken)
}

func TestTextThatOnlyMentionsASecretStays(t *testing.T) {
	const text = `name: dev
free:
  note: "Ask us for a token: we have some"
  values: |
    adminPassword: {{ .Secret }}
    existingSecret: a
    token: null
`
	result := plan.Build(input(text))
	expect(t, result)
	expectValues(t, result, text)
}

func TestASyntaxErrorCostsNoValueThatIsNoSecret(t *testing.T) {
	const text = `name: dev
free:
  automountToken: False
  token:
    lifetime: 10m
    audiences: [a]
  apiKey: []
  source:
    secretName: a
    secretKey: url
  env:
    - name: API_TOKEN
      valueFrom: elsewhere
  other:
    value: plain
`
	const broken = text + "\tbroken: [\n"
	expectValues(t, plan.Build(input(text)), text)
	expectValues(t, plan.Build(input(broken)), broken)

	const prose = "name: dev\nfree:\n  note: \"Ask us for a token: we have some\"\n"
	in := input(prose + "\tbroken: [\n")
	in.LastReadable = prose
	expectValues(t, plan.Build(in), in.Spec.Values)
}
