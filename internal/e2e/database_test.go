package e2e

import (
	"database/sql"
	"os"
	"sync"
	"testing"

	"slipway.dev/slipway/internal/e2e/rig"
)

// engineVariable puts every site on PostgreSQL when it says postgres.
const engineVariable = "SLIPWAY_TEST_DATABASE"

var sharedPostgres = rig.Shared(rig.StartPostgres)

// onDatabase returns the change of siteConfig that puts a site on a PostgreSQL database.
func onDatabase(t *testing.T, url string) []string {
	t.Helper()
	return []string{"listen: ADDRESS\n", "listen: ADDRESS\ndatabase: {url: " + secretInFile(t, url) + "}\n"}
}

// engines maps a test to the database engine that it has asked for.
var engines sync.Map

// useEngine puts the test's sites on "sqlite" or "postgres", whatever engineVariable says.
func useEngine(t *testing.T, engine string) { engines.Store(t, engine) }

// onChosenEngine returns the changes of siteConfig that useEngine or engineVariable asks for.
func onChosenEngine(t *testing.T) []string {
	t.Helper()
	if engine, _ := engines.LoadOrStore(t, os.Getenv(engineVariable)); engine != "postgres" {
		return nil
	}
	return onDatabase(t, sharedPostgres(t).Database(t))
}

// database goes behind the site's back.
func (s *site) database() *sql.DB {
	s.t.Helper()
	where := s.app.Config().Database
	driver, source := "sqlite", "file:"+where.Path+"?_pragma=busy_timeout(10000)"
	if where.Path == "" {
		url, err := where.URL.Read()
		must(s.t, err)
		driver, source = "pgx", url
	}
	db, err := sql.Open(driver, source)
	must(s.t, err)
	db.SetMaxIdleConns(0)
	s.t.Cleanup(func() { db.Close() })
	return db
}
