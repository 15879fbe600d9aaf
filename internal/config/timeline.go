package config

import (
	"cmp"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Timeline says how much history is kept, and how long clusters should take.
type Timeline struct {
	MaxAge     metav1.Duration `json:"maxAge,omitzero"`
	MaxEntries int             `json:"maxEntries,omitempty"`
	// ExpectedTime is how long provisioning should take, for templates that do not say.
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
