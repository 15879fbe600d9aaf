package view

import (
	"slices"

	"slipway.dev/slipway/internal/policy"
)

// Section is an entry of the sidebar.
type Section string

// The sections. Each value is the URL path of the section.
const (
	FleetSection         Section = "/clusters"
	CatalogSection       Section = "/catalog"
	InboxSection         Section = "/inbox"
	RequestsSection      Section = "/requests"
	RolloutsSection      Section = "/rollouts"
	NotificationsSection Section = "/notifications"
	AuditSection         Section = "/audit"
	AdminSection         Section = "/admin"
	AccountSection       Section = "/account"
)

// Shell holds the data of the sidebar and the banner, which every page has.
type Shell struct {
	policy.Actor
	// Org is the selected org. It is the zero value when the page covers all of the user's orgs.
	Org     policy.Membership
	Section Section
	Inbox   int
	Unread  int
	Banner  string
	Theme   string
}

// Head holds a page's title, its style sheets and scripts, and its live updates.
type Head struct {
	Title string
	// Styles and Scripts are files of the static package, beside those that every page has.
	Styles, Scripts []string
	// Live is the URL of the event stream that makes the page refresh its [data-live] regions.
	Live string
	// Refresh is where the regions are fetched from, if not from the page's own address.
	Refresh string
	// Imports are what the Scripts import. Without the list, a browser needs a round trip for each level.
	Imports []string
}

var editorImports = []string{"editor-controls.js", "editor-source.js", "editor-sync.js", "editor-unsent.js", "morph.js"}

// link returns the address of a section for one org, or for all if org is empty.
func (s Shell) link(section Section, org string) string {
	switch {
	case org == "" || slices.Contains([]Section{InboxSection, RolloutsSection, NotificationsSection, AdminSection}, section):
		return string(section)
	case section == CatalogSection:
		return CatalogPath(org)
	case len(s.Memberships) == 1:
		return string(section)
	default:
		return Query{Path: string(section)}.With("org", org)
	}
}

// switchTo returns the URL for switching to another org. It stays in the catalog or the requests, and otherwise opens the clusters.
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

func (s Shell) canRollOut() bool { return s.PlatformAdmin || s.canRequest() }
