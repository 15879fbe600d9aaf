package auth

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/coreos/go-oidc/v3/oidc"

	"slipway.dev/slipway/internal/cluster"
)

// JobVerifier checks the tokens that one issuer gives CI jobs or pods, for one audience.
type JobVerifier struct {
	issuer, audience string
	client           *http.Client
	verifier         atomic.Pointer[oidc.IDTokenVerifier]
}

// NewJobVerifier does no I/O.
func NewJobVerifier(issuer, audience string, transport http.RoundTripper) *JobVerifier {
	return &JobVerifier{issuer: issuer, audience: audience, client: &http.Client{Timeout: providerTimeout, Transport: transport}}
}

// StatedIssuer returns the issuer that a JWT names, unverified, or "" for any other token.
func StatedIssuer(token string) string {
	parts := strings.Split(token, ".")
	if len(parts) != 3 {
		return ""
	}
	payload, _ := base64.RawURLEncoding.DecodeString(parts[1])
	var stated claims
	_ = json.Unmarshal(payload, &stated) // What cannot be read names no issuer.
	return stated.text("iss")
}

// Verify returns a function that gives a token's claims as text. Its error is a refusal if the token is at fault.
func (v *JobVerifier) Verify(ctx context.Context, token string) (claim func(name string) string, err error) {
	if v.verifier.Load() == nil {
		provider, err := oidc.NewProvider(oidc.ClientContext(ctx, v.client), v.issuer)
		if err != nil {
			return nil, fmt.Errorf("discovering the issuer %s: %w", v.issuer, err)
		}
		v.verifier.Store(provider.Verifier(&oidc.Config{ClientID: v.audience}))
	}
	verified, err := v.verifier.Load().Verify(ctx, token)
	var signed claims
	if err == nil {
		err = verified.Claims(&signed)
	}
	if err == nil {
		return signed.scalar, nil
	}
	// go-oidc has no type for this error.
	if strings.Contains(err.Error(), "fetching keys") {
		return nil, fmt.Errorf("reading the keys of %s: %w", v.issuer, err)
	}
	return nil, cluster.Refuse(cluster.Unauthenticated, "it has expired, is for another audience or is not the issuer's")
}

func (c claims) scalar(name string) string {
	switch value := c.find(name).(type) {
	case string:
		return value
	case bool:
		return strconv.FormatBool(value)
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	}
	return ""
}

// IssuerTransport reads the keys of a Kubernetes API server with a token, which it sends to the issuer's address alone.
type IssuerTransport struct {
	Issuer string
	Token  func() (string, error)
	Next   http.RoundTripper
}

// RoundTrip implements http.RoundTripper.
func (t IssuerTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	issuer, err := url.Parse(t.Issuer)
	if err != nil {
		return nil, err
	}
	request = request.Clone(request.Context())
	// An API server names its keys under the address of its node, and serves them under the issuer's too.
	if request.URL.Path == "/openid/v1/jwks" {
		request.URL.Scheme, request.URL.Host, request.Host = issuer.Scheme, issuer.Host, ""
	}
	if request.URL.Scheme == issuer.Scheme && request.URL.Host == issuer.Host {
		token, err := t.Token()
		if err != nil {
			return nil, err
		}
		request.Header.Set("Authorization", "Bearer "+token)
	}
	return t.Next.RoundTrip(request)
}
