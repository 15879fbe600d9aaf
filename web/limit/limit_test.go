package limit_test

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"slipway.dev/slipway/web/limit"
	"slipway.dev/slipway/web/sse"
)

func TestAForwardedAddressCountsOnlyFromATrustedProxy(t *testing.T) {
	trusted := []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8")}
	for _, c := range []struct {
		peer      string
		forwarded []string
		want      string
	}{
		{"192.0.2.1:5", nil, "192.0.2.1"},
		{"192.0.2.1:5", []string{"198.51.100.7"}, "192.0.2.1"},
		{"10.0.0.1:5", nil, "10.0.0.1"},
		{"10.0.0.1:5", []string{"203.0.113.9, 198.51.100.7"}, "198.51.100.7"},
		{"10.0.0.1:5", []string{"203.0.113.9", "198.51.100.7:4711, 10.0.0.2"}, "198.51.100.7"},
		{"[::ffff:10.0.0.1]:5", []string{"2001:db8:1:2:3::4"}, "2001:db8:1:2::/64"},
		{"10.0.0.1:5", []string{"198.51.100.7, unknown"}, "10.0.0.1"},
	} {
		if got := limit.Address(&http.Request{RemoteAddr: c.peer, Header: http.Header{"X-Forwarded-For": c.forwarded}}, trusted); got != c.want {
			t.Errorf("from %s with %q: got %s, want %s", c.peer, c.forwarded, got, c.want)
		}
	}
}

func TestAttemptsAreAllowedAgainAfterTheWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var attempts limit.Attempts
		attempts.Take("one", 1)
		time.Sleep(20 * time.Second)
		wait := attempts.Take("one", 1)
		if wait != 40*time.Second {
			t.Fatalf("told to wait %s, want the rest of the minute", wait)
		}
		time.Sleep(wait)
		if wait := attempts.Take("one", 1); wait != 0 {
			t.Errorf("told to wait another %s", wait)
		}
	})
}

// pipes is a listener in memory, on which a test's clock can run ahead.
type pipes chan net.Conn

func (p pipes) Addr() net.Addr { return &net.UnixAddr{} }
func (p pipes) Close() error   { close(p); return nil }

func (p pipes) Accept() (net.Conn, error) {
	if conn, open := <-p; open {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func TestASlowClientIsCutOffButAStreamIsNot(t *testing.T) {
	const streamTime = time.Hour
	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, err := io.Copy(io.Discard, r.Body); err != nil || r.URL.Path != "/stream" {
			return
		}
		sse.Serve(context.Background(), w, r, func(ctx context.Context, stream *sse.Stream) error {
			for end := time.Now().Add(streamTime); time.Now().Before(end) && ctx.Err() == nil && stream.Flush() == nil; {
				time.Sleep(20 * time.Second)
			}
			return nil
		})
	})
	for _, c := range []struct {
		name, sent string
		want       time.Duration
	}{
		{"half a header", "GET / HTTP/1.1\nHost:", 10 * time.Second},
		{"half a body", "POST / HTTP/1.1\nHost: h\nContent-Length: 9\n\nhalf", time.Minute},
		{"no second request", "GET / HTTP/1.1\nHost: h\n\n", 2 * time.Minute},
		{"a stream", "GET /stream HTTP/1.1\nHost: h\nConnection: close\n\n", streamTime},
	} {
		synctest.Test(t, func(t *testing.T) {
			listener, server := make(pipes), limit.Server(handler, slog.New(slog.DiscardHandler))
			go func() { _ = server.Serve(listener) }()
			defer server.Close()
			client, accepted := net.Pipe()
			listener <- accepted
			start := time.Now()
			fmt.Fprint(client, strings.ReplaceAll(c.sent, "\n", "\r\n"))
			_ = client.SetReadDeadline(start.Add(2 * streamTime))
			_, _ = io.Copy(io.Discard, client)
			if took := time.Since(start).Truncate(time.Second); took != c.want {
				t.Errorf("%s: the connection lasted %s, want %s", c.name, took, c.want)
			}
		})
	}
}
