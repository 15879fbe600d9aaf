package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/values"
)

// PastedCluster is one of several clusters in pasted manifests, among which the user has to pick.
type PastedCluster struct {
	// Pick selects it as Input.Pick, whichever of the driver's templates is given the input.
	Pick int
	Name string
	// Template is the one that it needs, if that is another.
	Template string
	// Options sums up the driver's options, which can tell two of one name apart.
	Options string
	// Forbidden is for the caller to set, if the user may not order Template.
	Forbidden bool

	cluster int
}

func (p *parsedInput) list(imported *driver.ImportedCluster, number int) {
	var summary []string
	if options, _ := values.Parse("", imported.Spec.Options); options != nil {
		for _, key := range options.Keys("") {
			if value := options.Scalar(cluster.Path("").Key(key)); value != "" {
				summary = append(summary, key+": "+value)
			}
		}
	}
	p.found = append(p.found, PastedCluster{
		Pick: len(p.found) + 1, Name: imported.Spec.Name, Template: imported.Spec.Template, Options: strings.Join(summary, ", "), cluster: number,
	})
}

// pick returns the numbers of the clusters that name matches, or else of all. With no clusters, that is 0.
func (p *parsedInput) pick(name string) []picked {
	var all, matching []picked
	for i, imported := range p.clusters {
		one := picked{i + 1, imported.Spec.Name}
		all = append(all, one)
		if name != "" && one.name == name {
			matching = append(matching, one)
		}
	}
	switch {
	case len(matching) > 0:
		return matching
	case len(all) > 0:
		return all
	}
	return []picked{{}}
}

type picked struct {
	cluster int
	name    string
}

func (p *parsedInput) layersOf(one picked) []layer {
	return slices.DeleteFunc(slices.Clone(p.layers), func(l layer) bool { return l.cluster != 0 && l.cluster != one.cluster })
}

// choose returns the cluster to plan. If the input has several that fit, it lists them in Found.
func (b *builder) choose(p *parsedInput) (picked, bool) {
	if at := b.in.Pick - 1; at >= 0 && at < len(p.found) && p.found[at].cluster > 0 {
		return picked{p.found[at].cluster, p.found[at].Name}, true
	}
	if b.reportOtherTemplates(p) {
		candidates := p.pick(b.Spec.Name)
		if len(candidates) == 1 && (b.Spec.Name != "" || len(p.forOtherTemplates) == 0) {
			return candidates[0], true
		}
		b.askToPick(candidates)
	}
	b.Found = p.found
	return picked{}, false
}

func (b *builder) askToPick(candidates []picked) {
	var names []string
	for _, one := range candidates {
		if one.name != "" && !slices.Contains(names, one.name) {
			names = append(names, one.name)
		}
	}
	if len(names) < 2 && len(candidates) > 1 || len(names) == 0 {
		b.Problems.AddIn(cluster.InName, "does not tell apart the clusters in the input: keep one of them")
	} else {
		b.Problems.AddIn(cluster.InName, "must be one of the clusters in the input: %s", strings.Join(names, ", "))
	}
}

// reportOtherTemplates reports the clusters that need another template, and returns whether this template can make the wanted one.
func (b *builder) reportOtherTemplates(p *parsedInput) bool {
	if len(p.forOtherTemplates) == 0 {
		return true
	}
	isWanted := func(name string) bool { return name != "" && name == b.Spec.Name }
	usable := slices.ContainsFunc(p.clusters, func(own *driver.ImportedCluster) bool { return isWanted(own.Spec.Name) }) ||
		len(p.clusters) > 0 && !slices.ContainsFunc(p.forOtherTemplates, func(other cluster.Spec) bool { return isWanted(other.Name) })
	for _, other := range p.forOtherTemplates {
		name := cmp.Or(other.Name, "a cluster with no name")
		message := fmt.Sprintf("cannot make %s: give the same input to the template %s", name, other.Template)
		problem := cluster.Problem{In: cluster.InTemplate, Message: message}
		if usable {
			problem.Severity = cluster.Notice
		}
		b.Problems = append(b.Problems, problem)
	}
	return usable
}
