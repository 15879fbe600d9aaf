package cluster

import (
	"fmt"
	"slices"
	"strings"
)

// InputPart names the part of a request, such as its values or its labels, that a Problem is about.
type InputPart string

// The zero InputPart is the values, where most problems are.
const (
	InValues     InputPart = ""
	InName       InputPart = "cluster"
	InTemplate   InputPart = "template"
	InTarget     InputPart = "target"
	InCredential InputPart = "credential"
	InLabels     InputPart = "labels"
	InLifetime   InputPart = "lifetime"
	InOptions    InputPart = "options"
	InChoices    InputPart = "choices"
	InReason     InputPart = "reason"
	InComment    InputPart = "comment"
	// InPolicy is about the request as a whole: a rule, a quota or an address pool.
	InPolicy InputPart = "policy"
)

// Severity says whether a Problem stops a request.
type Severity string

// Only a Blocker stops a request. A Notice reports something that Slipway did to the input.
const (
	Blocker Severity = ""
	Warning Severity = "warning"
	Notice  Severity = "notice"
)

// Problem is one thing to tell a person about their input.
type Problem struct {
	In   InputPart `json:"in,omitempty"`
	Path Path      `json:"path,omitempty"`
	// Source and Line are the file and the 1-based line, where they are known.
	Source string `json:"source,omitempty"`
	Line   int    `json:"line,omitempty"`
	// Message is worded to come after the field's name, as in "must be at least 1". It never quotes a secret.
	Message  string   `json:"message"`
	Severity Severity `json:"severity,omitempty"`
	// LostSetting marks a setting of pasted manifests that the cluster would not have. The user has to agree to that.
	LostSetting bool `json:"lostSetting,omitempty"`
	// Closed marks a value that the template does not let users set. Dropping it ends the problem.
	Closed bool `json:"-"`
}

// Field names the place of the problem within the whole Spec.
func (p Problem) Field() string {
	if p.In == InValues {
		return string(p.Path)
	}
	return string(Path(p.In).Join(p.Path.Segments()...))
}

// IsLostSetting reports whether the problem names a setting that an import leaves out or changes.
func (p Problem) IsLostSetting() bool { return p.LostSetting }

// Blocks reports whether the problem stops a request.
func (p Problem) Blocks() bool { return p.Severity == Blocker }

func (p Problem) String() string {
	parts := []string{p.Field(), string(p.Severity), p.Message}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ": ")
}

// Problems is everything that is wrong with one input, so that it can be shown at once.
type Problems []Problem

// Add appends a Blocker at a path of the values.
func (ps *Problems) Add(path Path, format string, args ...any) {
	*ps = append(*ps, Problem{Path: path, Message: fmt.Sprintf(format, args...)})
}

// Warn appends a Warning at a path of the values.
func (ps *Problems) Warn(path Path, format string, args ...any) {
	*ps = append(*ps, Problem{Path: path, Message: fmt.Sprintf(format, args...), Severity: Warning})
}

// Note appends a Notice at a path of the values.
func (ps *Problems) Note(path Path, format string, args ...any) {
	*ps = append(*ps, Problem{Path: path, Message: fmt.Sprintf(format, args...), Severity: Notice})
}

// AddIn appends a Blocker about a part of the Spec other than the values.
func (ps *Problems) AddIn(in InputPart, format string, args ...any) {
	*ps = append(*ps, Problem{In: in, Message: fmt.Sprintf(format, args...)})
}

// WarnIn appends a Warning about a part of the Spec other than the values.
func (ps *Problems) WarnIn(in InputPart, format string, args ...any) {
	*ps = append(*ps, Problem{In: in, Message: fmt.Sprintf(format, args...), Severity: Warning})
}

// HasBlocker reports whether any of the problems stops a request.
func (ps Problems) HasBlocker() bool { return slices.ContainsFunc(ps, Problem.Blocks) }

// Where returns the problems that keep accepts.
func (ps Problems) Where(keep func(Problem) bool) Problems {
	return slices.DeleteFunc(slices.Clone(ps), func(p Problem) bool { return !keep(p) })
}
