package e2e

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"
)

// pipeWriter is a connection with no buffer, so a reader who stops reading stalls the handler at once.
type pipeWriter struct {
	*io.PipeWriter
	header http.Header
}

func (w pipeWriter) Header() http.Header            { return w.header }
func (pipeWriter) WriteHeader(int)                  {}
func (pipeWriter) Flush()                           {}
func (pipeWriter) SetWriteDeadline(time.Time) error { return nil }

func TestASlowReaderHoldsNobodyUpAndMissesNothing(t *testing.T) {
	t.Parallel()
	s := startSite(t, bareHub(t))
	dev := s.as("dev")
	s.as("admin").deliver(dev.submit(starter("watched", "hub", "")))
	var handlers sync.WaitGroup
	t.Cleanup(handlers.Wait)
	connect := func(token string) io.Reader {
		reader, writer := io.Pipe()
		context.AfterFunc(t.Context(), func() { reader.Close() })
		request := httptest.NewRequestWithContext(t.Context(), http.MethodGet, dev.api("/clusters/watched/events"), nil)
		request.Header.Set("Authorization", "Bearer "+token)
		handlers.Go(func() {
			defer writer.Close()
			s.app.Handler().ServeHTTP(pipeWriter{writer, http.Header{}}, request)
		})
		// With one byte read, the handler is in the middle of a write.
		_, err := reader.Read(make([]byte, 1))
		must(t, err)
		return reader
	}
	// They are more than the database has connections.
	var stalled []io.Reader
	for range 6 {
		stalled = append(stalled, connect(s.tokens["dev2"]), connect(s.tokens["viewer"]))
	}
	prompt := connect(dev.token)

	const flips = 10
	for i := range flips {
		s.setAvailable("watched", []string{"True", "False"}[i%2], fmt.Sprint("flip ", i))
	}
	for _, reader := range []io.Reader{prompt, stalled[0]} {
		var next int
		for lines := bufio.NewScanner(reader); next < flips && lines.Scan(); {
			if strings.Contains(lines.Text(), `"type":"Available"`) && strings.Contains(lines.Text(), fmt.Sprintf(`"flip %d"`, next)) {
				next++
			}
		}
		equal(t, "flips read in order", next, flips)
		dev.send(http.MethodGet, "/orgs/acme/clusters/watched", "").expect(http.StatusOK, "flip 9")
	}
}
