// Package sse writes Server-Sent Events.
package sse

import (
	"context"
	"fmt"
	"net/http"
	"time"
)

// writeTime is how long a reader may stall before it is disconnected.
const writeTime = 10 * time.Second

// Stream is an open HTTP response to which events are written.
type Stream struct {
	w       http.ResponseWriter
	pending []byte
}

// Serve starts an event stream and runs feed, whose context ends when the client disconnects or shutdown is cancelled.
func Serve(shutdown context.Context, w http.ResponseWriter, r *http.Request, feed func(context.Context, *Stream) error) {
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	defer context.AfterFunc(shutdown, cancel)()
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("X-Accel-Buffering", "no") // nginx would hold events back.
	if r.Method == http.MethodHead {
		return
	}
	// The headers are already sent, so an error cannot be reported. The client reconnects, and gets its status then.
	_ = feed(ctx, &Stream{w: w, pending: []byte("retry: 2000\n\n")})
}

// Add queues an event. The data must be one line, and the id may be empty.
func (s *Stream) Add(id string, data []byte) {
	if id != "" {
		s.pending = fmt.Appendf(s.pending, "id: %s\n", id)
	}
	s.pending = fmt.Appendf(s.pending, "data: %s\n\n", data)
}

// Reload queues an event named reload. It clears the client's last id, so that a reconnection starts from the beginning.
func (s *Stream) Reload(why string) {
	s.pending = fmt.Appendf(s.pending, "event: reload\nid:\ndata: %s\n\n", why)
}

// Flush sends the queued events or, if there are none, a comment that keeps proxies from closing the stream.
func (s *Stream) Flush() error {
	if len(s.pending) == 0 {
		s.pending = append(s.pending, ":\n\n"...)
	}
	controller := http.NewResponseController(s.w)
	if err := controller.SetWriteDeadline(time.Now().Add(writeTime)); err != nil {
		return err
	}
	if _, err := s.w.Write(s.pending); err != nil {
		return err
	}
	s.pending = nil // Free the buffer: it may have held a whole timeline, and a stream can stay open for days.
	if err := controller.Flush(); err != nil {
		return err
	}
	return controller.SetWriteDeadline(time.Time{})
}
