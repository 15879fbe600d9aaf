package rig

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"

	"slipway.dev/slipway/internal/e2e/need"
)

// nobody runs the server when the tests run as root, since PostgreSQL must not.
const nobody = 65534

// Postgres is a real PostgreSQL server on loopback.
type Postgres struct {
	// Address is HOST:PORT, and lasts through restarts.
	Address   string
	password  string
	bin, dir  string
	server    *os.Process
	exited    chan struct{}
	databases atomic.Int32
}

// StartPostgres starts a PostgreSQL server until the test ends. Like most real ones, and unlike SQLite, it sorts text by locale.
func StartPostgres(t testing.TB) *Postgres {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	p := &Postgres{Address: listener.Addr().String(), password: rand.Text(), bin: postgresPrograms(t)}
	// Another user could not enter the test's own folder.
	p.dir, err = os.MkdirTemp("", "slipway-postgres-")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(p.dir) })
	passwordFile := filepath.Join(p.dir, "password")
	err = os.WriteFile(passwordFile, []byte(p.password), 0o600)
	if os.Geteuid() == 0 {
		err = errors.Join(err, os.Chown(p.dir, nobody, nobody), os.Chown(passwordFile, nobody, nobody))
	}
	if err != nil {
		t.Fatal(err)
	}
	if output, err := p.command("initdb", "--no-sync", "--username=postgres", "--auth=password", "--pwfile="+passwordFile,
		"--encoding=UTF8", "--locale=C", "--locale-provider=icu", "--icu-locale=en-US-u-ka-shifted").CombinedOutput(); err != nil {
		t.Fatalf("initdb: %v\n%s", err, output)
	}
	listener.Close()
	t.Cleanup(p.Stop)
	p.Start(t)
	return p
}

// postgresPrograms prefers Debian's PostgreSQL, because the user nobody cannot run programs in root's home folder.
func postgresPrograms(t testing.TB) string {
	t.Helper()
	need.Servers(t)
	if debian, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); len(debian) > 0 {
		return filepath.Dir(slices.Max(debian))
	}
	return filepath.Dir(need.Program(t, "initdb"))
}

func (p *Postgres) command(name string, args ...string) *exec.Cmd {
	command := exec.Command(filepath.Join(p.bin, name), append([]string{"-D", "data"}, args...)...)
	command.Dir = p.dir
	if os.Geteuid() == 0 {
		command.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	return command
}

// Start starts a server that has been stopped, and waits until it answers.
func (p *Postgres) Start(t testing.TB) {
	t.Helper()
	host, port, _ := net.SplitHostPort(p.Address)
	// Without fsync, a commit outlives the server's processes but not the machine.
	command := p.command("postgres", "-h", host, "-p", port, "-k", "",
		"-c", "fsync=off", "-c", "max_connections=300", "-c", "shared_buffers=64MB")
	running := launch(t, command, p.dir)
	p.server, p.exited = command.Process, running.exited
	running.await(t, "PostgreSQL", func(ctx context.Context) bool { return p.exec(ctx, `SELECT 1`) == nil })
}

// Stop ends the server as a crash would: connections break, and the next start has to recover.
func (p *Postgres) Stop() {
	if p.server == nil {
		return
	}
	_ = p.server.Signal(syscall.SIGQUIT) // It fails if the server has already stopped.
	<-p.exited
}

// Database makes an empty database, owned by a role of its own with no other rights, and returns its URL.
func (p *Postgres) Database(t testing.TB) string {
	t.Helper()
	name := "test" + strconv.Itoa(int(p.databases.Add(1)))
	if err := p.exec(t.Context(), `CREATE ROLE `+name+` LOGIN PASSWORD '`+p.password+`'`, `CREATE DATABASE `+name+` OWNER `+name); err != nil {
		t.Fatal(err)
	}
	return p.url(name)
}

func (p *Postgres) url(name string) string {
	return fmt.Sprintf("postgres://%s:%s@%s/%[1]s?sslmode=disable", name, p.password, p.Address)
}

func (p *Postgres) exec(ctx context.Context, statements ...string) error {
	conn, err := pgx.Connect(ctx, p.url("postgres"))
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	for _, statement := range statements {
		if _, err := conn.Exec(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}
