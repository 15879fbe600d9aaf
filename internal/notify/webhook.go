package notify

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
)

type webhookBody struct {
	// ID is the same on every try, so that a receiver can drop repeats.
	ID       string                   `json:"id"`
	Time     time.Time                `json:"time"`
	Event    cluster.NotificationKind `json:"event"`
	Org      string                   `json:"org"`
	Cluster  string                   `json:"cluster"`
	Request  string                   `json:"request,omitempty"`
	Headline string                   `json:"headline"`
	Detail   string                   `json:"detail,omitempty"`
	URL      string                   `json:"url"`
}

func postToWebhook(ctx context.Context, webhook config.Webhook, n cluster.Notification, link string) (*http.Response, error) {
	secret, err := webhook.Secret.Read()
	if err != nil {
		return nil, err
	}
	body := webhookBody{
		ID: fmt.Sprintf("%s-%d", n.Org, n.Number), Time: n.Time, Event: n.Event, Org: n.Org, Cluster: n.Cluster,
		Request: n.RequestID, Headline: n.Headline, Detail: n.Detail, URL: link,
	}
	return post(ctx, webhook.URL, body, secret)
}
