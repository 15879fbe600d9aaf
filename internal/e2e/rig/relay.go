package rig

import (
	"bytes"
	"io"
	"net"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// Relay stands for the network in front of a TCP server.
type Relay struct {
	// URL is the server's, with the relay's address.
	URL   string
	delay time.Duration
	// outages counts how often the relay has begun or ended to drop everything, so it is odd while it does.
	outages atomic.Int64
}

// StartRelay passes connections on to the server at a URL, and holds back each reply for a while.
func StartRelay(t testing.TB, serverURL string, delay time.Duration) *Relay {
	t.Helper()
	address, err := url.Parse(serverURL)
	if err != nil {
		t.Fatal(err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	upstream := address.Host
	address.Host = listener.Addr().String()
	relay := &Relay{URL: address.String(), delay: delay}
	var open []net.Conn
	var accepting sync.WaitGroup
	accepting.Go(func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			server, err := net.Dial("tcp", upstream)
			if err != nil {
				client.Close()
				continue
			}
			open = append(open, client, server)
			relay.connect(client, server)
		}
	})
	t.Cleanup(func() {
		listener.Close()
		accepting.Wait()
		for _, connection := range open {
			connection.Close()
		}
	})
	return relay
}

// DropSilently discards all traffic until heal is called, and closes nothing. The connections that it has hit stay dead for good,
// as they do behind a firewall that has forgotten them.
func (r *Relay) DropSilently() (heal func()) {
	r.outages.Add(1)
	return func() { r.outages.Add(1) }
}

func (r *Relay) connect(client, server net.Conn) {
	atStart := r.outages.Load()
	alive := func() bool { return atStart%2 == 0 && r.outages.Load() == atStart }
	go copyLate(server, client, 0, alive)
	go copyLate(client, server, r.delay, alive)
}

// copyLate adds latency, and does not limit bandwidth.
func copyLate(to io.WriteCloser, from io.Reader, delay time.Duration, alive func() bool) {
	type chunk struct {
		data []byte
		due  time.Time
	}
	chunks := make(chan chunk, 256)
	defer close(chunks)
	go func() {
		for c := range chunks {
			time.Sleep(time.Until(c.due))
			if alive() {
				_, _ = to.Write(c.data) // The other direction notices a closed connection.
			}
		}
		if alive() {
			to.Close()
		}
	}()
	buffer := make([]byte, 64<<10)
	for n, err := from.Read(buffer); err == nil; n, err = from.Read(buffer) {
		chunks <- chunk{bytes.Clone(buffer[:n]), time.Now().Add(delay)}
	}
}
