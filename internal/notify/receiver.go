// Package notify sends news to Slack and to webhooks.
package notify

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
)

const sendTime = 10 * time.Second

// A redirect would carry the news, or the signature, to a host that the operator did not name.
var client = &http.Client{Timeout: sendTime, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// outcome is how one try ended.
type outcome struct {
	// fault is empty if the news arrived. It never holds the receiver's URL or its reply.
	fault string
	// final faults are the receiver's verdict on the news, and are not retried.
	final bool
	// wait is the receiver's Retry-After.
	wait time.Duration
}

func send(ctx context.Context, receiver config.Receiver, news cluster.Notification, link string) outcome {
	build := webhookRequest
	if receiver.Slack != nil {
		build = slackRequest
	}
	request, err := build(ctx, receiver, news, link)
	var reply *http.Response
	if err == nil {
		reply, err = client.Do(request)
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

func post(ctx context.Context, address string, body []byte) (*http.Request, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err == nil {
		request.Header = http.Header{"Content-Type": {"application/json"}, "User-Agent": {"slipway"}}
	}
	return request, err
}
