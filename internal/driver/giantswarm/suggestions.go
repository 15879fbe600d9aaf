package giantswarm

import (
	"bytes"
	"encoding/json"
	"slices"

	"slipway.dev/slipway/internal/driver/jsonedit"
)

// releaseMarker is a placeholder in the schema of the release field, which ResolveTemplate replaces with the releases on offer.
// That runs as a user types, so it must replace text and not parse a schema of hundreds of kilobytes.
const releaseMarker = `"` + releaseKeyword + `":true`

const releaseKeyword = "x-slipway-releases"

func withReleaseMarker(schema json.RawMessage) json.RawMessage {
	keys := []string{"properties", "global", "properties", "release", "properties", "version"}
	return jsonedit.Edit(schema, keys, func(keywords jsonedit.Object) jsonedit.Object {
		if len(keywords) == 0 {
			return keywords
		}
		return slices.Insert(keywords, 0, jsonedit.Member{Key: releaseKeyword, Value: jsonedit.Encode(true)})
	})
}

func withSuggestions(schema json.RawMessage, releases []string) json.RawMessage {
	return bytes.Replace(schema, []byte(releaseMarker), suggestions(releases), 1)
}

// withoutSuggestions undoes suggesting, if that was done.
func withoutSuggestions(schema json.RawMessage, releases []string) json.RawMessage {
	if len(releases) == 0 || bytes.Contains(schema, []byte(releaseMarker)) {
		return schema
	}
	return bytes.Replace(schema, suggestions(releases), []byte(releaseMarker), 1)
}

func suggestions(releases []string) []byte {
	return append([]byte(`"x-suggestions":`), jsonedit.Encode(releases)...)
}
