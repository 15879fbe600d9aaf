package giantswarm

import (
	"bytes"
	"encoding/json"
	"slices"
)

// releaseMarker stands in the release field's schema until Tailor knows what to offer.
// Tailor runs as a user types, and so must not parse a schema of hundreds of kilobytes.
const releaseMarker = `"x-slipway-releases":true`

// withReleaseMarker edits the text, because forms follow the order of its keys.
func withReleaseMarker(schema json.RawMessage) json.RawMessage {
	decoder := json.NewDecoder(bytes.NewReader(schema))
	for _, step := range releasePath.Segments() {
		if !enter(decoder, "properties") || !enter(decoder, step.Key) {
			return schema
		}
	}
	if open, _ := decoder.Token(); open != json.Delim('{') || !decoder.More() {
		return schema
	}
	at := decoder.InputOffset()
	return slices.Concat(schema[:at], []byte(releaseMarker+","), schema[at:])
}

// enter reads an object up to the value of one of its keys.
func enter(decoder *json.Decoder, key string) bool {
	if open, _ := decoder.Token(); open != json.Delim('{') {
		return false
	}
	for decoder.More() {
		if name, _ := decoder.Token(); name == key {
			return true
		}
		if decoder.Decode(new(json.RawMessage)) != nil {
			break
		}
	}
	return false
}

func suggesting(schema json.RawMessage, releases []string) json.RawMessage {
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
	return append([]byte(`"x-suggestions":`), encode(releases)...)
}
