package values

// Type is a set of JSON types. The empty set means that the type is unknown.
type Type uint8

// The types.
const (
	String Type = 1 << iota
	Integer
	Number
	Boolean
	Null
	List
	Map
)
