package gitops

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
)

// maxMessage is in bytes. Kustomize puts the cause last, so a longer message loses its middle.
const maxMessage = 1500

var (
	// workFolder is where Flux unpacks a commit. Its name is new at each try.
	workFolder = regexp.MustCompile(`(/[\w.-]+)*/kustomization-\d+/?`)
	// objectName matches Kind/namespace/name, and Kind/name for an object in no namespace, unless that is part of a path.
	objectName = regexp.MustCompile(`(?:^|[^\w/.-])([A-Z]\w+)/(?:([\w.-]+)/)?([\w.-]*\w)`)
	urlUser    = regexp.MustCompile(`://[^/\s]*@`)
)

// orgScope tells an org's things from those of others. An engine serves many orgs, and its messages are shown only to the one that
// they are about.
type orgScope struct {
	name, namespace string
	// folder is empty unless the org has one to itself.
	folder string
	// others are the names and namespaces of the other orgs.
	others []string
}

func scopeOf(cfg *config.Config, plan cluster.Plan) orgScope {
	org, _ := cfg.Org(plan.Org)
	scope := orgScope{name: org.Name, namespace: org.Namespace}
	if plan.Index != "" && !plan.IsEntry() && path.Dir(plan.Index) != "." {
		scope.folder = path.Dir(plan.Index)
	}
	for _, other := range cfg.Orgs {
		if other.Name != org.Name {
			scope.others = append(scope.others, other.Name, other.Namespace)
		}
	}
	return scope
}

// isSubjectOf reports whether a message names the org's folder, or something in its namespace.
func (o orgScope) isSubjectOf(message string) bool {
	const notInName = `[^\w.-]`
	inFolder := o.folder != "" && hasWord(message, o.folder, notInName)
	return inFolder || strings.Contains(message, "/"+o.namespace+"/")
}

// namesAnother reports whether a message names another org, also as part of a name with hyphens.
func (o orgScope) namesAnother(message string) bool {
	return slices.ContainsFunc(o.others, func(other string) bool {
		text := message
		// The org shop-eu may be told of itself, although there is an org shop.
		for _, own := range []string{o.namespace, o.name} {
			if strings.Contains(own, other) {
				text = strings.ReplaceAll(text, own, " ")
			}
		}
		return hasWord(text, other, `[^a-zA-Z0-9]`)
	})
}

// namesOthersObject reports whether a message names an object that is neither the cluster's nor in the org's namespace.
func (c change) namesOthersObject(message string) bool {
	for _, match := range objectName.FindAllStringSubmatch(message, -1) {
		kind, namespace, name := match[1], match[2], match[3]
		own := slices.ContainsFunc(c.plan.Objects, func(o cluster.Object) bool {
			return o.Kind == kind && o.Namespace == namespace && o.Name == name
		})
		if !own && namespace != c.org.namespace {
			return true
		}
	}
	return false
}

func hasWord(text, word, boundary string) bool {
	return strings.Contains(text, word) && regexp.MustCompile(boundary+regexp.QuoteMeta(word)+boundary).MatchString(" "+text+" ")
}

// quote adds an engine's message to a report, unless it names another org.
func (o orgScope) quote(r report, message string) report {
	message = workFolder.ReplaceAllString(message, "")
	message = urlUser.ReplaceAllString(message, "://")
	if o.namesAnother(message) {
		return withhold(r)
	}
	if len(message) > maxMessage {
		message = message[:maxMessage/2] + "…" + message[len(message)-maxMessage/2:]
	}
	r.EngineMessage = strings.TrimSpace(strings.ToValidUTF8(strings.ReplaceAll(message, "\x00", ""), ""))
	return r
}

func withhold(r report) report {
	r.Message += " Its message may be about another org, so it is not shown here. A platform admin can read it on the hub."
	return r
}
