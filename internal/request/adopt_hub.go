package request

import (
	"cmp"
	"context"
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
	hubtarget "slipway.dev/slipway/internal/delivery/hub"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/plan"
	"slipway.dev/slipway/internal/platform"
	"slipway.dev/slipway/internal/values"
)

// hubAdoption is the adoptionSource for a discovered cluster that is to be written to its hub directly.
type hubAdoption struct {
	*Service
	caller identity.Caller
	org    config.Org
	// main is the cluster's main object, once it has been read.
	main cluster.Ref
}

func (a *hubAdoption) read(ctx context.Context, preview *Preview) ([]values.Source, error) {
	preview.Draft.discoveredName = preview.Spec.Name
	subject, err := clearSubjectOf(ctx, a.Store.Queries, a.caller, preview.Draft)
	if err != nil {
		return nil, err
	}
	c := subject.cluster
	preview.cluster = c
	targets := a.TargetsOf(a.org)
	at := slices.IndexFunc(targets, func(target config.Target) bool { return target.Hub == c.Hub && target.Git == nil })
	if at < 0 {
		preview.Problems.AddIn(cluster.InTarget, "adoption writes straight to hub %s, and %s has no target that does", c.Hub, a.org.Title)
		return nil, nil
	}
	preview.cluster.Target = targets[at].Name

	live, err := a.readObjects(ctx, c)
	if err != nil {
		return nil, err
	}
	for _, object := range live {
		// What the org's clusters share may have come through Git with another of them.
		isShared := object.GetLabels()[cluster.OrgLabel] == c.Org && object.GetLabels()[cluster.ClusterLabel] == ""
		if managed := hubtarget.ManagedElsewhere(object); managed != "" && !isShared {
			preview.Problems.Add("", "%s", managed)
		}
	}
	if preview.Problems.HasBlocker() {
		preview.Problems.Note("", "If the cluster's files are in one of the org's Git targets, choose Adopt from Git on the list of clusters.")
		return nil, nil
	}
	a.main = driver.RefOf(live[0])
	manifests := []values.Source{plan.ObjectsAsInput(live)}
	preview.Candidates = a.templatesByFit(a.org, c, manifests)
	return manifests, nil
}

// fits keeps any template that the hub can use, since another one would only change the cluster's class or chart.
func (a *hubAdoption) fits(preview *Preview) bool {
	preview.Spec.Name = cmp.Or(preview.Spec.Name, preview.Draft.discoveredName)
	return !slices.ContainsFunc(preview.Problems, func(p cluster.Problem) bool { return p.Blocks() && p.In == cluster.InTemplate })
}

func (a *hubAdoption) verify(ctx context.Context, preview *Preview) error {
	planned := preview.Plan.MainObject().Ref
	if planned.Namespace != a.main.Namespace {
		preview.Problems.Add("", "%s would change at metadata.namespace: it is in %s, and Slipway keeps this cluster in %s",
			a.main, a.main.Namespace, planned.Namespace)
	}
	if planned.Name != a.main.Name {
		preview.Problems.Add("", "%s would change at metadata.name: Slipway would call it %s", a.main, planned.Name)
	}
	if preview.Problems.HasBlocker() {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, platform.ReadTimeout)
	defer cancel()
	objects, obstacles, err := a.Hubs[preview.cluster.Hub].Target.PrepareAdoption(ctx, preview.Plan)
	if err != nil {
		return platform.HubReadMessage(preview.cluster.Hub, err)
	}
	for _, obstacle := range obstacles {
		preview.Problems.Add("", "%s", obstacle)
	}
	preview.Plan.Objects = objects
	return nil
}

// readObjects fetches all of a cluster's objects from its hub, the main one first.
func (s *Service) readObjects(ctx context.Context, c cluster.Cluster) ([]*driver.Object, error) {
	ctx, cancel := context.WithTimeout(ctx, platform.ReadTimeout)
	defer cancel()
	reserved, err := s.Store.ReservedObjects(ctx, c.ID)
	if err != nil {
		return nil, err
	}
	statuses, err := s.Store.ObjectStatuses(ctx, c.ID)
	if err != nil {
		return nil, err
	}
	var observed []cluster.Ref
	for _, status := range statuses {
		observed = append(observed, status.Ref)
	}
	var live []*driver.Object
	if len(reserved) > 0 {
		live, err = s.Hubs[c.Hub].Target.ReadCluster(ctx, s.Drivers[c.Driver], reserved[0], observed)
		if err != nil {
			return nil, platform.HubReadMessage(c.Hub, err)
		}
	}
	if len(live) == 0 {
		return nil, cluster.Refuse(cluster.Conflict, "%s is no longer on hub %s.", c.Name, c.Hub)
	}
	return live, nil
}

// templatesByFit returns the org's templates for a cluster's back end, those that fit its manifests best first.
func (s *Service) templatesByFit(org config.Org, c cluster.Cluster, manifests []values.Source) []cluster.Template {
	templates := slices.DeleteFunc(s.orderableTemplates(org, c.Hub), func(t cluster.Template) bool { return t.Driver != c.Driver })
	suggestions, _ := plan.SuggestTemplates(templates, s.Drivers, manifests) // Rendering reports the same problems.
	rank := map[string]int{}
	for i, suggestion := range suggestions {
		rank[suggestion.Template.Name] = len(suggestions) - i
	}
	slices.SortStableFunc(templates, func(a, b cluster.Template) int { return rank[b.Name] - rank[a.Name] })
	return templates
}
