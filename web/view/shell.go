package view

import (
	"slices"

	"slipway.dev/slipway/internal/policy"
)

// Section is an entry of the sidebar.
type Section string

// The sections, by their addresses.
const (
	FleetSection    Section = "/clusters"
	CatalogSection  Section = "/catalog"
	InboxSection    Section = "/inbox"
	RequestsSection Section = "/requests"
	NewsSection     Section = "/notifications"
	AuditSection    Section = "/audit"
	AdminSection    Section = "/admin"
	AccountSection  Section = "/account"
)

// Shell is what every page shows around its content.
type Shell struct {
	policy.Actor
	// Org is the org in view. It is the zero value when all of the user's are.
	Org     policy.Membership
	Section Section
	Inbox   int
	Unread  int
	Banner  string
	Theme   string
}

// Head is what a page says of itself.
type Head struct {
	Title string
	// Styles and Scripts are files of the static package, beside those that every page has.
	Styles, Scripts []string
	// Live is the stream whose events refresh the page's [data-live] regions.
	Live string
	// Refresh is where the regions are fetched from, if not from the page's own address.
	Refresh string
}

// link returns the address of a section for one org, or for all if org is empty.
func (s Shell) link(section Section, org string) string {
	switch {
	case org == "" || section == InboxSection || section == NewsSection || section == AdminSection:
		return string(section)
	case section == CatalogSection:
		return CatalogPath(org)
	case len(s.Memberships) == 1:
		return string(section)
	default:
		return Query{Path: string(section)}.With("org", org)
	}
}

// switchTo stays in the same section where that exists for each org.
func (s Shell) switchTo(org string) string {
	if s.Section == CatalogSection || s.Section == RequestsSection {
		return s.link(s.Section, org)
	}
	return s.link(FleetSection, org)
}

func (s Shell) canAudit() bool { return s.Org.CanApprove || s.Org.Org == "" && len(s.ApprovesIn()) > 0 }

func (s Shell) orgTitle() string {
	if s.Org.Org == "" {
		return "All orgs"
	}
	return s.Org.Title
}

func (s Shell) canRequest() bool {
	if s.Org.Org != "" {
		return s.Org.CanRequest
	}
	return slices.ContainsFunc(s.Memberships, func(m policy.Membership) bool { return m.CanRequest })
}
