package workload

import (
	"net/url"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientapi "k8s.io/client-go/tools/clientcmd/api"

	"slipway.dev/slipway/internal/cluster"
)

func unusable(cause string) error {
	return cluster.Refuse(cluster.Conflict, "The cluster's admin kubeconfig %s, so Slipway does not use it.", cause)
}

// readAdminConfig treats a kubeconfig as input. Whoever can write its Secret must not make Slipway run a program or read a file.
func readAdminConfig(kubeconfig []byte) (*rest.Config, error) {
	file, err := clientcmd.Load(kubeconfig)
	if err != nil {
		return nil, unusable("cannot be parsed")
	}
	for _, user := range file.AuthInfos {
		switch {
		case user.Exec != nil:
			return nil, unusable("names an exec plugin")
		case user.AuthProvider != nil:
			return nil, unusable("names an auth provider")
		case user.TokenFile+user.ClientCertificate+user.ClientKey != "":
			return nil, unusable("names a file")
		}
	}
	for _, server := range file.Clusters {
		switch {
		case server.CertificateAuthority != "":
			return nil, unusable("names a file")
		case server.ProxyURL != "":
			return nil, unusable("names a proxy")
		case server.InsecureSkipTLSVerify:
			return nil, unusable("turns off the check of the server's certificate")
		}
	}
	current := file.Contexts[file.CurrentContext]
	if current == nil || file.Clusters[current.Cluster] == nil || file.AuthInfos[current.AuthInfo] == nil {
		return nil, unusable("has no current context with a cluster and a user")
	}
	server, user := file.Clusters[current.Cluster], file.AuthInfos[current.AuthInfo]
	address, err := url.Parse(server.Server)
	if err != nil {
		return nil, unusable("has no valid address")
	}
	if address.Scheme != "https" || address.User != nil {
		return nil, unusable("has no plain HTTPS address")
	}
	return &rest.Config{Host: server.Server, BearerToken: user.Token, TLSClientConfig: rest.TLSClientConfig{
		CAData: server.CertificateAuthorityData, ServerName: server.TLSServerName,
		CertData: user.ClientCertificateData, KeyData: user.ClientKeyData,
	}}, nil
}

// Target names a cluster in a user's kubeconfig.
type Target struct {
	Portal, Org, Name, ID, Endpoint string
	Server                          cluster.ServerAddress
}

// Context is the name of the kubeconfig's context, and of its cluster and user. No org or cluster has an underscore in its name.
func (t Target) Context() string {
	if t.Endpoint != "" {
		return t.Org + "_" + t.Name + "_" + t.Endpoint
	}
	return t.Org + "_" + t.Name
}

// ExecVersion is that of the ExecCredential which the plugin prints.
const ExecVersion = "client.authentication.k8s.io/v1"

// WithPlugin returns a kubeconfig that holds no secret, and runs slipway for each token.
func (t Target) WithPlugin() clientapi.Config {
	// The id keeps the token of a later cluster of this name from going to this one's address.
	args := []string{"credential", t.Name, "--id=" + t.ID, "--org=" + t.Org, "--url=" + t.Portal}
	if t.Endpoint != "" {
		args = append(args, "--entrance="+t.Endpoint)
	}
	return t.config(&clientapi.AuthInfo{Exec: &clientapi.ExecConfig{
		APIVersion: ExecVersion, Command: "slipway", Args: args, InteractiveMode: clientapi.NeverExecInteractiveMode,
		InstallHint: "Put slipway on your PATH, and run: slipway login " + t.Portal,
	}})
}

// WithToken returns a kubeconfig that works until its token expires.
func (t Target) WithToken(token string) clientapi.Config {
	return t.config(&clientapi.AuthInfo{Token: token})
}

func (t Target) config(user *clientapi.AuthInfo) clientapi.Config {
	name := t.Context()
	server := &clientapi.Cluster{Server: t.Server.URL, CertificateAuthorityData: t.Server.CA, TLSServerName: t.Server.TLSServerName}
	return clientapi.Config{
		CurrentContext: name,
		Contexts:       map[string]*clientapi.Context{name: {Cluster: name, AuthInfo: name}},
		Clusters:       map[string]*clientapi.Cluster{name: server},
		AuthInfos:      map[string]*clientapi.AuthInfo{name: user},
	}
}
