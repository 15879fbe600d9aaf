package schema

import (
	"net/url"
	"slices"
)

// refersOutside reports whether a schema object depends on a schema in another file. Such a file is never loaded.
func (s *source) refersOutside(object map[string]any) bool {
	return len(s.outsideKeywords(object)) > 0
}

// outsideKeywords returns the keywords of an object that cannot be checked without another file. Beside $ref, these are
// the ones that would refuse valid values if the missing schema were taken to allow everything.
func (s *source) outsideKeywords(object map[string]any) (keywords []string) {
	if s.hasOutsideRef(object) {
		keywords = append(keywords, "$ref")
	}
	for _, keyword := range []string{"oneOf", "not", "if"} {
		branches, _ := object[keyword].([]any)
		if s.hasOutsideRef(object[keyword]) || slices.ContainsFunc(branches, s.hasOutsideRef) {
			keywords = append(keywords, keyword)
		}
	}
	return keywords
}

func (s *source) hasOutsideRef(schema any) bool {
	object, _ := schema.(map[string]any)
	ref, _ := object["$ref"].(string)
	if ref == "" || ref[0] == '#' {
		return false
	}
	return !s.files[s.fileOf(ref)]
}

// findFiles lists the addresses that the schema and its parts give themselves. A bundled schema refers to its parts by them.
func (s *source) findFiles() {
	s.base, _ = url.Parse(resourceURL)
	if own, err := s.base.Parse(idOf(s.objects[""])); err == nil {
		s.base = own
	}
	s.files = map[string]bool{s.fileOf(""): true}
	for pointer, object := range s.objects {
		if id := idOf(object); id != "" && pointer != "" {
			s.files[s.fileOf(id)] = true
		}
	}
}

func idOf(object map[string]any) string {
	if id, ok := object["$id"].(string); ok {
		return id
	}
	id, _ := object["id"].(string) // Draft 4's name for it.
	return id
}

func (s *source) fileOf(ref string) string {
	file, err := s.base.Parse(ref)
	if err != nil {
		return ref
	}
	file.Fragment, file.RawFragment = "", ""
	return file.String()
}
