package policy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
)

// Requirement is what one rule asks of a request.
type Requirement struct {
	// Rule is the zero value where the org's own number of approvals applies.
	Rule      config.ApprovalRule
	Approvals int
}

// String words the requirement, as in "2 approvals from members of sre".
func (r Requirement) String() string {
	text := fmt.Sprintf("%d approvals", r.Approvals)
	if r.Approvals == 1 {
		text = "1 approval"
	}
	if len(r.Rule.Approvers) == 0 {
		return text + " from the org's admins"
	}
	return text + " from members of " + strings.Join(r.Rule.Approvers, " or ")
}

func (r Requirement) counts(actor Actor, org string) bool {
	if len(r.Rule.Approvers) == 0 {
		return actor.MayApprove(org) == nil
	}
	return actor.PlatformAdmin || inAny(actor.User, r.Rule.Approvers)
}

func (r Requirement) missing(approvers []Actor, org string) int {
	missing := r.Approvals
	for _, approver := range approvers {
		if r.counts(approver, org) {
			missing--
		}
	}
	return max(missing, 0)
}

// Requirements must all be met. One person's approval counts for each that they could meet.
type Requirements []Requirement

func (rs Requirements) String() string {
	texts := make([]string, len(rs))
	for i, r := range rs {
		texts[i] = r.String()
	}
	return strings.Join(slices.Compact(texts), ", and ")
}

// RuleName names the strictest of the rules, if any applies.
func (rs Requirements) RuleName() string {
	if len(rs) == 0 {
		return ""
	}
	return rs[0].Rule.Name
}

// Approvals is the fewest approvals that could meet the requirements.
func (rs Requirements) Approvals() int { return rs.Missing(nil, "") }

// Missing is the fewest further approvals that could meet the requirements.
func (rs Requirements) Missing(approvers []Actor, org string) (most int) {
	for _, r := range rs {
		most = max(most, r.missing(approvers, org))
	}
	return most
}

// Unmet returns the requirements that the approvers do not meet.
func (rs Requirements) Unmet(approvers []Actor, org string) Requirements {
	return slices.DeleteFunc(slices.Clone(rs), func(r Requirement) bool { return r.missing(approvers, org) == 0 })
}

// Counts reports whether an actor's approval counts for one of the requirements.
func (rs Requirements) Counts(actor Actor, org string) bool {
	return slices.ContainsFunc(rs, func(r Requirement) bool { return r.counts(actor, org) })
}

// AtLeastOne returns the requirements, raised to one approval if they ask for none. A request that is already pending needs a
// person.
func (rs Requirements) AtLeastOne() Requirements {
	if rs.Approvals() > 0 {
		return rs
	}
	return Requirements{{Approvals: 1}}
}

// normalised puts the strictest requirement first, and drops repeats and those that ask for nothing beside one that does.
func (rs Requirements) normalised() Requirements {
	slices.SortStableFunc(rs, func(a, b Requirement) int {
		return cmp.Or(cmp.Compare(b.Approvals, a.Approvals), cmp.Compare(b.Rule.Name, a.Rule.Name))
	})
	rs = slices.CompactFunc(rs, func(a, b Requirement) bool { return a.Rule.Name == b.Rule.Name })
	if rs[0].Approvals == 0 {
		return rs[:1]
	}
	return slices.DeleteFunc(rs, func(r Requirement) bool { return r.Approvals == 0 })
}

// Needs returns the requirements in the form in which they are stored.
func (rs Requirements) Needs() (needs []cluster.Need) {
	for _, r := range rs {
		needs = append(needs, cluster.Need{Rule: r.Rule.Name, Approvals: r.Approvals})
	}
	return needs
}

// RequirementsOf returns stored needs with the approvers that the org's rules name today.
func RequirementsOf(org config.Org, needs []cluster.Need) (rs Requirements) {
	for _, need := range needs {
		rule, _ := org.Rule(need.Rule)
		rule.Name = need.Rule
		rs = append(rs, Requirement{Rule: rule, Approvals: need.Approvals})
	}
	return rs
}
