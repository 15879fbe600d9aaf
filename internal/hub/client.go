// Package hub is the connection to one management cluster.
package hub

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	authorization "k8s.io/client-go/kubernetes/typed/authorization/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

// ErrNotServed means that the hub answered, and has no such kind or version.
var ErrNotServed = errors.New("the hub does not serve this kind")

// Client talks to one hub.
type Client struct {
	Name      string
	Dynamic   dynamic.Interface
	discovery discovery.DiscoveryInterface
	access    authorization.SelfSubjectAccessReviewInterface
	api       atomic.Pointer[API]
	// stalled is set while discovery times out.
	stalled atomic.Bool
}

// API is the kinds that a hub serves.
type API map[schema.GroupKind]Kind

// Kind holds the resource name and API versions under which a hub serves one kind.
type Kind struct {
	Resource string
	// Versions has the hub's preferred version first.
	Versions  []string
	HasStatus bool
}

// Connect prepares a client without calling the hub. With no kubeconfig it uses the pod's service account.
func Connect(name, kubeconfig, kubeContext string) (*Client, error) {
	config, err := rest.InClusterConfig()
	if kubeconfig != "" {
		config, err = clientcmd.NewNonInteractiveDeferredLoadingClientConfig(
			&clientcmd.ClientConfigLoadingRules{ExplicitPath: kubeconfig},
			&clientcmd.ConfigOverrides{CurrentContext: kubeContext}).ClientConfig()
	}
	if err != nil {
		return nil, err
	}
	return NewClient(name, config)
}

// NewClient prepares a client for the hub that a config describes, without calling it.
func NewClient(name string, config *rest.Config) (*Client, error) {
	config = rest.CopyConfig(config)
	config.UserAgent = "slipway"
	config.QPS = -1 // The API server's own priority and fairness is the better limit.
	config.WarningHandlerWithContext = warningHandler{}
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return redactor{next} })
	client := &Client{Name: name}
	guarded := rest.CopyConfig(config)
	guarded.Wrap(func(next http.RoundTripper) http.RoundTripper { return breaker{next, &client.stalled} })
	var err error
	client.Dynamic, err = dynamic.NewForConfig(guarded)
	if err != nil {
		return nil, err
	}
	// The timeout is set only now, so that it covers discovery and access checks but not the dynamic client's watches.
	config.Timeout = 5 * time.Second
	client.discovery, err = discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return nil, err
	}
	reviews, err := authorization.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	client.access = reviews.SelfSubjectAccessReviews()
	return client, nil
}

// Discover asks the hub which kinds it serves. For an API group that fails to answer, it keeps the kinds from the last call.
func (c *Client) Discover() (API, error) {
	api, _, err := c.discover()
	c.stalled.Store(utilnet.IsTimeout(err))
	return api, err
}

// KnownAPI returns the kinds that the hub served when it was last asked. It calls the hub only if it has never been asked.
func (c *Client) KnownAPI() (API, error) {
	if api := c.api.Load(); api != nil {
		return *api, nil
	}
	return c.Discover()
}

// discover also returns the fault of each group that did not answer.
func (c *Client) discover() (API, map[string]error, error) {
	groups, lists, err := c.discovery.ServerGroupsAndResources()
	// A broken extension server, such as metrics, must not hide the rest.
	failed, partial := discovery.GroupDiscoveryFailedErrorGroups(err)
	if err != nil && !partial {
		return nil, nil, err
	}
	silent := map[string]error{}
	for version, fault := range failed {
		silent[version.Group] = fault
	}
	api := apiOf(groups, lists)
	if before := c.api.Load(); before != nil {
		for kind, served := range *before {
			if silent[kind.Group] != nil {
				api[kind] = served
			}
		}
	}
	c.api.Store(&api)
	return api, silent, nil
}

func apiOf(groups []*metav1.APIGroup, lists []*metav1.APIResourceList) API {
	resources := map[string][]metav1.APIResource{}
	for _, list := range lists {
		resources[list.GroupVersion] = list.APIResources
	}
	api := API{}
	for _, group := range groups {
		for _, version := range group.Versions {
			served := resources[version.GroupVersion]
			for _, resource := range served {
				if strings.Contains(resource.Name, "/") {
					continue
				}
				groupKind := schema.GroupKind{Group: group.Name, Kind: resource.Kind}
				api[groupKind] = Kind{
					Resource:  resource.Name,
					Versions:  append(api[groupKind].Versions, version.Version),
					HasStatus: slices.ContainsFunc(served, func(r metav1.APIResource) bool { return r.Name == resource.Name+"/status" }),
				}
			}
		}
	}
	return api
}

// Resource finds where a kind is served, asking the hub again before it says ErrNotServed.
// With no version it takes the hub's preferred one.
func (c *Client) Resource(kind schema.GroupVersionKind) (schema.GroupVersionResource, error) {
	if api := c.api.Load(); api != nil {
		if resource, ok := api.Resource(kind); ok {
			return resource, nil
		}
	}
	if c.stalled.Load() {
		return schema.GroupVersionResource{}, errStalled
	}
	api, silent, err := c.discover()
	if err != nil {
		return schema.GroupVersionResource{}, err
	}
	resource, ok := api.Resource(kind)
	switch {
	case ok:
		return resource, nil
	case silent[kind.Group] != nil:
		return resource, fmt.Errorf("asking hub %s what it serves in %s: %w", c.Name, kind.Group, silent[kind.Group])
	default:
		return resource, fmt.Errorf("%w: %s %s", ErrNotServed, kind.GroupVersion(), kind.Kind)
	}
}

// Resource finds where a kind is served. With no version it takes the hub's preferred one.
func (api API) Resource(kind schema.GroupVersionKind) (schema.GroupVersionResource, bool) {
	served, ok := api[kind.GroupKind()]
	if ok && kind.Version == "" {
		kind.Version = served.Versions[0]
	}
	return kind.GroupVersion().WithResource(served.Resource), slices.Contains(served.Versions, kind.Version)
}

// AllowsAll reports whether RBAC lets Slipway use all of the verbs on a resource. Callers use it to tell a missing role from an
// admission policy's refusal, since the API server answers Forbidden to both.
func (c *Client) AllowsAll(ctx context.Context, resource schema.GroupVersionResource, namespace string, verbs ...string) bool {
	for _, verb := range verbs {
		if allowed, _ := c.Allows(ctx, verb, resource.GroupResource(), namespace); !allowed {
			return false
		}
	}
	return true
}

// Allows asks the hub whether Slipway may use one verb on a resource. The resource may end in a subresource, as in "clusters/status".
func (c *Client) Allows(ctx context.Context, verb string, resource schema.GroupResource, namespace string) (bool, error) {
	attributes := &authorizationv1.ResourceAttributes{Verb: verb, Group: resource.Group, Namespace: namespace}
	attributes.Resource, attributes.Subresource, _ = strings.Cut(resource.Resource, "/")
	review, err := c.access.Create(ctx, &authorizationv1.SelfSubjectAccessReview{
		Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: attributes},
	}, metav1.CreateOptions{})
	if err != nil {
		return false, err
	}
	return review.Status.Allowed, nil
}
