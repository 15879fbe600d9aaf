package cluster

// Endpoint holds a cluster's API and console URLs, and names the Secret with its kubeconfig. It never holds the kubeconfig.
type Endpoint struct {
	// Name tells several apart, as for the claims of a pool. Most clusters have one, with no Name.
	Name       string `json:"name,omitempty"`
	APIURL     string `json:"apiURL,omitempty"`
	ConsoleURL string `json:"consoleURL,omitempty"`
	// Kubeconfig is the zero value until the back end has said where it is.
	Kubeconfig SecretKey `json:"kubeconfig,omitzero"`
}

// SecretKey is one value of a Secret on a hub.
type SecretKey struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	// Key is empty for the Secret's only value, whatever its key.
	Key string `json:"key"`
}
