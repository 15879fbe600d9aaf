package sim

import "encoding/base64"

const fakeKubeconfig = `# Simulated by the Slipway demo. There is no cluster behind this file.
apiVersion: v1
kind: Config
current-context: simulated
clusters: [{name: simulated, cluster: {server: "https://simulated.invalid"}}]
users: [{name: simulated, user: {token: not-a-real-token}}]
contexts: [{name: simulated, context: {cluster: simulated, user: simulated}}]
`

// Kubeconfig returns a Secret with a fake kubeconfig, which is deleted along with its owner.
func Kubeconfig(owner *Object, name, key string) *Object {
	return Own(owner, Secret.New(owner.GetNamespace(), name, Map{"data": Map{key: base64.StdEncoding.EncodeToString([]byte(fakeKubeconfig))}}))
}
