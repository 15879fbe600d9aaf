package plan

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/schema"
	"slipway.dev/slipway/internal/values"
)

var (
	// secretName matches keys in lower case and without separators.
	secretName = regexp.MustCompile(`(password|passwd|passphrase|token|apikey|` +
		`privatekey|secretkey|secretaccesskey|clientsecret|clientkeydata|dockerconfigjson)$`)
	separators = strings.NewReplacer("_", "", "-", "", ".", "")
	// secretContent matches a private key, a registry's login and an address with a password in it, under whatever name.
	secretContent = regexp.MustCompile(`-----BEGIN [A-Z ]*PRIVATE KEY|"auths"\s*:\s*\{\s*"|` +
		`\b(?:https?|socks5h?|postgres(?:ql)?|mysql|rediss?|amqps?|mongodb)://[^\s/:@]*:` +
		// A password that is only a placeholder, such as $PASSWORD, <password> or ***, is none.
		`(?:[^\s/@$<{*]|\$[^\s/@A-Z_{(]|\*+[^\s/@*])[^\s/@"]*@`)
	// templateAction matches what a Go template fills in later.
	templateAction = regexp.MustCompile(`\{\{.*?\}\}`)
	// commentedOut matches a key and a value that were put behind a "#".
	commentedOut = regexp.MustCompile(`(?m)(?:^|[ \t])#[-# \t]*([\w.-]+):([ \t]+(?:"[^"\n]+"|'[^'\n]+'|[^\s"'#]\S*))[ \t]*$`)
)

const removedSecret = "is a secret, and was removed: Slipway holds none. " +
	"Keep it in a Secret on the hub, and choose a credential that names it"

// hasSecretName reports whether path ends in a usual name for a secret.
// Below a reference such as secretRef, names only say where one is kept.
func hasSecretName(path cluster.Path) bool {
	var keys []string
	for _, segment := range path.Segments() {
		if strings.HasSuffix(segment.Key, "Ref") || strings.HasSuffix(segment.Key, "Refs") {
			return false
		}
		if !segment.IsIndex {
			keys = append(keys, separators.Replace(strings.ToLower(segment.Key)))
		}
	}
	if len(keys) == 0 {
		return false
	}
	last := keys[len(keys)-1]
	return secretName.MatchString(last) || last == "auth" && (slices.Contains(keys, "credentials") || slices.Contains(keys, "auths"))
}

// secretRules is what a template says about the secrets in its values, or in its options.
type secretRules struct {
	// schema is nil if it does not compile.
	schema             *schema.Schema
	secrets, selectors []cluster.Path
}

func (b *builder) secretRules(in cluster.InputPart) secretRules {
	if in == cluster.InOptions {
		return secretRules{schema: b.optionsSchema}
	}
	return secretRules{b.schema, b.in.Template.Secrets, b.in.Template.Credentials}
}

func (s secretRules) declares(path cluster.Path) bool {
	return path.WithinAny(s.secrets) || s.schema != nil && s.schema.IsSecret(path)
}

// isSecret judges a scalar of a document.
func (s secretRules) isSecret(d *values.Document, path cluster.Path, text string) bool {
	return s.isPlainSecret(d, path, text) || embedsSecret(text)
}

func (s secretRules) isPlainSecret(d *values.Document, path cluster.Path, text string) bool {
	switch {
	case text == "":
		return false
	case s.declares(path), secretContent.MatchString(text):
		return true
	}
	if _, isSwitch := values.ReadScalar(text, 0).(bool); isSwitch || path.WithinAny(s.selectors) {
		return false
	}
	if strings.HasSuffix(string(path), "].value") { // As in a list of environment variables.
		return hasSecretName(path.Parent().Key(d.Scalar(path.Parent().Key("name"))))
	}
	if strings.HasSuffix(string(path), "secretKey") && (d.Has(path.Parent().Key("secretName")) || d.Has(path.Parent().Key("remoteRef"))) {
		return false
	}
	return hasSecretName(path)
}

// embedsSecret looks into text that is itself YAML, as the Helm values of an add-on are.
// It goes one level down, so that text within text within text costs no more than its size.
func embedsSecret(text string) bool {
	if !strings.Contains(text, ": ") {
		return false
	}
	inner, _ := values.Parse("", templateAction.ReplaceAllString(text, ""))
	if inner == nil {
		return false
	}
	for path := range values.Walk(inner.Data(nil)) {
		// A key with a space in it is prose.
		if !strings.Contains(string(path), " ") && (secretRules{}).isPlainSecret(inner, path, inner.Scalar(path)) {
			return true
		}
	}
	return false
}

func (b *builder) withoutSecrets(before *values.Document, in cluster.InputPart) (*values.Document, error) {
	d, s := before.Clone(), b.secretRules(in)
	s.schema = s.schema.ForValues(d.Data(s.schema))
	paths, err := d.Erase(func(path cluster.Path, text string) bool { return s.isSecret(before, path, text) })
	if err != nil {
		return nil, fmt.Errorf("removing a secret: %w", err)
	}
	for _, path := range paths {
		problem := cluster.Problem{In: in, Path: path, Message: removedSecret}
		problem.Source, problem.Line = before.Locate(path)
		if b.in.Offline {
			problem.Severity = cluster.Warning
		}
		b.Problems = append(b.Problems, problem)
	}
	return b.withoutCommentedSecrets(d, in)
}

func (b *builder) withoutCommentedSecrets(d *values.Document, in cluster.InputPart) (*values.Document, error) {
	text := commentedOut.ReplaceAllStringFunc(d.Text(), func(comment string) string {
		at := commentedOut.FindStringSubmatchIndex(comment)
		key := comment[at[2]:at[3]]
		if !hasSecretName(cluster.Path("").Key(key)) && !secretContent.MatchString(comment) {
			return comment
		}
		message := "the value of " + key + " was removed from a comment, as it may be a secret"
		b.Problems = append(b.Problems, cluster.Problem{In: in, Source: d.Source(), Severity: cluster.Notice, Message: message})
		return comment[:at[4]]
	})
	if text == d.Text() {
		return d, nil
	}
	cleaned, problems := values.Parse(d.Source(), text)
	if cleaned == nil {
		return nil, fmt.Errorf("removing a secret: %s", problems[0].Message)
	}
	return cleaned.Relocated(d.Locate), nil
}

// warnOfMissingSecrets turns the schema's demand for a secret, which no user can meet, into a warning.
func (b *builder) warnOfMissingSecrets(problems cluster.Problems, merged map[string]any) cluster.Problems {
	for i, problem := range problems {
		value, _ := values.Get(merged, problem.Path)
		if (value == nil || value == "") && (b.secretRules(cluster.InValues).declares(problem.Path) || hasSecretName(problem.Path)) {
			problems[i].Severity, problems[i].Message = cluster.Warning, "is a secret that the template needs: the credential has to supply it"
		}
	}
	return problems
}
