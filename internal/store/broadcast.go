package store

import (
	"maps"
	"slices"
	"sync"
)

// Topic names a kind of change in the database that listeners can wait for.
type Topic string

// The topics that are not about one org or cluster.
const (
	// Queued is notified when a delivery is added to the queue.
	Queued Topic = "queued"
	// Delivered is notified when a cluster gets a new revision.
	Delivered Topic = "delivered"
	// Hubs is notified when a hub becomes reachable or unreachable.
	Hubs Topic = "hubs"
)

// OrgTopic returns the topic that is notified when one of the org's requests, or the status of one of its clusters, changes.
func OrgTopic(org string) Topic { return Topic("org/" + org) }

// ClusterTopic returns the topic that is notified of any change to a cluster, its requests or its timeline.
func ClusterTopic(id string) Topic { return Topic("cluster/" + id) }

// Broadcaster wakes the goroutines that wait for a topic. It passes no data: they read the database again, so a slow one blocks nobody
// and misses nothing.
type Broadcaster struct {
	mu        sync.Mutex
	listeners map[Topic]map[chan struct{}]struct{}
}

// Listen returns a channel that receives after any of the topics is notified, and a function that unsubscribes.
func (b *Broadcaster) Listen(topics ...Topic) (changed <-chan struct{}, stop func()) {
	listener := make(chan struct{}, 1)
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.listeners == nil {
		b.listeners = map[Topic]map[chan struct{}]struct{}{}
	}
	for _, topic := range topics {
		if b.listeners[topic] == nil {
			b.listeners[topic] = map[chan struct{}]struct{}{}
		}
		b.listeners[topic][listener] = struct{}{}
	}
	return listener, func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		for _, topic := range topics {
			delete(b.listeners[topic], listener)
			if len(b.listeners[topic]) == 0 {
				delete(b.listeners, topic)
			}
		}
	}
}

// Notify wakes the topics' listeners.
func (b *Broadcaster) Notify(topics ...Topic) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, topic := range topics {
		for listener := range b.listeners[topic] {
			select {
			case listener <- struct{}{}:
			default:
			}
		}
	}
}

func (b *Broadcaster) notifyAll() {
	b.mu.Lock()
	topics := slices.Collect(maps.Keys(b.listeners))
	b.mu.Unlock()
	b.Notify(topics...)
}
