package notify

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
)

type webhookBody struct {
	// ID is the same on every try, so that a receiver can drop repeats.
	ID       string        `json:"id"`
	Time     time.Time     `json:"time"`
	Event    cluster.Event `json:"event"`
	Org      string        `json:"org"`
	Cluster  string        `json:"cluster"`
	Request  string        `json:"request,omitempty"`
	Headline string        `json:"headline"`
	Detail   string        `json:"detail,omitempty"`
	URL      string        `json:"url"`
}

// webhookRequest signs the time with the body, so that a receiver can refuse a replay.
func webhookRequest(ctx context.Context, receiver config.Receiver, news cluster.Notification, link string) (*http.Request, error) {
	secret, err := receiver.Webhook.Secret.Read()
	if err != nil {
		return nil, err
	}
	body, err := json.Marshal(webhookBody{
		ID: fmt.Sprintf("%s-%d", news.Org, news.Number), Time: news.Time, Event: news.Event, Org: news.Org, Cluster: news.Cluster,
		Request: news.RequestID, Headline: news.Headline, Detail: news.Detail, URL: link,
	})
	if err != nil {
		return nil, err
	}
	request, err := post(ctx, receiver.Webhook.URL, body)
	if err != nil {
		return nil, err
	}
	now, signature := time.Now().Unix(), hmac.New(sha256.New, []byte(secret))
	fmt.Fprintf(signature, "%d.%s", now, body)
	request.Header.Set("Slipway-Signature", fmt.Sprintf("t=%d,v1=%x", now, signature.Sum(nil)))
	return request, nil
}
