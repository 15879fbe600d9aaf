package cluster

// AdoptedFiles describes where in Git an adopted cluster's files are. Its Plan's Files are then ones that people wrote, and its Objects
// are what Kustomize builds from them.
type AdoptedFiles struct {
	// Entry is the path that the parent kustomization lists, and Root the folder or file that is built. They differ if Entry is a Flux
	// Kustomization.
	Entry string `json:"entry"`
	Root  string `json:"root"`
	// Namespace is the one that a parent kustomization gives what Entry holds.
	Namespace string `json:"namespace,omitempty"`
	// Bases are the other files that the build reads. They are never written.
	Bases []File `json:"bases,omitempty"`
	// Rendered is what the driver makes of the Spec. A change to it is carried over to the Files.
	Rendered []Object `json:"rendered,omitempty"`
}

// BaseFiles returns the files that a plan's own are built on. A deletion does not depend on them.
func (p Plan) BaseFiles() []File {
	if p.Origin == nil || p.Operation == Delete {
		return nil
	}
	return p.Origin.Bases
}
