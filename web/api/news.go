package api

import (
	"context"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/identity"
)

// Notification is news that concerns the caller.
type Notification struct {
	Time     time.Time     `json:"time"`
	Event    cluster.Event `json:"event"`
	Org      string        `json:"org"`
	Cluster  string        `json:"cluster"`
	Request  string        `json:"request,omitempty"`
	Headline string        `json:"headline"`
	Detail   string        `json:"detail,omitempty"`
}

// Notifications is the caller's latest news, newest first.
type Notifications struct {
	Items  []Notification `json:"items" nullable:"false"`
	Unread int            `json:"unread" doc:"How many, from the newest on, have not been marked as read."`
}

type newsInput struct {
	Limit int `query:"limit" default:"100" minimum:"1" doc:"At most 1000."`
}

func (h *handlers) listNews(ctx context.Context, caller identity.Caller, in *newsInput) (*reply[Notifications], error) {
	news, err := h.Requests.Notifications(ctx, caller, min(in.Limit, maxPageSize))
	if err != nil {
		return nil, err
	}
	list := listOf(news, "", func(n cluster.Notification) Notification {
		return Notification{Time: n.Time, Event: n.Event, Org: n.Org, Cluster: n.Cluster, Request: n.RequestID, Headline: n.Headline, Detail: n.Detail}
	})
	unread, err := h.Requests.UnreadNotifications(ctx, caller)
	return &reply[Notifications]{Notifications{list.Body.Items, unread}}, err
}

// MarkRead marks notifications as read.
type MarkRead struct {
	Until time.Time `json:"until" doc:"The time of the newest that has been seen."`
}

func (h *handlers) markNewsRead(ctx context.Context, caller identity.Caller, in *struct{ Body MarkRead }) (*struct{}, error) {
	return nil, h.Requests.MarkNotificationsRead(ctx, caller, in.Body.Until)
}
