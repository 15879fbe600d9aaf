// Package health reports the state of all that Slipway depends on.
package health

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"slipway.dev/slipway/internal/auth"
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/delivery"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/platform"
)

// probeTime is how long the admin page waits for something that does not answer.
const probeTime = 3 * time.Second

// Service answers the readiness probe and the admin page.
type Service struct {
	*platform.Platform
	Provider *auth.Provider
	// ConfigStatus tells how the last reload went.
	ConfigStatus func() ConfigStatus
	// AwaitHubsUntil is the time after which Slipway counts as ready even if a hub has not been read yet.
	AwaitHubsUntil time.Time
}

// Ready reports whether the database answers and the hubs have been read. It does not wait for a hub that is down, nor past
// AwaitHubsUntil for a slow one.
func (s *Service) Ready(ctx context.Context) bool {
	for _, hub := range s.Hubs {
		if !hub.Observer.Status().Initialized && time.Now().Before(s.AwaitHubsUntil) {
			return false
		}
	}
	return s.Store.Ping(ctx) == nil
}

// ConfigStatus is how the last reading of the config file went.
type ConfigStatus struct {
	File string
	// LoadedAt is when the config in force was read.
	LoadedAt time.Time
	// NeedRestart lists the changed keys that are not in force.
	NeedRestart []string
	// Fault says why the file, as it was at FaultAt, is not in force.
	Fault   string
	FaultAt time.Time
}

// DependencyStatus is one row of the admin health page: the state of a hub, target, queue or other dependency.
type DependencyStatus struct {
	Name    string
	Summary string
	// Cause is the error, or empty while the dependency is healthy. It holds no credential.
	Cause string
	// Since is when the state began, where that is known.
	Since time.Time
}

// Report is the state of all that Slipway depends on.
type Report struct {
	Config, Database, SignIn, Hubs, Targets, Queues, Templates []DependencyStatus
}

// Report checks the identity provider and the Git repositories now, and adds the state of the config, hubs, queues and templates. Only
// platform admins may call it.
func (s *Service) Report(ctx context.Context, caller identity.Caller) (health Report, err error) {
	if !caller.PlatformAdmin {
		return health, cluster.Refuse(cluster.Forbidden, "Only platform admins can see Slipway's health.")
	}
	cfg := s.Config
	health.Config, health.Templates = s.configChecks(), s.templateChecks()
	for _, hub := range cfg.Hubs {
		health.Hubs = append(health.Hubs, s.hubCheck(hub.Name))
	}
	health.Queues, err = s.queueChecks(ctx)
	if err != nil {
		return health, err
	}
	renewals, err := s.renewalCheck(ctx)
	if err != nil {
		return health, err
	}

	ctx, cancel := context.WithTimeout(ctx, probeTime)
	defer cancel()
	var probes sync.WaitGroup
	probes.Go(func() {
		err := s.Store.CheckWritable(ctx)
		health.Database = []DependencyStatus{{Name: "Database", Summary: "A write has just been tried.", Cause: causeOf(err)}}
	})
	health.Targets = make([]DependencyStatus, len(cfg.Targets))
	for i, target := range cfg.Targets {
		probes.Go(func() { health.Targets[i] = s.targetCheck(ctx, target) })
	}
	health.SignIn = []DependencyStatus{{Name: "Identity provider", Summary: cfg.OIDC.Issuer, Cause: causeOf(s.Provider.Probe(ctx))}, renewals}
	probes.Wait()
	return health, nil
}

func causeOf(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

func (s *Service) configChecks() []DependencyStatus {
	status := s.ConfigStatus()
	checks := []DependencyStatus{{Name: "In force", Summary: "Read from " + status.File, Since: status.LoadedAt}}
	if status.Fault != "" {
		checks = append(checks, DependencyStatus{
			Name: "Reload", Summary: "The file was refused, so the config from before stays in force.",
			Cause: status.Fault, Since: status.FaultAt,
		})
	}
	if len(status.NeedRestart) > 0 {
		checks = append(checks, DependencyStatus{
			Name: "Restart", Summary: "The other keys are in force.",
			Cause: "Restart Slipway to apply: " + strings.Join(status.NeedRestart, ", "),
		})
	}
	return checks
}

func (s *Service) hubCheck(name string) DependencyStatus {
	switch status := s.HubStatus(name); {
	case status.Fault != "":
		return DependencyStatus{Name: name, Summary: status.Fault + ".", Cause: cmp.Or(status.Cause, status.Fault), Since: status.Since}
	case !status.Initialized:
		return DependencyStatus{Name: name, Summary: "Being read for the first time."}
	}
	return DependencyStatus{Name: name, Summary: "Watched."}
}

func (s *Service) targetCheck(ctx context.Context, target config.Target) DependencyStatus {
	if prober, ok := s.Targets[target.Name].(delivery.Prober); ok {
		summary := "Branch " + target.Git.Branch + " of " + target.Git.URL
		return DependencyStatus{Name: target.Name, Summary: summary, Cause: causeOf(prober.Probe(ctx))}
	}
	check := DependencyStatus{Name: target.Name, Summary: "Writes to hub " + target.Hub + "."}
	if status := s.HubStatus(target.Hub); status.Fault != "" {
		check.Cause, check.Since = status.Fault, status.Since
	}
	return check
}

func (s *Service) templateChecks() (checks []DependencyStatus) {
	for _, broken := range s.Catalog.BrokenTemplates() {
		summary := "Left out of the catalog."
		if broken.Kept {
			summary = "Its last good version is served."
		}
		checks = append(checks, DependencyStatus{Name: broken.Name, Summary: summary, Cause: broken.Err.Error()})
	}
	var names []string
	for _, template := range s.Catalog.All() {
		names = append(names, template.Name)
	}
	checks = append(checks, DependencyStatus{Name: "Loaded", Summary: strings.Join(names, ", ")})
	for _, hub := range s.Config.Hubs {
		if found := s.templatesFoundOn(hub); len(found) > 0 {
			checks = append(checks, DependencyStatus{Name: "Found on hub " + hub.Name, Summary: strings.Join(found, ", ")})
		}
	}
	return checks
}

// templatesFoundOn names the templates that a hub offers to any org.
func (s *Service) templatesFoundOn(hub config.Hub) (names []string) {
	for _, org := range s.Config.Orgs {
		for _, template := range s.Catalog.ForOrg(hub.Name, s.Env(org, hub.Name)) {
			if template.Hub != "" && hub.Enables(template.Driver) {
				names = append(names, template.Name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (s *Service) queueChecks(ctx context.Context) (checks []DependencyStatus, err error) {
	deliveries, err := s.Store.DeliveryBacklogs(ctx)
	if err != nil {
		return nil, err
	}
	for _, b := range deliveries {
		summary := fmt.Sprintf("%d waiting.", b.Waiting)
		checks = append(checks, DependencyStatus{Name: "Deliveries to " + b.Name, Summary: summary, Cause: b.Cause, Since: b.Since})
	}
	if checks == nil {
		checks = []DependencyStatus{{Name: "Deliveries", Summary: "Nothing is waiting."}}
	}
	cursors, err := s.Store.NotificationCursors(ctx)
	for _, receiver := range s.Config.Notifications {
		check := DependencyStatus{Name: "Notifications to " + receiver.Name, Summary: "Nothing is waiting."}
		var waiting int
		for _, cursor := range cursors {
			if cursor.Receiver == receiver.Name {
				check.Cause = cmp.Or(check.Cause, cursor.Fault)
				waiting += cursor.Waiting
			}
		}
		if waiting > 0 {
			check.Summary = fmt.Sprintf("%d waiting.", waiting)
		} else if check.Cause != "" {
			check.Summary = "A notification was refused, and dropped."
		}
		checks = append(checks, check)
	}
	return checks, err
}

func (s *Service) renewalCheck(ctx context.Context) (DependencyStatus, error) {
	renewed, backlog, err := s.Store.RenewalBacklog(ctx)
	check := DependencyStatus{Name: "Group refresh", Summary: fmt.Sprintf("Users whose groups are kept up to date: %d.", renewed)}
	switch {
	case backlog.Waiting > 0:
		check.Summary = fmt.Sprintf("Users who could not be confirmed: %d of %d.", backlog.Waiting, renewed)
		check.Cause, check.Since = backlog.Cause, backlog.Since
	case renewed == 0:
		check.Summary = "Slipway holds no refresh token, so groups are those of each user's last sign-in."
	}
	return check, err
}
