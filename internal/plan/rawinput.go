package plan

import (
	"encoding/base64"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/schema"
	"slipway.dev/slipway/internal/values"
)

// maxScrubbedKeys bounds the work of searching a text for secrets line by line.
const maxScrubbedKeys = 10_000

// keepRawInput puts input that gives no single cluster into Spec, without secrets, so that the user can correct it or pick from it.
func (b *builder) keepRawInput() {
	kept := ScrubbedText{}
	kept.add(b.scrubRules(cluster.InValues), b.sources())
	b.report(kept.Notices)
	b.Spec.Values, b.Truncated = kept.Text, kept.Truncated
	b.Spec.Options = b.scrubOptions()
}

func (b *builder) scrubOptions() string {
	kept := ScrubbedText{}
	kept.add(b.scrubRules(cluster.InOptions), []values.Source{{Name: OptionsSource, Bytes: []byte(b.in.Spec.Options)}})
	b.report(forInput(cluster.InOptions, kept.Notices))
	b.Truncated = b.Truncated || kept.Truncated
	return kept.Text
}

func (b *builder) scrubRules(in cluster.InputPart) scrubRules {
	rules := scrubRules{templates: []secretRules{b.secretRules(in)}}
	if in == cluster.InValues {
		rules.settingsInSecrets = b.in.Driver.Info().SettingsInSecrets
		rules.clearLinesOf(b.in.LastReadable)
	}
	return rules
}

// ScrubbedText is input that may not be valid YAML, without what looks like a secret.
type ScrubbedText struct {
	Text string
	// Notices name the lines that something was removed from.
	Notices cluster.Problems
	// Truncated is set if a source was too large to be kept.
	Truncated bool
}

// Scrub joins sources into one text, without what any of the templates would take for a secret.
func Scrub(templates []cluster.Template, drivers driver.Set, sources ...values.Source) (kept ScrubbedText) {
	rules := scrubRules{templates: []secretRules{{}}}
	for _, t := range templates {
		compiled, _ := schema.Compile(t.Schema) // Without a schema, secrets are still known by their names.
		rules.templates = append(rules.templates, secretRules{compiled, t.Secrets, t.Credentials})
		rules.settingsInSecrets = append(rules.settingsInSecrets, drivers[t.Driver].Info().SettingsInSecrets...)
	}
	kept.add(rules, sources)
	return kept
}

func (s *ScrubbedText) add(rules scrubRules, sources []values.Source) {
	size := 0
	for _, source := range sources {
		size += len(source.Bytes)
		if size > values.MaxBytes {
			s.Truncated = true
			return
		}
		decoded := decodeSettings(source, rules.settingsInSecrets)
		text := strings.ToValidUTF8(strings.ReplaceAll(decoded, "\x00", ""), "\ufffd")
		if strings.Count(text, ":")+strings.Count(text, "=") > maxScrubbedKeys {
			const message = "the text was not kept, as it is too long to be searched for secrets line by line"
			s.Notices = append(s.Notices, cluster.Problem{Source: source.Name, Severity: cluster.Notice, Message: message})
			s.Truncated = true
			continue
		}
		text, changed := rules.scrub(text)
		if len(changed) > 0 && decoded != source.Text() {
			changed = []int{0} // The lines are no longer the source's.
		}
		for _, line := range changed {
			const message = "what looks like a secret was removed"
			s.Notices = append(s.Notices, cluster.Problem{Source: source.Name, Line: line, Severity: cluster.Notice, Message: message})
		}
		if s.Text != "" {
			s.Text = strings.TrimSuffix(s.Text, "\n") + "\n---\n"
		}
		s.Text += text
	}
}

// decodeSettings returns a source's text with the settings that its Secrets hold as plain blocks of text.
// The scrubber can then take the secrets out of them, and leave the rest.
func decodeSettings(source values.Source, keys []string) string {
	if len(keys) == 0 {
		return source.Text()
	}
	documents, _ := values.Read(source)
	var texts []string
	decoded := false
	for _, whole := range documents {
		for _, document := range unpack(whole) {
			for _, key := range keys {
				decoded = decodeSetting(document, key) || decoded
			}
			texts = append(texts, strings.TrimSuffix(strings.TrimPrefix(document.Text(), "---\n"), "\n")+"\n")
		}
	}
	if !decoded {
		return source.Text()
	}
	return strings.Join(texts, "---\n")
}

func decodeSetting(secret *values.Document, key string) (changed bool) {
	if secret.Scalar("kind") != "Secret" {
		return false
	}
	encodedAt, plainAt := cluster.Path("data").Key(key), cluster.Path("stringData").Key(key)
	text := secret.Scalar(plainAt)
	if text == "" {
		content, _ := base64.StdEncoding.DecodeString(secret.Scalar(encodedAt)) // What is not base64 stays, and is removed as a secret.
		text = string(content)
	}
	isBlockAlready := strings.Contains(secret.Text(), key+": |") && !secret.Has(encodedAt)
	if settings, _ := values.Parse("", text); settings == nil || text == "" || isBlockAlready {
		return false
	}
	data := secret.Data(nil)
	delete(data, "data")
	data["stringData"] = map[string]any{key: text}
	plain, _ := values.Parse(secret.Source(), values.Marshal(data))
	if plain == nil {
		return false
	}
	*secret = *plain
	return true
}

// MayBeSecret reports whether text that was typed for a path of some values would be a secret there, or is YAML that may hold one.
func MayBeSecret(t cluster.Template, valuesText string, path cluster.Path, typed string) bool {
	compiled, _ := schema.Compile(t.Schema) // Without a schema, secrets are still known by their names.
	rules := secretRules{compiled, t.Secrets, t.Credentials}
	if document, _ := values.Parse("", valuesText); document == nil || rules.isSecret(document, path, typed) {
		return true
	}
	if !strings.Contains(typed, ":") {
		return false
	}
	var nested strings.Builder
	indent := ""
	for _, segment := range path.Segments() {
		if !segment.IsIndex {
			nested.WriteString(indent + segment.Key + ":\n")
			indent += "  "
		}
	}
	nested.WriteString(indent + strings.ReplaceAll(typed, "\n", "\n"+indent))
	kept := ScrubbedText{}
	kept.add(scrubRules{templates: []secretRules{rules}}, []values.Source{{Bytes: []byte(nested.String())}})
	return kept.Truncated || len(kept.Notices) > 0
}
