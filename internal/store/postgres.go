package store

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
)

const (
	connectTimeout = 5 * time.Second
	// queryTimeout bounds a query or a transaction, so that a server which has vanished is noticed.
	queryTimeout = 30 * time.Second
	// idleTransactionTimeout is how long a replica that is frozen or cut off in a transaction can hold the others up.
	idleTransactionTimeout = 10 * time.Second
)

// The keys of advisory locks. The first spells "slipway".
const (
	writerLock = 0x736c6970776179 + iota
	migrationLock
)

// postgres serves any number of replicas.
type postgres struct {
	config *pgx.ConnConfig
	// replica is a random id, by which this process recognises and skips its own NOTIFY messages.
	replica string
	// skew is how far the server's clock was ahead of this one at the last transaction.
	skew      atomic.Int64
	stopRelay context.CancelFunc
	relaying  sync.WaitGroup
}

// OpenPostgres connects to a PostgreSQL database, and migrates it as needed. No error quotes the URL.
func OpenPostgres(ctx context.Context, url string, log *slog.Logger) (*Store, error) {
	config, err := parseURL(url)
	if err != nil {
		return nil, err
	}
	if err := prepare(ctx, config); err != nil {
		return nil, fmt.Errorf("opening the PostgreSQL database: %w", err)
	}
	p := &postgres{config: config, replica: NewID()}
	s := &Store{Broadcaster: &Broadcaster{}, readers: p.pool(8), writer: p.pool(1), rowWriters: p.pool(2)}
	s.Queries = Queries{db: s.readers, engine: p}
	s.resetIndex()
	p.startRelay(context.WithoutCancel(ctx), s, log)
	return s, nil
}

var errBadURL = errors.New(
	"must read postgres://USER:PASSWORD@HOST:PORT/DATABASE?sslmode=MODE, with any @ / : ? # % in the password percent-encoded")

func parseURL(url string) (*pgx.ConnConfig, error) {
	config, err := pgx.ParseConfig(url)
	if file, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("a file that the URL names cannot be read: %w", file)
	}
	if err != nil {
		return nil, errBadURL // The parser's own error may quote the password.
	}
	isURL := strings.HasPrefix(url, "postgres://") || strings.HasPrefix(url, "postgresql://")
	// A password with a bare @ or / in it would be taken for part of the host or database name, which errors do quote.
	if !isURL || strings.Contains(config.Host+config.Database, "@") {
		return nil, errBadURL
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, connectTimeout)
	config.RuntimeParams["application_name"] = cmp.Or(config.RuntimeParams["application_name"], "slipway")
	// At a stricter isolation level, a writer would not see what others committed while it waited for the writer lock.
	config.RuntimeParams["default_transaction_isolation"] = "read committed"
	config.RuntimeParams["idle_in_transaction_session_timeout"] = fmt.Sprint(idleTransactionTimeout.Milliseconds())
	// The idle timeout misses a replica that vanishes in the middle of a query, or while it holds the lock on migrations. TCP's own
	// defaults would take hours to notice.
	config.RuntimeParams["tcp_user_timeout"] = fmt.Sprint(idleTransactionTimeout.Milliseconds())
	config.RuntimeParams["tcp_keepalives_idle"] = "5"
	config.RuntimeParams["tcp_keepalives_interval"] = "1"
	// After a failover, the old server may be back as a standby. A primary that is read-only can still be read.
	config.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsPrimary
	return config, nil
}

func (p *postgres) pool(size int) *sql.DB {
	db := stdlib.OpenDB(*p.config)
	db.SetMaxOpenConns(size)
	db.SetMaxIdleConns(size)
	return db
}

func (p *postgres) shared() bool   { return true }
func (p *postgres) now() time.Time { return time.Now().Add(time.Duration(p.skew.Load())) }

func (p *postgres) stop() {
	p.stopRelay()
	p.relaying.Wait()
}

func (p *postgres) begin(ctx context.Context, q Queries, exclusive bool) (time.Time, error) {
	query := `SELECT clock_timestamp()`
	if exclusive {
		query += fmt.Sprintf(` FROM pg_advisory_xact_lock(%d)`, writerLock)
	}
	now, err := one(ctx, q, "clock", single[time.Time], query)
	if err == nil {
		p.skew.Store(int64(time.Until(now)))
	}
	return now.Truncate(time.Millisecond).UTC(), err
}

func (p *postgres) withTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, queryTimeout)
}

func (p *postgres) classify(err error) error {
	if fault, ok := errors.AsType[*pgconn.PgError](err); ok {
		switch {
		case fault.Code == "53100":
			return diskFull(err)
		case fault.Code == "25006":
			return readOnly(err)
		case fault.SeverityUnlocalized != "ERROR": // The server has ended the session, or refused one.
			return unreachable(err)
		}
		return err
	}
	_, network := errors.AsType[net.Error](err)
	_, connecting := errors.AsType[*pgconn.ConnectError](err)
	if network || connecting || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, pgconn.ErrConnClosed) ||
		errors.Is(err, driver.ErrBadConn) || errors.Is(err, sql.ErrTxDone) || errors.Is(err, sql.ErrConnDone) {
		return unreachable(err)
	}
	return err
}
