package limit

import (
	"errors"
	"sync"
)

// The refusals of Streams.Open.
var (
	ErrUserFull = errors.New("the user has too many streams")
	ErrFull     = errors.New("the server has too many streams")
)

// Streams counts the open event streams.
type Streams struct {
	mu     sync.Mutex
	total  int
	byUser map[string]int
}

// Open counts a new event stream until done is called. It fails if the user or the server is at its limit.
func (s *Streams) Open(user string, perUser, inAll int) (done func(), err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.byUser[user] >= perUser:
		return nil, ErrUserFull
	case s.total >= inAll:
		return nil, ErrFull
	case s.byUser == nil:
		s.byUser = map[string]int{}
	}
	s.total++
	s.byUser[user]++
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.total--
		s.byUser[user]--
		if s.byUser[user] == 0 {
			delete(s.byUser, user)
		}
	}, nil
}

// Count returns the number of open event streams.
func (s *Streams) Count() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.total
}
