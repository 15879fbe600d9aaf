package hive

import (
	"slices"
	"strconv"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/demo/sim"
)

const (
	poolFinalizer  = hiveGroup + "/clusters"
	claimFinalizer = hiveGroup + "/claim"
	// poolLabel marks the namespaces of a pool's clusters with its UID.
	poolLabel = "demo/pool"
)

func claimOf(cd *sim.Object) string { return sim.Text(cd, "spec", "clusterPoolRef", "claimName") }

func claimsOn(s *sim.Step, pool *sim.Object) []*sim.Object {
	claims := s.List(claimKind, pool.GetNamespace(), cluster.ClusterLabel, pool.GetLabels()[cluster.ClusterLabel])
	return slices.DeleteFunc(claims, sim.Deleting)
}

func stepPool(s *sim.Step, pool *sim.Object) error {
	if err := s.AddFinalizer(pool, poolFinalizer); err != nil {
		return err
	}
	namespaces := s.List(sim.Namespace, "", poolLabel, string(pool.GetUID()))
	var spares, claimed []*sim.Object
	for _, namespace := range slices.DeleteFunc(slices.Clone(namespaces), sim.Deleting) {
		switch cd := s.Get(deploymentKind, namespace.GetName(), namespace.GetName()); {
		case cd == nil:
			return s.Apply(deploymentFor(pool, namespace.GetName()))
		case claimOf(cd) != "":
			claimed = append(claimed, cd)
		case !sim.Deleting(cd):
			spares = append(spares, cd)
		}
	}
	if sim.Deleting(pool) {
		if len(namespaces) == 0 {
			return s.RemoveFinalizer(pool, poolFinalizer)
		}
		return s.Delete(spares...)
	}

	var pending int64
	for _, claim := range claimsOn(s, pool) {
		at := slices.IndexFunc(claimed, func(cd *sim.Object) bool { return claimOf(cd) == claim.GetName() })
		var err error
		if free := slices.IndexFunc(spares, running); at >= 0 {
			err = s.Patch(claim, sim.Map{"spec": sim.Map{"namespace": claimed[at].GetName()}})
		} else if free >= 0 && !sim.OptedOut(claim) {
			err = s.Patch(spares[free], sim.Map{"spec": sim.Map{"clusterPoolRef": sim.Map{"claimName": claim.GetName()}}})
			spares = slices.Delete(spares, free, free+1)
		} else {
			pending++
		}
		if err != nil {
			return err
		}
	}
	if err := resize(s, pool, namespaces, spares, pending); err != nil {
		return err
	}
	return powerSpares(s, pool, spares, pending)
}

// resize keeps a spare for each waiting claim, on top of the pool's size.
func resize(s *sim.Step, pool *sim.Object, namespaces, spares []*sim.Object, pending int64) error {
	wanted := int(max(sim.Field[int64](pool, "spec", "size"), 0) + pending)
	if len(spares) >= wanted {
		return s.Delete(spares[wanted:]...)
	}
	for slot, have := 0, len(spares); have < wanted; slot++ {
		name := sim.GeneratedName(pool.GetName()+"-", pool, strconv.Itoa(slot))
		if slices.ContainsFunc(namespaces, func(namespace *sim.Object) bool { return namespace.GetName() == name }) {
			continue
		}
		namespace := sim.Namespace.New("", name, nil)
		namespace.SetLabels(map[string]string{poolLabel: string(pool.GetUID())})
		if err := s.Apply(namespace, deploymentFor(pool, name)); err != nil {
			return err
		}
		have++
	}
	return nil
}

// powerSpares hibernates the spare clusters that need not run, and reports the pool's counts in its status.
func powerSpares(s *sim.Step, pool *sim.Object, spares []*sim.Object, pending int64) error {
	var ready, standby int64
	for i, cd := range spares {
		if !installed(cd) {
			continue
		}
		state := "Running"
		if int64(i) >= sim.Field[int64](pool, "spec", "runningCount")+pending {
			state = "Hibernating"
		}
		if err := s.Patch(cd, sim.Map{"spec": sim.Map{"powerState": state}}); err != nil {
			return err
		}
		if running(cd) {
			ready++
		} else {
			standby++
		}
	}
	return report(s, pool, sim.Map{"size": int64(len(spares)), "ready": ready, "standby": standby},
		sim.False("MissingDependencies", "Verified", "Dependencies verified"), sim.True("CapacityAvailable", "Available", "The pool may grow"))
}

func deploymentFor(pool *sim.Object, name string) *sim.Object {
	return deploymentKind.New(name, name, sim.Map{"spec": sim.Map{
		"clusterName":    name,
		"baseDomain":     sim.Text(pool, "spec", "baseDomain"),
		"platform":       sim.Field[sim.Map](pool, "spec", "platform"),
		"provisioning":   sim.Map{"imageSetRef": sim.Field[sim.Map](pool, "spec", "imageSetRef")},
		"clusterPoolRef": sim.Map{"namespace": pool.GetNamespace(), "poolName": pool.GetName()},
	}})
}

// stepClaim also does ACM's part, which gives the claimed cluster a ManagedCluster with the labels that the claim has then.
func stepClaim(s *sim.Step, claim *sim.Object) error {
	if err := s.AddFinalizer(claim, claimFinalizer); err != nil {
		return err
	}
	name := sim.Text(claim, "spec", "namespace")
	cd := s.Get(deploymentKind, name, name)
	switch {
	case sim.Deleting(claim):
		left := slices.DeleteFunc([]*sim.Object{s.Get(managedClusterKind, "", name), cd}, func(object *sim.Object) bool { return object == nil })
		if len(left) > 0 {
			return s.Delete(left...)
		}
		return s.RemoveFinalizer(claim, claimFinalizer)
	case cd == nil:
		return report(s, claim, nil, sim.True("Pending", "NoClusters", "No clusters in the pool are ready to be claimed"))
	}
	if s.Get(managedClusterKind, "", name) == nil {
		managed := managedClusterKind.New("", name, sim.Map{"spec": sim.Map{"hubAcceptsClient": true}})
		managed.SetLabels(claim.GetLabels())
		if err := s.Apply(managed); err != nil {
			return err
		}
	}
	state := sim.False("ClusterRunning", "Resuming", "Waiting for the cluster to run")
	if running(cd) {
		state = sim.True("ClusterRunning", "Running", "Cluster is running")
	}
	return report(s, claim, nil, sim.False("Pending", "ClusterClaimed", "Cluster claimed"), state)
}
