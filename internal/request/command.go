package request

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"slipway.dev/slipway/internal/cluster"
)

// Command returns the POSIX shell command that submits the previewed draft, or "" if there is none.
func (preview Preview) Command() string {
	draft, spec, previous := preview.Draft, preview.Draft.Spec, preview.PreviousSpec
	if draft.Operation == cluster.Adopt || draft.AcceptsEdits || draft.CatchesUp {
		return ""
	}
	words := []string{"slipway", string(draft.Operation), quoted(spec.Name)}
	flag := func(name, value, unless string) {
		if value != unless {
			words = append(words, "--"+name+" "+quoted(value))
		}
	}
	// An edit starts from its request, so it must say everything.
	edit := draft.RequestID != ""
	if edit {
		words, previous = []string{"slipway", "edit", draft.RequestID}, cluster.Spec{}
		flag("name", spec.Name, "")
	}
	flag("org", spec.Org, "")
	if !edit {
		flag("base-revision", strconv.Itoa(draft.BaseRevision), "0")
	}
	flag("reason", printable(draft.Reason), "")
	if draft.Operation == cluster.Delete {
		return wrapped(words)
	}
	if !edit && preview.Unchanged() {
		words = append(words, "--reapply")
	}
	if draft.RefreshTemplate {
		words = append(words, "--refresh-template")
	}
	flag("template", spec.Template, previous.Template)
	flag("target", spec.Target, previous.Target)
	flag("credential", spec.Credential, previous.Credential)
	flag("lifetime", spec.Lifetime, previous.Lifetime)
	for _, name := range slices.Sorted(maps.Keys(spec.Choices)) {
		flag("choose", name+"="+spec.Choices[name], name+"="+previous.Choices[name])
	}
	if edit || !maps.Equal(spec.Labels, previous.Labels) {
		if draft.Operation != cluster.Create || edit {
			words = append(words, "--reset-labels")
		}
		for _, key := range slices.Sorted(maps.Keys(spec.Labels)) {
			flag("label", key+"="+spec.Labels[key], "")
		}
	}
	if spec.Options != previous.Options || edit && len(preview.Template.OptionsSchema) > 0 {
		words = append(words, "--options "+quoted(spec.Options))
	}
	if !edit && spec.Values == previous.Values {
		return wrapped(words)
	}
	if spec.Values == "" {
		return wrapped(append(words, "-f /dev/null"))
	}
	return fed(wrapped(append(words, "-f -")), spec.Values)
}

var plainWord = regexp.MustCompile(`^\w[\w./:=@+-]*$`)

func quoted(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// printable drops what a terminal would take for a key when the command is pasted.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' {
			return ' '
		}
		return r
	}, text)
}

const commandWidth = 80

func wrapped(words []string) string {
	lines := []string{words[0]}
	for _, word := range words[1:] {
		if last := &lines[len(lines)-1]; len(*last)+len(word) < commandWidth {
			*last += " " + word
		} else {
			lines = append(lines, "  "+word)
		}
	}
	return strings.Join(lines, " \\\n")
}

// fed gives a command exactly the text as its input. A here-document always ends in a newline, which could change the digest.
func fed(command, text string) string {
	if !strings.HasSuffix(text, "\n") {
		return "printf %s " + quoted(text) + " |\n" + command
	}
	end := "EOF"
	for strings.Contains(text, end) {
		end += "_"
	}
	return command + " <<'" + end + "'\n" + text + end
}
