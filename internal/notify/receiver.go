// Package notify sends notifications to Slack, Teams and webhooks, and by email.
package notify

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
)

const sendTimeout = 10 * time.Second

// client follows no redirects, which would send a notification or its signature to a host that the operator did not name.
var client = &http.Client{
	Timeout:       sendTimeout,
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// outcome is the result of one attempt to send a notification.
type outcome struct {
	// fault is empty if the notification arrived. It never holds the receiver's URL or its reply.
	fault string
	// final is true if the receiver rejected the notification itself, so that a retry would not help.
	final bool
	// wait is the receiver's Retry-After.
	wait time.Duration
}

func (w *Worker) send(ctx context.Context, receiver config.NotificationReceiver, n cluster.Notification, attempts int) outcome {
	if receiver.Email != nil {
		return w.sendEmail(ctx, *receiver.Email, n, attempts)
	}
	link := w.link(n)
	var reply *http.Response
	var err error
	switch {
	case receiver.Slack != nil:
		reply, err = postToSlack(ctx, *receiver.Slack, n, link)
	case receiver.Teams != nil:
		reply, err = postToTeams(ctx, *receiver.Teams, n, link)
	default:
		reply, err = postToWebhook(ctx, *receiver.Webhook, n, link)
	}
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	if err != nil {
		return outcome{fault: err.Error()}
	}
	reply.Body.Close()
	status := reply.StatusCode
	if status < http.StatusMultipleChoices {
		return outcome{}
	}
	seconds, _ := strconv.ParseUint(reply.Header.Get("Retry-After"), 10, 16)
	return outcome{
		fault: fmt.Sprintf("it answered %d %s", status, http.StatusText(status)),
		final: status < http.StatusInternalServerError && status != http.StatusTooManyRequests && status != http.StatusRequestTimeout,
		wait:  time.Duration(seconds) * time.Second,
	}
}

// post sends a message as JSON. With a secret it signs the time and the body, so that the receiver can refuse a replay.
func post(ctx context.Context, address string, message any, secret string) (*http.Response, error) {
	body, err := json.Marshal(message)
	if err != nil {
		return nil, fmt.Errorf("encoding the message: %w", err)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header = http.Header{"Content-Type": {"application/json"}, "User-Agent": {"slipway"}}
	if secret != "" {
		now := time.Now().Unix()
		signature := hmac.New(sha256.New, []byte(secret))
		fmt.Fprintf(signature, "%d.%s", now, body)
		request.Header.Set("Slipway-Signature", fmt.Sprintf("t=%d,v1=%x", now, signature.Sum(nil)))
	}
	return client.Do(request)
}
