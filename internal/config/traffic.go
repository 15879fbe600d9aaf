package config

import (
	"cmp"
	"net"

	"slipway.dev/slipway/internal/cluster"
)

// Metrics gives the address on which Prometheus metrics are served. With no Listen, they are not served.
type Metrics struct {
	// Listen is the address that serves `/metrics`, such as `:9090`. It needs a port of its own. By default, metrics are not served.
	Listen string `json:"listen,omitempty"`
}

// Limits caps the rate of sign-ins and the number of open event streams. Each replica counts by itself.
type Limits struct {
	// SignInsPerMinute is the most sign-ins a minute from one address. The default is 120.
	SignInsPerMinute int `json:"signInsPerMinute,omitempty"`
	// StreamsPerUser is the most event streams that one user may have open on a replica. The default is 100.
	StreamsPerUser int `json:"streamsPerUser,omitempty"`
	// Streams is the most event streams that all users may have open on a replica. The default is 5000.
	Streams int `json:"streams,omitempty"`
}

func (l *Limits) setDefaults() {
	l.SignInsPerMinute = cmp.Or(l.SignInsPerMinute, 120)
	l.StreamsPerUser = cmp.Or(l.StreamsPerUser, 100)
	l.Streams = cmp.Or(l.Streams, 5000)
}

func (c *Config) checkTraffic(found *problems) {
	_, portalPort, _ := net.SplitHostPort(c.Listen)
	_, port, err := net.SplitHostPort(c.Metrics.Listen)
	if c.Metrics.Listen != "" && err != nil {
		found.add("metrics.listen", "must be HOST:PORT, such as 127.0.0.1:9090 or :9090")
	} else if err == nil && port == portalPort && port != "0" {
		found.add("metrics.listen", "must have another port than listen")
	}
	found.limit("limits.signInsPerMinute", c.Limits.SignInsPerMinute)
	found.limit("limits.streamsPerUser", c.Limits.StreamsPerUser)
	found.limit("limits.streams", c.Limits.Streams)
	for i, proxies := range c.TrustedProxies {
		if !proxies.IsValid() {
			found.add(cluster.Path("trustedProxies").Index(i), "must be a range, such as 10.0.0.0/8")
		}
	}
}

func (m *problems) limit(key cluster.Path, limit int) {
	if limit < 0 {
		m.add(key, "must be 1 or more")
	}
}
