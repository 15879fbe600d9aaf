package cluster

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Path names a place in a values document, in Helm's notation:
// `workers.pools[0].name`, `labels.example\.com/team`. The empty Path is the root.
// Paths built by Key, Index or ParsePath are canonical, so they compare with ==.
type Path string

// PathSegment is one move along a Path: to a map's key, or to a list's item.
type PathSegment struct {
	Key     string
	Index   int
	IsIndex bool
}

// AnySegment stands for every key or index in a Path that is used as a pattern.
const AnySegment = "*"

// emptyKey spells the key "", which would otherwise vanish between two dots.
const emptyKey = `\_`

var keyEscaper = strings.NewReplacer(`\`, `\\`, `.`, `\.`, `[`, `\[`)

// Key returns the path of a key of the map at p.
func (p Path) Key(key string) Path {
	escaped := Path(keyEscaper.Replace(key))
	if key == "" {
		escaped = emptyKey
	}
	if p == "" {
		return escaped
	}
	return p + "." + escaped
}

// Index returns the path of an item of the list at p.
func (p Path) Index(i int) Path { return p + Path("["+strconv.Itoa(i)+"]") }

// Join returns the path that the steps lead to from p.
func (p Path) Join(steps ...PathSegment) Path {
	for _, step := range steps {
		if step.IsIndex {
			p = p.Index(step.Index)
		} else {
			p = p.Key(step.Key)
		}
	}
	return p
}

// Segments splits p. A path that ParsePath would refuse has none.
func (p Path) Segments() []PathSegment {
	steps, _ := splitPath(string(p))
	return steps
}

// Parent returns the path of the map or list that holds p. The root is its own parent.
func (p Path) Parent() Path {
	steps := p.Segments()
	return Path("").Join(steps[:max(len(steps)-1, 0)]...)
}

// Within reports whether p is at or below a place that pattern names.
func (p Path) Within(pattern Path) bool {
	_, unmatched := p.trimCommonPrefix(pattern)
	return unmatched == ""
}

// IsAtOrAbove reports whether p is at or above a place that pattern names.
func (p Path) IsAtOrAbove(pattern Path) bool {
	unmatched, _ := p.trimCommonPrefix(pattern)
	return unmatched == ""
}

// trimCommonPrefix returns what is left of each once their first steps no longer agree. A form asks this
// thousands of times for each keystroke, so it compares steps as they are spelt, and allocates nothing.
func (p Path) trimCommonPrefix(pattern Path) (Path, Path) {
	for p != "" && pattern != "" {
		got, rest := p.cutSegment()
		want, patternRest := pattern.cutSegment()
		if got != want && want != AnySegment {
			break
		}
		p, pattern = rest, patternRest
	}
	return p, pattern
}

func (p Path) cutSegment() (first, rest Path) {
	for i := 0; i < len(p); i++ {
		switch {
		case p[i] == '\\':
			i++
		case p[i] == '.':
			return p[:i], p[i+1:]
		case p[i] == '[' && i > 0:
			return p[:i], p[i:]
		}
	}
	return p, ""
}

// WithinAny reports whether p is Within one of the patterns.
func (p Path) WithinAny(patterns []Path) bool { return slices.ContainsFunc(patterns, p.Within) }

// ParsePath checks text that a person wrote and returns its canonical form.
func ParsePath(text string) (Path, error) {
	steps, err := splitPath(text)
	if err != nil {
		return "", fmt.Errorf("path %q: %w", text, err)
	}
	return Path("").Join(steps...), nil
}

// UnmarshalText makes every path that is read from a file canonical.
func (p *Path) UnmarshalText(text []byte) (err error) {
	*p, err = ParsePath(string(text))
	return err
}

func splitPath(text string) ([]PathSegment, error) {
	var steps []PathSegment
	for text != "" {
		if rest, ok := strings.CutPrefix(text, "["); ok {
			digits, rest, closed := strings.Cut(rest, "]")
			index, err := strconv.ParseUint(digits, 10, 31)
			isNumber := err == nil
			if !closed || !isNumber {
				return nil, errors.New("a list index is a number in brackets, such as [0]")
			}
			steps, text = append(steps, PathSegment{Index: int(index), IsIndex: true}), rest
			continue
		}
		if len(steps) > 0 {
			var dotted bool
			text, dotted = strings.CutPrefix(text, ".")
			if !dotted {
				return nil, fmt.Errorf("a dot is missing before %q", text)
			}
		}
		key, rest, err := cutKey(text)
		if err != nil {
			return nil, err
		}
		steps, text = append(steps, PathSegment{Key: key}), rest
	}
	return steps, nil
}

func cutKey(text string) (key, rest string, err error) {
	if end := strings.IndexAny(text, `.[\`); end > 0 && text[end] != '\\' {
		return text[:end], text[end:], nil
	}
	var name strings.Builder
	end := 0
	for ; end < len(text) && text[end] != '.' && text[end] != '['; end++ {
		if text[end] == '\\' {
			end++
			if end == len(text) {
				return "", "", errors.New("it ends in a backslash")
			}
		}
		name.WriteByte(text[end])
	}
	switch text[:end] {
	case "":
		return "", "", errors.New("a key is missing beside a dot")
	case emptyKey:
		return "", text[end:], nil
	}
	return name.String(), text[end:], nil
}
