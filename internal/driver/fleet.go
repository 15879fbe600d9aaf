package driver

// Finder knows the clusters that others have made.
type Finder interface {
	// Recognise says whether an object is the main one of a cluster. One that has another's among its Parents is passed over.
	Recognise(object *Object) Recognition
}

// Recognition is how well a driver knows an object. Of several drivers, the surest gets it.
type Recognition int

// The degrees of Recognition.
const (
	NoCluster Recognition = iota
	// GenericCluster is of a kind that other back ends build on.
	GenericCluster
	OwnCluster
)

// OwnClusterIf returns OwnCluster or NoCluster.
func OwnClusterIf(recognised bool) Recognition {
	if recognised {
		return OwnCluster
	}
	return NoCluster
}
