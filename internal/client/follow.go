package client

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"slipway.dev/slipway/internal/apitypes"
)

// idleTimeout is how long an event stream may send nothing before it counts as lost: three of the portal's heartbeats.
const idleTimeout = 45 * time.Second

// Follower names the cluster whose timeline Follow reads, and holds the callbacks.
type Follower struct {
	Org, Cluster string
	// After is the id of the last entry that Entry has been given.
	After int64
	// Entry gets each entry once, in order.
	Entry func(apitypes.Entry)
	// Done reports whether to stop. It is called before connecting, and after each batch of entries.
	Done func(context.Context) (bool, error)
	// Lost is called with the error when the portal stops answering, and with nil when it answers again.
	Lost func(error)
}

// Follow streams a cluster's timeline until f.Done says to stop or the portal refuses. It reconnects after any outage.
func (c *Client) Follow(ctx context.Context, f *Follower) error {
	var lost bool
	for pause := c.pause; ; pause = min(2*pause, 10*c.pause) {
		done, err := c.stream(ctx, f, func() {
			pause = c.pause
			if lost {
				lost = false
				f.Lost(nil)
			}
		})
		if err != nil && !errors.Is(err, ErrUnavailable) {
			return err
		}
		if done {
			return nil
		}
		if err != nil && !lost {
			lost = true
			f.Lost(err)
		}
		if err := sleep(ctx, max(pause, retryAfter(err))); err != nil {
			return err
		}
	}
}

func (c *Client) stream(ctx context.Context, f *Follower, connected func()) (bool, error) {
	done, err := c.finish(ctx, f)
	if err != nil {
		return false, err
	}
	if done {
		return true, nil
	}
	live, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(idleTimeout, func() { cancel(ErrUnavailable) })
	defer watchdog.Stop()
	header := http.Header{"Last-Event-Id": {strconv.FormatInt(f.After, 10)}}
	response, err := c.open(live, http.MethodGet, apiPath(f.Org, "clusters", f.Cluster, "events"), nil, header)
	if Status(err) == http.StatusNotFound {
		// Rejecting a create request removes its cluster, so a 404 may be the normal end.
		done, failure := c.finish(ctx, f)
		if failure != nil {
			return false, failure
		}
		if done {
			return true, nil
		}
	}
	if err != nil {
		return false, err
	}
	defer response.Body.Close()
	if mediaType(response) != "text/event-stream" {
		return false, fmt.Errorf("%s did not answer with an event stream", c.URL)
	}
	connected()

	for lines := bufio.NewReader(response.Body); ; watchdog.Reset(idleTimeout) {
		line, err := lines.ReadString('\n')
		if err != nil {
			return false, connectionError(live, err)
		}
		switch field, value, _ := strings.Cut(strings.TrimSpace(line), ": "); {
		case field == "event" && value == "reload":
			return false, c.catchUp(ctx, f)
		case field == "data":
			var entry apitypes.Entry
			if err := json.Unmarshal([]byte(value), &entry); err != nil {
				return false, fmt.Errorf("reading an event: %w", err)
			}
			f.take(entry)
		case field == "" && lines.Buffered() == 0:
			done, err := c.finish(ctx, f)
			if err != nil {
				return false, err
			}
			if done {
				return true, nil
			}
		}
	}
}

// finish asks f.Done whether to stop. If so, it first fetches the entries that the stream has not yet brought.
func (c *Client) finish(ctx context.Context, f *Follower) (bool, error) {
	done, err := f.Done(ctx)
	if done && err == nil {
		err = c.catchUp(ctx, f)
		if Status(err) == http.StatusNotFound {
			err = nil
		}
	}
	return done && err == nil, err
}

func (c *Client) catchUp(ctx context.Context, f *Follower) error {
	entries, err := c.Timeline(ctx, f.Org, f.Cluster, f.After)
	for _, entry := range entries {
		f.take(entry)
	}
	return err
}

func (f *Follower) take(entry apitypes.Entry) {
	f.After = entry.ID
	f.Entry(entry)
}
