package plan

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/values"
)

var (
	// secretName matches keys in lower case and without separators.
	secretName = regexp.MustCompile(`(password|passwd|passphrase|token|apikey|privatekey|secretkey|secretaccesskey|clientsecret|clientkeydata|dockerconfigjson)$`)
	separators = strings.NewReplacer("_", "", "-", "", ".", "")
	// secretContent matches a private key and a registry's login, under whatever name.
	secretContent = regexp.MustCompile(`-----BEGIN [A-Z ]*PRIVATE KEY|"auths"\s*:\s*\{\s*"`)
	// commentedOut matches a key and a value that were put behind a "#".
	commentedOut = regexp.MustCompile(`(?m)(?:^|[ \t])#[-# \t]*([\w.-]+):([ \t]+(?:"[^"\n]+"|'[^'\n]+'|[^\s"'#]\S*))[ \t]*$`)
)

const removedSecret = "is a secret, and was removed: Slipway holds none. Keep it in a Secret on the hub, and choose a credential that names it"

// hasSecretName reports whether path ends in a usual name for a secret.
// Below a reference such as secretRef, names only say where one is kept.
func hasSecretName(path cluster.Path) bool {
	var keys []string
	for _, step := range path.Steps() {
		if strings.HasSuffix(step.Key, "Ref") || strings.HasSuffix(step.Key, "Refs") {
			return false
		}
		if !step.IsIndex {
			keys = append(keys, separators.Replace(strings.ToLower(step.Key)))
		}
	}
	if len(keys) == 0 {
		return false
	}
	last := keys[len(keys)-1]
	return secretName.MatchString(last) || last == "auth" && (slices.Contains(keys, "credentials") || slices.Contains(keys, "auths"))
}

// declaredSecret reports whether the schema or the template says that path is a secret.
func (b *builder) declaredSecret(in cluster.Input, path cluster.Path) bool {
	if in == cluster.InOptions {
		return b.optionsSchema != nil && b.optionsSchema.IsSecret(path)
	}
	return path.WithinAny(b.in.Template.Secrets) || b.schema != nil && b.schema.IsSecret(path)
}

// isSecret judges a scalar of a document.
func (b *builder) isSecret(d *values.Document, in cluster.Input, path cluster.Path, text string) bool {
	switch {
	case text == "":
		return false
	case b.declaredSecret(in, path), secretContent.MatchString(text):
		return true
	}
	if _, isSwitch := values.ReadScalar(text, 0).(bool); isSwitch || in == cluster.InValues && path.WithinAny(b.in.Template.Credentials) {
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

func (b *builder) secretProblem(in cluster.Input, path cluster.Path, source string, line int) cluster.Problem {
	problem := cluster.Problem{In: in, Path: path, Source: source, Line: line, Message: removedSecret}
	if b.in.Offline {
		problem.Severity = cluster.Warning
	}
	return problem
}

func (b *builder) removeSecrets(document **values.Document, in cluster.Input) error {
	d, before := *document, (*document).Clone()
	paths, err := d.Erase(func(path cluster.Path, text string) bool { return b.isSecret(before, in, path, text) })
	if err != nil {
		return fmt.Errorf("removing a secret: %w", err)
	}
	for _, path := range paths {
		source, line := before.Locate(path)
		b.Problems = append(b.Problems, b.secretProblem(in, path, source, line))
	}
	text := commentedOut.ReplaceAllStringFunc(d.Text(), func(comment string) string {
		at := commentedOut.FindStringSubmatchIndex(comment)
		key := comment[at[2]:at[3]]
		if !hasSecretName(cluster.Path("").Key(key)) {
			return comment
		}
		b.Problems = append(b.Problems, cluster.Problem{In: in, Source: d.Source(), Severity: cluster.Notice, Message: "the value of " + key + " was removed from a comment, as it may be a secret"})
		return comment[:at[4]]
	})
	if text == d.Text() {
		return nil
	}
	cleaned, problems := values.Parse(d.Source(), text)
	if cleaned == nil {
		return fmt.Errorf("removing a secret: %s", problems[0].Message)
	}
	*document = cleaned.Relocated(d.Locate)
	return nil
}

// excuseSecrets turns the schema's demand for a secret, which no user can meet, into a warning.
func (b *builder) excuseSecrets(problems cluster.Problems, merged map[string]any) cluster.Problems {
	for i, problem := range problems {
		value, _ := values.Get(merged, problem.Path)
		if (value == nil || value == "") && (b.declaredSecret(cluster.InValues, problem.Path) || hasSecretName(problem.Path)) {
			problems[i].Severity, problems[i].Message = cluster.Warning, "is a secret that the template needs: the credential has to supply it"
		}
	}
	return problems
}
