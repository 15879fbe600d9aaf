// Package rbac works out the least RBAC permissions that Slipway needs on a hub for a given config.
package rbac

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"

	"slipway.dev/slipway/internal/addon"
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/gitops"
)

// Permission is an RBAC permission that Slipway needs in one namespace or, if Namespace is empty, in all.
type Permission struct {
	driver.RBACRight
	Namespace string
}

// RequiredPermissions returns the sorted permissions that the drivers and Git targets need on a hub. The Helm chart grants exactly these.
func RequiredPermissions(cfg *config.Config, hub string, drivers driver.Set) []Permission {
	var needs []Permission
	add := func(kind driver.GroupKind, namespace string, verbs ...string) {
		for _, verb := range verbs {
			needs = append(needs, Permission{driver.RBACRight{Verb: verb, Group: kind.Group, Resource: Resource(kind)}, namespace})
		}
	}
	if slices.ContainsFunc(cfg.Orgs, func(org config.Org) bool { return reachesThroughGit(cfg, org, hub) }) {
		for _, kind := range gitops.Kinds {
			add(kind, "", "list")
		}
	}
	for _, d := range drivers {
		info := d.Info()
		add(driver.GroupKind{Kind: "Event"}, "", "list", "watch")
		for _, read := range info.Reads {
			add(read.GroupKind, "", "get", "list", "watch")
		}
		for _, org := range cfg.Orgs {
			reaches, writes := hubAccess(cfg, org, hub)
			if !reaches {
				continue
			}
			kubeconfigsIn := org.Namespace
			for _, write := range info.Writes {
				namespace := org.Namespace
				if write.Anywhere {
					namespace = ""
					kubeconfigsIn = ""
				}
				add(write.GroupKind, namespace, "get")
				if writes {
					add(write.GroupKind, namespace, "create", "patch", "delete")
				}
			}
			if len(org.KubeconfigRoles)+len(org.Access) > 0 {
				add(driver.GroupKind{Kind: "Secret"}, kubeconfigsIn, "get")
			}
			for _, right := range info.Admission {
				if writes {
					needs = append(needs, Permission{RBACRight: right})
				}
			}
		}
	}
	slices.SortFunc(needs, Compare)
	return slices.Compact(needs)
}

// AddOnPermissions returns the sorted permissions that the add-ons of the orgs' templates need on a hub.
func AddOnPermissions(cfg *config.Config, hub string, templates []cluster.Template) (needs []Permission) {
	add := func(kind driver.GroupKind, namespace string, verbs ...string) {
		for _, verb := range verbs {
			needs = append(needs, Permission{driver.RBACRight{Verb: verb, Group: kind.Group, Resource: Resource(kind)}, namespace})
		}
	}
	for _, template := range templates {
		for _, object := range addon.Objects(template) {
			for _, org := range cfg.Orgs {
				reaches, writes := hubAccess(cfg, org, hub)
				if !reaches || !config.MatchesTemplate(org.Templates, template.Name) {
					continue
				}
				kind, namespace := driver.KindOf(object), addon.NamespaceFor(object, org.Namespace)
				add(kind, namespace, "get")
				if writes {
					add(kind, namespace, "create", "patch", "delete")
				}
				if state, exists := addon.PerClusterKinds[kind]; exists {
					add(state, namespace, "get", "list")
				}
			}
		}
	}
	slices.SortFunc(needs, Compare)
	return slices.Compact(needs)
}

// hubAccess says whether one of an org's targets leads to a hub, and whether one writes to it directly rather than through Git.
func hubAccess(cfg *config.Config, org config.Org, hub string) (reaches, writes bool) {
	for _, name := range org.Targets {
		if target, _ := cfg.Target(name); target.Hub == hub {
			reaches = true
			writes = writes || target.Git == nil
		}
	}
	return reaches, writes
}

func reachesThroughGit(cfg *config.Config, org config.Org, hub string) bool {
	return slices.ContainsFunc(org.Targets, func(name string) bool {
		target, _ := cfg.Target(name)
		return target.Hub == hub && target.Git != nil
	})
}

// Resource returns the plural name by which RBAC knows a kind, such as "clusters".
func Resource(kind driver.GroupKind) string {
	if kind.Kind == driver.AnyKind {
		return "*"
	}
	plural, _ := meta.UnsafeGuessKindToResource(kind.WithVersion(""))
	return plural.Resource
}

// Compare orders needs by namespace, resource and verb.
func Compare(a, b Permission) int {
	return cmp.Or(
		strings.Compare(a.Namespace, b.Namespace),
		strings.Compare(a.Group, b.Group),
		strings.Compare(a.Resource, b.Resource),
		strings.Compare(a.Verb, b.Verb),
	)
}
