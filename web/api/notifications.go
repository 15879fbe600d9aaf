package api

import (
	"context"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/identity"
)

// Notification tells a user of an event in a request or a cluster.
type Notification struct {
	Time     time.Time                `json:"time"`
	Event    cluster.NotificationKind `json:"event"`
	Org      string                   `json:"org"`
	Cluster  string                   `json:"cluster"`
	Request  string                   `json:"request,omitempty"`
	Headline string                   `json:"headline"`
	Detail   string                   `json:"detail,omitempty"`
}

// Notifications is the caller's latest notifications, newest first.
type Notifications struct {
	Items  []Notification `json:"items" nullable:"false"`
	Unread int            `json:"unread" doc:"How many, from the newest on, have not been marked as read."`
	Next   string         `json:"next,omitempty" doc:"Pass it as after to get the next page."`
}

type notificationsInput struct {
	After string `query:"after" doc:"The next of the page before."`
	Limit int    `query:"limit" default:"100" minimum:"1" doc:"At most 1000."`
}

func (h *handlers) listNotifications(ctx context.Context, caller identity.Caller, in *notificationsInput) (*reply[Notifications], error) {
	notifications, err := h.Requests.Notifications(ctx, caller, in.After, min(in.Limit, maxPageSize))
	if err != nil {
		return nil, err
	}
	items := convertAll(notifications.Items, func(n cluster.Notification) Notification {
		return Notification{
			Time:     n.Time,
			Event:    n.Event,
			Org:      n.Org,
			Cluster:  n.Cluster,
			Request:  n.RequestID,
			Headline: n.Headline,
			Detail:   n.Detail,
		}
	})
	unread, err := h.Requests.UnreadNotifications(ctx, caller)
	return &reply[Notifications]{Notifications{items, unread, notifications.Next}}, err
}

// MarkRead is the body of a call that marks notifications as read.
type MarkRead struct {
	Until time.Time `json:"until" doc:"The time of the newest that has been seen."`
}

func (h *handlers) markNotificationsRead(ctx context.Context, caller identity.Caller, in *struct{ Body MarkRead }) (*struct{}, error) {
	return nil, h.Requests.MarkNotificationsRead(ctx, caller, in.Body.Until)
}
