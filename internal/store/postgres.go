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
	connectTime = 5 * time.Second
	// answerTime bounds a query or a transaction, so that a server which has vanished is noticed.
	answerTime = 30 * time.Second
	// stallTime is how long a replica that is frozen or cut off in a transaction can hold the others up.
	stallTime = 10 * time.Second
)

// The keys of advisory locks. The first spells "slipway".
const (
	writerLock = 0x736c6970776179 + iota
	migrationLock
)

// postgres serves any number of replicas.
type postgres struct {
	config *pgx.ConnConfig
	// replica tells this process's notifications from the others'.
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
	s.Queries = Queries{s.readers, p}
	s.startAfresh()
	p.startRelay(context.WithoutCancel(ctx), s, log)
	return s, nil
}

func parseURL(url string) (*pgx.ConnConfig, error) {
	config, err := pgx.ParseConfig(url)
	if file, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("a file that the URL names cannot be read: %w", file)
	}
	// A password with a bare @ or / in it would be taken for part of the host or database, which errors do name.
	if err != nil || !strings.HasPrefix(url, "postgres://") && !strings.HasPrefix(url, "postgresql://") || strings.Contains(config.Host+config.Database, "@") {
		return nil, errors.New("must read postgres://USER:PASSWORD@HOST:PORT/DATABASE?sslmode=MODE, with any @ / : ? # % in the password percent-encoded")
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, connectTime)
	config.RuntimeParams["application_name"] = cmp.Or(config.RuntimeParams["application_name"], "slipway")
	// At a stricter level, a writer would not see what was committed while it waited for its turn.
	config.RuntimeParams["default_transaction_isolation"] = "read committed"
	config.RuntimeParams["idle_in_transaction_session_timeout"] = fmt.Sprint(stallTime.Milliseconds())
	// That misses a replica which vanishes in the middle of an answer, or with the lock on migrations. TCP alone would wait for hours.
	config.RuntimeParams["tcp_user_timeout"] = fmt.Sprint(stallTime.Milliseconds())
	config.RuntimeParams["tcp_keepalives_idle"], config.RuntimeParams["tcp_keepalives_interval"] = "5", "1"
	// After a failover, the old server may be back as a standby.
	config.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsReadWrite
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

func (p *postgres) begin(ctx context.Context, q Queries, alone bool) (time.Time, error) {
	query := `SELECT clock_timestamp()`
	if alone {
		query += fmt.Sprintf(` FROM pg_advisory_xact_lock(%d)`, writerLock)
	}
	now, err := one(ctx, q, "clock", single[time.Time], query)
	if err == nil {
		p.skew.Store(int64(time.Until(now)))
	}
	return now.Truncate(time.Millisecond).UTC(), err
}

func (p *postgres) limit(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, answerTime)
}

func (p *postgres) explain(err error) error {
	if fault, ok := errors.AsType[*pgconn.PgError](err); ok {
		switch {
		case fault.Code == "53100":
			return diskFull(err)
		case fault.SeverityUnlocalized != "ERROR": // The server has ended the session, or refused one.
			return unreachable(err)
		}
		return err
	}
	_, network := errors.AsType[net.Error](err)
	_, connecting := errors.AsType[*pgconn.ConnectError](err)
	if network || connecting || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, pgconn.ErrConnClosed) ||
		errors.Is(err, driver.ErrBadConn) || errors.Is(err, sql.ErrTxDone) {
		return unreachable(err)
	}
	return err
}
