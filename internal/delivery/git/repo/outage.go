package repo

import (
	"errors"
	"regexp"
	"strings"
)

// ErrOutage says that a host rejected a push for a fault of its own, and not for anything in the push.
var ErrOutage = errors.New("the Git host could not take the push")

// outageWords are how hosts report their own faults. Git's protocol has no code for one, so it looks like any other rejected ref.
var outageWords = regexp.MustCompile(`(?i)` + strings.Join([]string{
	`internal (server )?error`, `bad gateway`, `service unavailable`, `gateway time-?out`, `try again later`, `temporarily unavailable`,
	`fatal error in commit_refs`,                                                // GitHub
	`internal API (unreachable|error)`,                                          // GitLab
	`no space left on device`, `\.lock': File exists`, `is at \w+ but expected`, // Git itself
}, "|"))

// isOutage judges a rejected ref by its status, and by what the host printed during the push.
func isOutage(status, printed string) bool {
	return status == "failure" || outageWords.MatchString(status+"\n"+printed)
}
