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
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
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
	stopRelay func()
}

// OpenPostgres connects to a PostgreSQL database, and migrates it as needed. No error quotes the URL.
func OpenPostgres(ctx context.Context, url string, log *slog.Logger) (*Store, error) {
	config, err := parseURL(url)
	if err != nil {
		return nil, err
	}
	p := &postgres{config: config, replica: NewID()}
	if err := p.prepare(ctx); err != nil {
		return nil, fmt.Errorf("opening the PostgreSQL database: %w", err)
	}
	s := &Store{Bell: &Bell{}, readers: p.pool(8), writer: p.pool(1), rowWriters: p.pool(2)}
	s.Queries = Queries{s.readers, p}
	p.startRelay(context.WithoutCancel(ctx), s.Bell, log)
	return s, nil
}

func parseURL(url string) (*pgx.ConnConfig, error) {
	config, err := pgx.ParseConfig(url)
	if file, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("a file that the URL names cannot be read: %w", file)
	}
	// A password with a bare @ or / in it would be taken for part of the host or database, which errors do name.
	if err != nil || !strings.HasPrefix(url, "postgres") || strings.Contains(config.Host+config.Database, "@") {
		return nil, errors.New("must read postgres://USER:PASSWORD@HOST:PORT/DATABASE?sslmode=MODE, with any @ / : ? # % in the password percent-encoded")
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, connectTime)
	config.RuntimeParams["application_name"] = cmp.Or(config.RuntimeParams["application_name"], "slipway")
	// At a stricter level, a writer would not see what was committed while it waited for its turn.
	config.RuntimeParams["default_transaction_isolation"] = "read committed"
	config.RuntimeParams["idle_in_transaction_session_timeout"] = fmt.Sprint(stallTime.Milliseconds())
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

// prepare brings the schema up to date, under a lock that ends with its connection.
func (p *postgres) prepare(ctx context.Context) error {
	conn, err := pgx.ConnectConfig(ctx, p.config)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	if encoding := conn.PgConn().ParameterStatus("server_encoding"); encoding != "UTF8" {
		return fmt.Errorf("its encoding is %s: create it with ENCODING 'UTF8'", encoding)
	}
	if _, err := conn.Exec(ctx, `SELECT pg_advisory_lock($1)`, migrationLock); err != nil {
		return err
	}
	db := stdlib.OpenDB(*p.config)
	defer db.Close()
	if err := migrate(ctx, goose.DialectPostgres, db); err != nil {
		return err
	}
	return sortBytewise(ctx, conn)
}

// sortBytewise gives new text columns SQLite's order, whatever the server's locale. Migrations cannot say it in SQL that both run.
func sortBytewise(ctx context.Context, conn *pgx.Conn) error {
	var statements string
	err := conn.QueryRow(ctx, `SELECT COALESCE(string_agg(format('ALTER TABLE %I %s', table_name, changes), ';'), '') FROM (
		SELECT table_name, string_agg(format('ALTER %I TYPE TEXT COLLATE "C"', column_name), ',') AS changes
		FROM information_schema.columns JOIN pg_tables ON schemaname = table_schema AND tablename = table_name
		WHERE table_schema = current_schema() AND data_type = 'text' AND collation_name IS NULL GROUP BY table_name) tables`).Scan(&statements)
	if err == nil {
		_, err = conn.Exec(ctx, statements)
	}
	return err
}

func (p *postgres) shared() bool   { return true }
func (p *postgres) now() time.Time { return time.Now().Add(time.Duration(p.skew.Load())) }
func (p *postgres) stop()          { p.stopRelay() }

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
