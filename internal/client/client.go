// Package client calls a portal's JSON API.
package client

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"slipway.dev/slipway/internal/apitypes"
)

// Client calls one portal's API with one user's token, and retries temporary failures.
type Client struct {
	// URL is the portal's address, as ParseURL gives it.
	URL string
	// token returns the bearer token for the next call.
	token func(context.Context) (string, error)
	// pause comes before the first retry, and doubles with each.
	pause time.Duration
}

// New returns a Client. With no token it can only log in.
func New(portalURL, token string) *Client {
	return &Client{URL: portalURL, token: func(context.Context) (string, error) { return token, nil }, pause: 500 * time.Millisecond}
}

// Fingerprint tells apart the users of different portals and tokens, without giving the token away.
func (c *Client) Fingerprint(ctx context.Context) (string, error) {
	token, err := c.token(ctx)
	return fmt.Sprintf("%x", sha256.Sum256([]byte(c.URL+" "+token))), err
}

// ErrUnavailable marks a temporary failure that is worth a retry: a lost connection, a 429 or a 5xx.
var ErrUnavailable = errors.New("the portal did not answer")

const (
	tries    = 5
	maxPause = 30 * time.Second
	// callTime limits one try. It allows for the slowest call, a review, which checks Git and the hub.
	callTime = time.Minute
)

// httpClient follows no redirects, so that the token is sent to no other address.
var httpClient = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// call sends a request until the portal answers. Each try of a POST has the same idempotency key, so it has one effect at most.
func (c *Client) call(ctx context.Context, method, path string, body []byte) ([]byte, error) {
	header := http.Header{}
	if method == http.MethodPost {
		header.Set("Content-Type", "application/json")
		header.Set(apitypes.KeyHeader, rand.Text())
	}
	for try, pause := 1, c.pause; ; try, pause = try+1, pause*2 {
		reply, err := c.try(ctx, method, path, body, header)
		if !errors.Is(err, ErrUnavailable) || try == tries {
			return reply, err
		}
		if err := sleep(ctx, max(pause, retryAfter(err))); err != nil {
			return nil, err
		}
	}
}

func (c *Client) try(ctx context.Context, method, path string, body []byte, header http.Header) ([]byte, error) {
	limited, cancel := context.WithTimeoutCause(ctx, callTime, ErrUnavailable)
	defer cancel()
	response, err := c.open(limited, method, path, body, header)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	return reply, connectionError(limited, err)
}

// open returns a response that reports success, or else an error.
func (c *Client) open(ctx context.Context, method, path string, body []byte, header http.Header) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.URL+apitypes.Prefix+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header = header.Clone()
	token, err := c.token(ctx)
	if err != nil {
		return nil, err
	}
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := httpClient.Do(request)
	if err != nil {
		return nil, connectionError(ctx, err)
	}
	if response.StatusCode < http.StatusMultipleChoices {
		return response, nil
	}
	defer response.Body.Close()
	return nil, c.responseError(response)
}

// connectionError marks a connection's error as ErrUnavailable, unless a retry cannot help.
func connectionError(ctx context.Context, err error) error {
	// A wrong certificate or scheme does not go away with a retry.
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	if err == nil || untrusted || errors.Is(err, http.ErrSchemeMismatch) {
		return err
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err
	}
	return fmt.Errorf("%w: %w", ErrUnavailable, err)
}

// busyError is a 429 or 5xx response, with the pause that its Retry-After header asks for.
type busyError struct {
	cause string
	pause time.Duration
}

func (b busyError) Error() string { return b.cause }
func (busyError) Unwrap() error   { return ErrUnavailable }

func retryAfter(err error) time.Duration {
	reply, _ := errors.AsType[busyError](err)
	return min(reply.pause, maxPause)
}

func (c *Client) responseError(response *http.Response) error {
	problem := &apitypes.Problem{}
	explained := mediaType(response) == problem.ContentType("") && json.NewDecoder(response.Body).Decode(problem) == nil
	if response.StatusCode == http.StatusTooManyRequests || response.StatusCode >= http.StatusInternalServerError {
		seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
		reply := busyError{fmt.Sprintf("%v: %s", ErrUnavailable, response.Status), time.Duration(seconds) * time.Second}
		if explained {
			reply.cause = problem.Detail
		}
		return reply
	}
	if explained {
		return problem
	}
	if elsewhere, err := response.Location(); err == nil {
		return fmt.Errorf("%s redirects to %s://%s: use the portal's own address", c.URL, elsewhere.Scheme, elsewhere.Host)
	}
	return fmt.Errorf("%s answered %s, and not as a Slipway portal does", c.URL, response.Status)
}

func mediaType(response *http.Response) string {
	name, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	return name
}

// Status returns the HTTP status with which the portal refused a call, or 0.
func Status(err error) int {
	if problem, ok := errors.AsType[*apitypes.Problem](err); ok {
		return problem.Status
	}
	return 0
}

// TokenUnknown reports whether a call failed because its token is revoked, expired or wrong.
func TokenUnknown(err error) bool {
	problem, ok := errors.AsType[*apitypes.Problem](err)
	return ok && problem.Status == http.StatusUnauthorized && problem.Type != apitypes.Unconfirmed &&
		problem.Type != apitypes.UntrustedJob
}

func sleep(ctx context.Context, length time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(length):
		return nil
	}
}

func get[T any](ctx context.Context, c *Client, path string) (T, error) {
	return exchange[T](ctx, c, http.MethodGet, path, nil)
}

func post[T, Body any](ctx context.Context, c *Client, path string, body Body) (value T, err error) {
	text, err := json.Marshal(body)
	if err != nil {
		return value, err
	}
	return exchange[T](ctx, c, http.MethodPost, path, text)
}

// send is post for a call that has no reply.
func send[Body any](ctx context.Context, c *Client, path string, body Body) error {
	text, err := json.Marshal(body)
	if err == nil {
		_, err = c.call(ctx, http.MethodPost, path, text)
	}
	return err
}

func exchange[T any](ctx context.Context, c *Client, method, path string, body []byte) (value T, err error) {
	reply, err := c.call(ctx, method, path, body)
	if err == nil && json.Unmarshal(reply, &value) != nil {
		err = fmt.Errorf("%s did not answer as a Slipway portal does", c.URL)
	}
	return value, err
}

const pageSize = 1000

// list reads pages until it has limit items or, with 0, all.
func list[T any](ctx context.Context, c *Client, path string, query url.Values, limit int) (apitypes.List[T], error) {
	all := apitypes.List[T]{Items: []T{}}
	for {
		size := pageSize
		if limit > 0 {
			size = min(size, limit-len(all.Items))
		}
		query.Set("limit", strconv.Itoa(size))
		page, err := get[apitypes.List[T]](ctx, c, path+"?"+query.Encode())
		all.Items = append(all.Items, page.Items...)
		all.Next = page.Next
		if err != nil {
			return all, err
		}
		if page.Next == "" || len(all.Items) == limit {
			return all, nil
		}
		query.Set("after", page.Next)
	}
}

// apiPath joins segments into an API path under /orgs/{org} or, if org is empty, at the top level.
func apiPath(org string, segments ...string) string {
	if org != "" {
		segments = append([]string{"orgs", org}, segments...)
	}
	var path strings.Builder
	for _, segment := range segments {
		path.WriteString("/" + url.PathEscape(segment))
	}
	return path.String()
}
