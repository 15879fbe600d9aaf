package metrics

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/store"
)

// readTime is well within Prometheus's usual timeout.
const readTime = 5 * time.Second

var (
	openStreams   = describe("slipway_open_streams", "Event streams that are open on this replica.")
	configInForce = describe("slipway_config_in_force", "0 while the config file is refused, or has a change that needs a restart.")
	hubUp         = describe("slipway_hub_up", "1 while this replica can watch all that it needs on a hub.", "hub")
	watchAge      = describe("slipway_watch_age_seconds", "Time since all that had happened on a hub was known to be stored.", "hub")
	requests      = describe("slipway_requests", "Requests to create, change or delete a cluster.", "state")
	clusters      = describe("slipway_clusters", "Clusters that have not been deleted.", "hub", "phase")
	deliveries    = describe("slipway_deliveries_queued", "Approved requests that have not been delivered.", "target")
	deliveryWait  = describe("slipway_delivery_wait_seconds", "How long the oldest queued delivery has waited.", "target")
	notifications = describe("slipway_notifications_queued", "Notifications that have not been sent.", "receiver")
)

func describe(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc(name, help, labels, nil)
}

// StateCollector is a Prometheus collector that reads its gauges from the database and the running app at each scrape.
type StateCollector struct {
	Store         *store.Store
	Config        func() *config.Config
	ConfigInForce func() bool
	// HubsUp says of each hub whether it is being watched.
	HubsUp      func() map[string]bool
	OpenStreams func() int
}

// Describe implements prometheus.Collector. It may leave the metrics undeclared.
func (StateCollector) Describe(chan<- *prometheus.Desc) {}

// Collect implements prometheus.Collector.
func (s StateCollector) Collect(out chan<- prometheus.Metric) {
	set := gauges(func(metric *prometheus.Desc, value float64, labels ...string) {
		out <- prometheus.MustNewConstMetric(metric, prometheus.GaugeValue, value, labels...)
	})
	set(openStreams, float64(s.OpenStreams()))
	set(configInForce, oneIf(s.ConfigInForce()))
	for hub, up := range s.HubsUp() {
		set(hubUp, oneIf(up), hub)
	}
	ctx, cancel := context.WithTimeout(context.Background(), readTime)
	defer cancel()
	if err := errors.Join(s.counts(ctx, set), s.watches(ctx, set), s.deliveries(ctx, set), s.notifications(ctx, set)); err != nil {
		out <- prometheus.NewInvalidMetric(requests, err)
	}
}

type gauges func(metric *prometheus.Desc, value float64, labels ...string)

func oneIf(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

func (s StateCollector) counts(ctx context.Context, set gauges) error {
	states, err := s.Store.RequestCounts(ctx)
	if err != nil {
		return err
	}
	for _, c := range states {
		set(requests, float64(c.Number), c.State)
	}
	phases, err := s.Store.ClusterCounts(ctx)
	for _, c := range phases {
		set(clusters, float64(c.Number), c.Hub, c.State)
	}
	return err
}

func (s StateCollector) watches(ctx context.Context, set gauges) error {
	for _, hub := range s.Config().Hubs {
		until, err := s.Store.WatchedUntil(ctx, hub.Name)
		if err != nil {
			return err
		}
		if !until.IsZero() {
			set(watchAge, time.Since(until).Seconds(), hub.Name)
		}
	}
	return nil
}

func (s StateCollector) deliveries(ctx context.Context, set gauges) error {
	backlogs, err := s.Store.DeliveryBacklogs(ctx)
	if err != nil {
		return err
	}
	for _, target := range s.Config().Targets {
		var waiting, wait float64
		if i := slices.IndexFunc(backlogs, func(b store.QueueBacklog) bool { return b.Name == target.Name }); i >= 0 {
			waiting, wait = float64(backlogs[i].Waiting), time.Since(backlogs[i].Since).Seconds()
		}
		set(deliveries, waiting, target.Name)
		set(deliveryWait, wait, target.Name)
	}
	return nil
}

func (s StateCollector) notifications(ctx context.Context, set gauges) error {
	cursors, err := s.Store.NotificationCursors(ctx)
	if err != nil {
		return err
	}
	waiting := map[string]int{}
	for _, cursor := range cursors {
		waiting[cursor.Receiver] += cursor.Waiting
	}
	for _, receiver := range s.Config().Notifications {
		set(notifications, float64(waiting[receiver.Name]), receiver.Name)
	}
	return nil
}
