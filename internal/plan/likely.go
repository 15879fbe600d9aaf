package plan

import (
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/values"
)

var (
	objectField = regexp.MustCompile(`\bspec(?:\.[\w-]+|\[[^\]\s]+\])+`)
	// token matches a word of a message, with the punctuation that names, versions and addresses have inside.
	token = regexp.MustCompile(`\w(?:[\w./:-]*\w)?`)
	// plainWord matches a value that a message could hold by chance.
	plainWord = regexp.MustCompile(`^([a-zA-Z]*|\d*|.{0,3})$`)
)

// LikelyField guesses which of a revision's values a controller's message is about, or returns "". It goes by a field of an object that
// the message names, or else by a value that it quotes, or else by the name of a value that the user has set.
func LikelyField(d driver.Driver, env driver.Env, revision Revision, message string) cluster.Path {
	if path := locateNamedField(d, revision.Delivered, message); path != "" {
		return path
	}
	in, err := revision.Input(env)
	if err != nil {
		return ""
	}
	managed := func(path cluster.Path) bool {
		return slices.ContainsFunc(d.ManagedValues(in.Template, in.Spec, env), func(m driver.ManagedValue) bool {
			return m.Path == path && !m.Initial
		})
	}
	tokens := sets.New(token.FindAllString(message, -1)...)
	for _, data := range []map[string]any{in.Overrides, in.Merged} {
		for path, value := range values.Walk(data) {
			text, _ := value.(string)
			isQuoted := text != "" && strings.Contains(message, `"`+text+`"`) || tokens.Has(text) && !plainWord.MatchString(text)
			// A name in a message says which part has the trouble, not what is wrong with it.
			if isQuoted && lastKey(path) != "name" && !managed(path) {
				return path
			}
		}
	}
	squeezed := strings.ReplaceAll(strings.ToLower(message), " ", "")
	for path := range values.Walk(in.Overrides) {
		key := lastKey(path)
		if isCompound := key != strings.ToLower(key); isCompound && strings.Contains(squeezed, strings.ToLower(key)) && !managed(path) {
			return path
		}
	}
	return ""
}

func locateNamedField(d driver.Driver, objects []cluster.Object, message string) cluster.Path {
	fields := objectField.FindAllString(message, -1)
	for _, written := range objects {
		document, _ := values.Parse("", written.Manifest)
		if document == nil || !written.Main && !strings.Contains(message, written.Kind) {
			continue
		}
		for _, field := range fields {
			if path, found := d.Locate(&driver.Object{Object: document.Data(nil)}, field); found && path != "" {
				return path
			}
		}
	}
	return ""
}

func lastKey(path cluster.Path) string {
	for _, segment := range slices.Backward(path.Segments()) {
		if !segment.IsIndex {
			return segment.Key
		}
	}
	return ""
}
