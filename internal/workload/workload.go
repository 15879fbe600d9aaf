// Package workload manages users' service accounts on the clusters that Slipway has made, and writes kubeconfigs for them.
package workload

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"slipway.dev/slipway/internal/cluster"
)

// Namespace holds the users' service accounts.
const Namespace = "slipway-users"

const rbacGroup = "rbac.authorization.k8s.io"

var (
	namespaces      = schema.GroupVersionResource{Version: "v1", Resource: "namespaces"}
	serviceAccounts = schema.GroupVersionResource{Version: "v1", Resource: "serviceaccounts"}
	bindings        = schema.GroupVersionResource{Group: rbacGroup, Version: "v1", Resource: "clusterrolebindings"}
)

type fields = map[string]any

// Client acts on one cluster as its administrator.
type Client struct {
	server  cluster.ServerAddress
	http    *http.Client
	dynamic dynamic.Interface
}

// Open makes a Client from an admin kubeconfig. It does no I/O.
func Open(kubeconfig []byte) (*Client, error) {
	config, err := readAdminConfig(kubeconfig)
	if err != nil {
		return nil, err
	}
	// Naming the proxy function keeps the transport, and so the admin's key, out of client-go's cache.
	config.Proxy, config.QPS, config.WarningHandler = http.ProxyFromEnvironment, -1, rest.NoWarnings{}
	transport, err := rest.TransportFor(config)
	if err != nil {
		return nil, unusable("has a certificate or key that cannot be read")
	}
	c := &Client{server: cluster.ServerAddress{URL: config.Host, CA: config.CAData, TLSServerName: config.ServerName}}
	c.http = &http.Client{Transport: transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	c.dynamic, err = dynamic.NewForConfigAndClient(config, c.http)
	return c, err
}

// Close ends the client's connections.
func (c *Client) Close() { utilnet.CloseIdleConnectionsFor(c.http.Transport) }

// Server returns the address of the API server.
func (c *Client) Server() cluster.ServerAddress { return c.server }

func object(apiVersion, kind, name string, content fields) *unstructured.Unstructured {
	o := &unstructured.Unstructured{Object: content}
	o.SetAPIVersion(apiVersion)
	o.SetKind(kind)
	o.SetName(name)
	o.SetLabels(map[string]string{"app.kubernetes.io/managed-by": "slipway"})
	return o
}

func apply(ctx context.Context, resource dynamic.ResourceInterface, o *unstructured.Unstructured) error {
	_, err := resource.Apply(ctx, o.GetName(), o, metav1.ApplyOptions{FieldManager: "slipway", Force: true})
	return explain("write a "+o.GetKind(), err)
}

func remove(ctx context.Context, resource dynamic.ResourceInterface, name string) error {
	err := resource.Delete(ctx, name, metav1.DeleteOptions{})
	if apierrors.IsNotFound(err) {
		return nil
	}
	return explain("delete "+name, err)
}

func (c *Client) accounts() dynamic.ResourceInterface {
	return c.dynamic.Resource(serviceAccounts).Namespace(Namespace)
}

func bindingName(account, clusterRole string) string { return "slipway:" + account + ":" + clusterRole }

// Bind makes sure that a service account exists, and has some ClusterRoles.
func (c *Client) Bind(ctx context.Context, account string, clusterRoles []string) error {
	if err := apply(ctx, c.dynamic.Resource(namespaces), object("v1", "Namespace", Namespace, fields{})); err != nil {
		return err
	}
	if err := apply(ctx, c.accounts(), object("v1", "ServiceAccount", account, fields{})); err != nil {
		return err
	}
	for _, role := range clusterRoles {
		binding := object(rbacGroup+"/v1", "ClusterRoleBinding", bindingName(account, role), fields{
			"roleRef":  fields{"apiGroup": rbacGroup, "kind": "ClusterRole", "name": role},
			"subjects": []any{fields{"kind": "ServiceAccount", "namespace": Namespace, "name": account}},
		})
		if err := apply(ctx, c.dynamic.Resource(bindings), binding); err != nil {
			return err
		}
	}
	return nil
}

// Unbind takes some ClusterRoles from a service account.
func (c *Client) Unbind(ctx context.Context, account string, clusterRoles []string) error {
	for _, role := range clusterRoles {
		if err := remove(ctx, c.dynamic.Resource(bindings), bindingName(account, role)); err != nil {
			return err
		}
	}
	return nil
}

// Delete removes a service account, which ends all of its tokens.
func (c *Client) Delete(ctx context.Context, account string) error {
	return remove(ctx, c.accounts(), account)
}

// Token asks for a token of a service account. The cluster may shorten its lifetime.
func (c *Client) Token(ctx context.Context, account string, lifetime time.Duration) (credential cluster.Credential, err error) {
	spec := fields{"expirationSeconds": int64(lifetime.Seconds())}
	request := object("authentication.k8s.io/v1", "TokenRequest", account, fields{"spec": spec})
	reply, err := c.accounts().Create(ctx, request, metav1.CreateOptions{}, "token")
	if err != nil {
		return credential, explain("issue a token", err)
	}
	credential.Server = c.server
	credential.Token, _, _ = unstructured.NestedString(reply.Object, "status", "token")
	expiry, _, _ := unstructured.NestedString(reply.Object, "status", "expirationTimestamp")
	credential.ExpiresAt, err = time.Parse(time.RFC3339, expiry)
	return credential, explain("issue a token", err)
}

// explain never quotes the cluster, whose answer could hold a credential.
func explain(action string, err error) error {
	if err == nil {
		return nil
	}
	cause := "could not be reached"
	if refusal, answered := errors.AsType[*apierrors.StatusError](err); answered {
		cause = fmt.Sprintf("answered %d %s", refusal.Status().Code, http.StatusText(int(refusal.Status().Code)))
	}
	return cluster.Refuse(cluster.Conflict, "The cluster's API server %s when Slipway tried to %s.", cause, action)
}
