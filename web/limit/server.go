package limit

import (
	"log/slog"
	"net/http"
	"time"
)

// ReadTime is how long a client has to send a request.
const ReadTime = time.Minute

// Server returns a server that no slow client can hold on to. An event stream sets write deadlines of its own.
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
