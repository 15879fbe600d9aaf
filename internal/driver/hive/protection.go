package hive

import (
	"fmt"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

const (
	protectedAnnotation = hiveGroup + "/protected-delete"
	// releaseSecretsAnnotation on a ClusterPool is an operator's consent that its shared Secrets go with it.
	releaseSecretsAnnotation = cluster.MarkPrefix + "delete-shared-secrets"
)

// Protection finds the annotation with which Hive refuses a deletion, and a pool whose deletion would take shared Secrets along.
func (Driver) Protection(c driver.RunningCluster) string {
	for _, object := range c.Live {
		annotations := object.GetAnnotations()
		switch kind := driver.KindOf(object); {
		case kind == deploymentKind && annotations[protectedAnnotation] == "true":
			return driver.RefOf(object).String() + " on the hub has the annotation " + protectedAnnotation + ". That has to go first."
		case kind != poolKind, object.GetDeletionTimestamp() != nil, annotations[releaseSecretsAnnotation] == "true":
		case len(sharedSecretsOf(object)) > 0:
			return fmt.Sprintf("ACM deletes a pool's Secrets with it, and others may need %s. "+
				"Give the pool a credential with a secret store, or have an operator annotate %s with %s=true.",
				strings.Join(sharedSecretsOf(object), " and "), driver.RefOf(object), releaseSecretsAnnotation)
		}
	}
	return ""
}

// sharedSecretsOf names the Secrets that a ClusterPool uses and that were not made for it alone.
func sharedSecretsOf(object *driver.Object) (names []string) {
	add := func(s secret, keys ...string) {
		if name := driver.Field[string](object.Object, keys...); name != "" && name != object.GetName()+s.suffix {
			names = append(names, name)
		}
	}
	if c := cloudIn(object); c != nil {
		add(c.account, "spec", "platform", c.key, "credentialsSecretRef", "name")
	}
	add(pullSecret, "spec", "pullSecretRef", "name")
	return names
}
