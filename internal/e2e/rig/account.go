package rig

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/dynamic"
	authorization "k8s.io/client-go/kubernetes/typed/authorization/v1"
	core "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientapi "k8s.io/client-go/tools/clientcmd/api"
)

// Account is a service account on a hub. It has no rights until Grant.
type Account struct {
	Name   string
	Config *rest.Config
	// Kubeconfig is the path of a file with its token.
	Kubeconfig string

	hub *RealHub
}

var accountCount atomic.Int32

// Account returns the test's own service account.
func (h *RealHub) Account(t testing.TB) *Account {
	t.Helper()
	if known, ok := h.accounts.Load(t); ok {
		return known.(*Account)
	}
	a := &Account{
		Name: fmt.Sprintf("slipway-%d", accountCount.Add(1)), Config: rest.AnonymousClientConfig(h.Config),
		Kubeconfig: filepath.Join(t.TempDir(), "kubeconfig"), hub: h,
	}
	h.Apply(t, fmt.Sprintf("{apiVersion: v1, kind: ServiceAccount, metadata: {name: %s, namespace: %s}}", a.Name, ChartNamespace))
	accounts := core.NewForConfigOrDie(h.Config).ServiceAccounts(ChartNamespace)
	token, err := accounts.CreateToken(t.Context(), a.Name, &authenticationv1.TokenRequest{}, metav1.CreateOptions{})
	if err != nil {
		t.Fatalf("getting a token: %v", err)
	}
	a.Config.BearerToken = token.Status.Token
	if err := clientcmd.WriteToFile(clientapi.Config{
		CurrentContext: "hub", Contexts: map[string]*clientapi.Context{"hub": {Cluster: "hub", AuthInfo: "slipway"}},
		Clusters:  map[string]*clientapi.Cluster{"hub": {Server: a.Config.Host, CertificateAuthorityData: a.Config.CAData}},
		AuthInfos: map[string]*clientapi.AuthInfo{"slipway": {Token: a.Config.BearerToken}},
	}, a.Kubeconfig); err != nil {
		t.Fatal(err)
	}
	h.accounts.Store(t, a)
	return a
}

// Grant installs the RBAC that the Helm chart renders for one hub of a Slipway config, and waits until it is in force.
func (a *Account) Grant(t testing.TB, release, hubName string, config []byte, addOnKinds ...string) {
	t.Helper()
	manifests := chartRBAC(t, release, a.Name, hubName, config, addOnKinds)
	a.hub.Apply(t, manifests)
	for _, role := range Roles(t, Objects(t, manifests)) {
		for _, rule := range role.Rules {
			// Every rule is awaited, because an earlier Grant may already allow some of them.
			a.Await(t, true, rule.Verbs[0], rule.APIGroups[0], rule.Resources[0], role.Namespace)
		}
	}
}

// Roles picks out the Roles and ClusterRoles.
func Roles(t testing.TB, objects []*unstructured.Unstructured) (roles []rbacv1.Role) {
	t.Helper()
	for _, object := range objects {
		if strings.HasSuffix(object.GetKind(), "Role") {
			var role rbacv1.Role
			if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &role); err != nil {
				t.Fatal(err)
			}
			roles = append(roles, role)
		}
	}
	return roles
}

// Await waits until the hub allows or denies the account a verb on a resource. New RBAC takes a moment to apply.
func (a *Account) Await(t testing.TB, allowed bool, verb, group, resource, namespace string) {
	t.Helper()
	attributes := &authorizationv1.ResourceAttributes{Verb: verb, Group: group, Namespace: namespace}
	attributes.Resource, attributes.Subresource, _ = strings.Cut(resource, "/")
	reviews := authorization.NewForConfigOrDie(a.Config).SelfSubjectAccessReviews()
	if err := poll(t, func(ctx context.Context) (bool, error) {
		review, err := reviews.Create(ctx, &authorizationv1.SelfSubjectAccessReview{
			Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: attributes},
		}, metav1.CreateOptions{})
		return err == nil && review.Status.Allowed == allowed, err
	}); err != nil {
		t.Fatalf("waiting for the right to %s %s to be %t: %v", verb, resource, allowed, err)
	}
}

// DryRun applies an object as the account without storing it, and returns the hub's error. It creates the namespace first.
func (a *Account) DryRun(t testing.TB, object *unstructured.Unstructured) error {
	t.Helper()
	a.hub.makeNamespace(t, object.GetNamespace())
	asAccount := &RealHub{Config: a.Config, Client: dynamic.NewForConfigOrDie(a.Config)}
	_, err := asAccount.apply(t, object, []string{metav1.DryRunAll})
	return err
}
