package config

import (
	"cmp"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Timeline says how much history is kept, and how long clusters should take.
type Timeline struct {
	// MaxAge is the age at which entries are deleted. The default is `2160h`, which is 90 days.
	MaxAge metav1.Duration `json:"maxAge,omitzero"`
	// MaxEntries is the most entries kept for each cluster. The default is 10000.
	MaxEntries int `json:"maxEntries,omitempty"`
	// ExpectedTime is how long a cluster should take to come up, if its template does not say. The default is `30m`.
	ExpectedTime metav1.Duration `json:"expectedTime,omitzero"`
}

func (t *Timeline) setDefaults() {
	t.MaxAge.Duration = cmp.Or(t.MaxAge.Duration, 90*24*time.Hour)
	t.MaxEntries = cmp.Or(t.MaxEntries, 10_000)
	t.ExpectedTime.Duration = cmp.Or(t.ExpectedTime.Duration, 30*time.Minute)
}

func (t *Timeline) check(found *problems) {
	found.positive("timeline.maxAge", int64(t.MaxAge.Duration))
	found.positive("timeline.maxEntries", int64(t.MaxEntries))
	found.positive("timeline.expectedTime", int64(t.ExpectedTime.Duration))
}
