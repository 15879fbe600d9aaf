package rig

import (
	"log"
	"os"
	"slices"
	"sync"
	"testing"
)

// Shared returns a function that starts a server when a test first asks for it, and gives later tests
// the same one. The package's TestMain must call Main, which stops it:
//
//	var sharedHub = rig.Shared(func(t testing.TB) *rig.Hub { return rig.StartHub(t, need.Corpus(t, "crds", "capi")) })
//
//	func TestMain(m *testing.M) { rig.Main(m) }
func Shared[Server any](start func(testing.TB) *Server) func(testing.TB) *Server {
	var (
		mu     sync.Mutex
		server *Server
	)
	return func(t testing.TB) *Server {
		t.Helper()
		mu.Lock()
		defer mu.Unlock()
		if !atExit.armed {
			t.Fatal("a shared server needs a TestMain that calls rig.Main")
		}
		if server == nil {
			server = start(packageScope{t})
		}
		return server
	}
}

// Main runs a package's tests, and then stops the Shared servers.
func Main(m *testing.M) {
	atExit.armed = true
	m.Run()
	for _, cleanup := range slices.Backward(atExit.cleanups) {
		cleanup()
	}
}

var atExit struct {
	sync.Mutex
	armed    bool
	cleanups []func()
}

// packageScope is a test whose cleanups and folders last until Main ends.
type packageScope struct{ testing.TB }

func (packageScope) Cleanup(cleanup func()) {
	atExit.Lock()
	defer atExit.Unlock()
	atExit.cleanups = append(atExit.cleanups, cleanup)
}

func (s packageScope) TempDir() string {
	dir, err := os.MkdirTemp("", "slipway-rig-")
	if err != nil {
		s.Fatal(err)
	}
	s.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

// Errorf serves cleanups, which run when the test can no longer fail.
func (packageScope) Errorf(format string, args ...any) { log.Printf(format, args...) }
