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

// silence is three of the portal's heartbeats. After it, a connection counts as lost.
const silence = 45 * time.Second

// Follower reads a cluster's timeline as it grows.
type Follower struct {
	Org, Cluster string
	// After is the id of the last entry that Entry has been given.
	After int64
	// Entry gets each entry once, in order.
	Entry func(apitypes.Entry)
	// Done is asked at first, and whenever all that has arrived has been read, whether to stop.
	Done func(context.Context) (bool, error)
	// Lost is told when the portal stops answering and, with nil, when it answers again.
	Lost func(error)
}

// Follow runs until the follower is done or the portal refuses it. It outlasts any outage, and only ever reads.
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
		if done || err != nil && !errors.Is(err, ErrUnavailable) {
			return err
		}
		if err != nil && !lost {
			lost = true
			f.Lost(err)
		}
		if err := sleep(ctx, max(pause, pauseAsked(err))); err != nil {
			return err
		}
	}
}

func (c *Client) stream(ctx context.Context, f *Follower, connected func()) (bool, error) {
	if done, err := c.finish(ctx, f); done || err != nil {
		return done, err
	}
	live, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(silence, func() { cancel(ErrUnavailable) })
	defer watchdog.Stop()
	header := http.Header{"Last-Event-Id": {strconv.FormatInt(f.After, 10)}}
	response, err := c.open(live, http.MethodGet, under(f.Org, "clusters", f.Cluster, "events"), nil, header)
	if Status(err) == http.StatusNotFound {
		// A create that is turned down takes its cluster with it.
		if done, failure := c.finish(ctx, f); done || failure != nil {
			return done, failure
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

	for lines := bufio.NewReader(response.Body); ; watchdog.Reset(silence) {
		line, err := lines.ReadString('\n')
		if err != nil {
			return false, broken(live, err)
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
			if done, err := c.finish(ctx, f); done || err != nil {
				return done, err
			}
		}
	}
}

// finish reports whether the follower is done, in which case it has had all that led up to that.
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
