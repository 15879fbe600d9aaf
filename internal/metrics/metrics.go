// Package metrics measures Slipway for Prometheus. Label values come from the code or the config, and never name an org, user or
// cluster.
package metrics

import (
	"log/slog"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"slipway.dev/slipway/internal/store"
)

// Metrics holds this process's Prometheus counters and histograms.
type Metrics struct {
	registry                            *prometheus.Registry
	httpRequests                        *prometheus.CounterVec
	httpDuration, watchLag, timeToReady *prometheus.HistogramVec
}

// New returns Metrics whose gauges are read from state at each scrape.
func New(state StateCollector) *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), state)
	factory := promauto.With(registry)
	histogram := func(name, help string, buckets []float64, labels ...string) *prometheus.HistogramVec {
		return factory.NewHistogramVec(prometheus.HistogramOpts{Name: name, Help: help, Buckets: buckets}, labels)
	}
	return &Metrics{
		registry: registry,
		httpRequests: factory.NewCounterVec(prometheus.CounterOpts{
			Name: "slipway_http_requests_total", Help: "HTTP requests that were answered.",
		}, []string{"route", "method", "code"}),
		httpDuration: histogram("slipway_http_request_duration_seconds",
			"Time to answer an HTTP request, other than for a stream.", prometheus.DefBuckets, "route"),
		watchLag: histogram("slipway_watch_lag_seconds",
			"Time from hearing of a change on a hub to having stored it, for the oldest change of each batch.",
			prometheus.ExponentialBuckets(0.001, 4, 9), "hub"),
		timeToReady: histogram("slipway_time_to_ready_seconds", "Time from the start of work on a cluster to its being Ready.",
			[]float64{30, 60, 120, 300, 600, 900, 1200, 1800, 2700, 3600, 7200}, "driver", "from"),
	}
}

// Handler serves /metrics. While the database is down, it serves the metrics that do not need it.
func (m *Metrics) Handler(log *slog.Logger) http.Handler {
	routes := http.NewServeMux()
	routes.Handle("GET /metrics", promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{
		ErrorHandling: promhttp.ContinueOnError, ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn), MaxRequestsInFlight: 4,
	}))
	return routes
}

// CountResponse counts an HTTP request. The route is a pattern of the route table, or "" if none matched.
func (m *Metrics) CountResponse(route, method string, status int) {
	if !slices.Contains([]string{http.MethodGet, http.MethodHead, http.MethodPost}, method) {
		method = "other"
	}
	m.httpRequests.WithLabelValues(route, method, strconv.Itoa(status)).Inc()
}

// ObserveResponseTime times an HTTP request.
func (m *Metrics) ObserveResponseTime(route string, took time.Duration) {
	m.httpDuration.WithLabelValues(route).Observe(took.Seconds())
}

// WatchLag returns a function that records how long a change on the hub took to be stored.
func (m *Metrics) WatchLag(hub string) func(time.Duration) {
	lag := m.watchLag.WithLabelValues(hub)
	return func(took time.Duration) { lag.Observe(took.Seconds()) }
}

// ObserveReady records how long a cluster took to become Ready.
func (m *Metrics) ObserveReady(a store.ReadyEvent) {
	m.timeToReady.WithLabelValues(a.Driver, string(a.From)).Observe(a.Took.Seconds())
}
