package client

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"
	"time"
)

// defaultTokenFile is where a pod's projected service account token is looked for.
const defaultTokenFile = "/var/run/secrets/slipway/token"

// jobToken returns the source of the token that a CI system or Kubernetes gives this job, or nil outside of one.
func jobToken(portal string) func(context.Context) (string, error) {
	if token := strings.TrimSpace(os.Getenv("SLIPWAY_ID_TOKEN")); token != "" {
		return func(context.Context) (string, error) { return token, nil }
	}
	named := os.Getenv("SLIPWAY_ID_TOKEN_FILE")
	if _, err := os.Stat(defaultTokenFile); err == nil || named != "" {
		// It is read for each call, since the kubelet replaces it.
		return func(context.Context) (string, error) {
			token, err := os.ReadFile(cmp.Or(named, defaultTokenFile))
			return strings.TrimSpace(string(token)), err
		}
	}
	if address := os.Getenv("ACTIONS_ID_TOKEN_REQUEST_URL"); address != "" {
		return (&actionsToken{address: address, audience: cmp.Or(os.Getenv("SLIPWAY_AUDIENCE"), portal)}).get
	}
	return nil
}

// actionsToken is renewed every minute, since a wait for a cluster outlasts one of GitHub's tokens.
type actionsToken struct {
	address, audience string

	mu        sync.Mutex
	value     string
	fetchedAt time.Time
}

func (t *actionsToken) get(ctx context.Context) (string, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if time.Since(t.fetchedAt) < time.Minute {
		return t.value, nil
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, t.address, nil)
	if err != nil {
		return "", err
	}
	request.URL.RawQuery += "&audience=" + url.QueryEscape(t.audience)
	request.Header.Set("Authorization", "Bearer "+os.Getenv("ACTIONS_ID_TOKEN_REQUEST_TOKEN"))
	response, err := httpClient.Do(request)
	if err != nil {
		return "", fmt.Errorf("asking GitHub for the job's token: %w", connectionError(ctx, err))
	}
	defer response.Body.Close()
	var reply struct{ Value string }
	if json.NewDecoder(response.Body).Decode(&reply) == nil && reply.Value != "" {
		t.value, t.fetchedAt = reply.Value, time.Now()
		return t.value, nil
	}
	cause := ErrSignedOut
	if response.StatusCode >= http.StatusInternalServerError {
		cause = ErrUnavailable
	}
	return "", fmt.Errorf("%w: GitHub answered %s, and gave the job no token", cause, response.Status)
}
