package limit

import (
	"log/slog"
	"net/http"
	"time"
)

// ReadTime is how long a client has to send a request.
const ReadTime = time.Minute

// Server returns an HTTP server with timeouts, so that slow clients cannot hold connections. Event streams set their own deadlines.
func Server(handler http.Handler, log *slog.Logger) *http.Server {
	return &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       ReadTime,
		WriteTimeout:      5 * time.Minute,
		IdleTimeout:       2 * time.Minute,
		ErrorLog:          slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
}
