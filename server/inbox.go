package server

import (
	"context"
	"sync"
	"time"

	pb "github.com/eigentrack/eigentrack/proto/eigentrack/v1"
)

const (
	// readAhead is how many requests that cannot be dropped may wait. Two keep
	// the tracker fed; beyond them flow control makes the client wait.
	readAhead = 2
	// maxWaiting bounds the dropped frames that wait to be reported.
	maxWaiting = 1024
)

// request is a decoded request on its way to the tracker, or the end of the stream.
type request struct {
	*pb.TrackRequest
	message   *message // holds the pixels; nil once dropped
	arrived   time.Time
	droppable bool
	end       error
}

func (r *request) dropped() bool { return r.message == nil }

// inbox carries a stream's requests from its reader to its tracker, in order.
type inbox struct {
	mu      sync.Mutex
	waiting []*request
	firm    int      // waiting requests that cannot be dropped
	newest  *request // the waiting frame that a newer one would replace

	arrived, taken chan struct{}
}

func newInbox() *inbox {
	return &inbox{arrived: make(chan struct{}, 1), taken: make(chan struct{}, 1)}
}

func notify(signal chan struct{}) {
	select {
	case signal <- struct{}{}:
	default:
	}
}

// awaitRoom returns when another request may be read.
func (b *inbox) awaitRoom(ctx context.Context) error {
	for {
		b.mu.Lock()
		room := b.firm < readAhead && len(b.waiting) < maxWaiting
		b.mu.Unlock()
		if room {
			return nil
		}
		select {
		case <-b.taken:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// put adds a request. A frame takes the place of a waiting droppable one, which
// keeps its turn only to be reported.
func (b *inbox) put(r *request) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if old := b.newest; old != nil && r.GetFrame() != nil {
		old.message.free()
		old.message, b.newest = nil, nil
		old.TrackRequest = &pb.TrackRequest{Frame: &pb.Frame{Id: old.Frame.Id}, Snapshot: old.Snapshot}
	}
	if r.droppable {
		b.newest = r
	} else {
		b.firm++
	}
	b.waiting = append(b.waiting, r)
	notify(b.arrived)
}

// take removes the oldest request, or returns nil if none waits.
func (b *inbox) take() *request {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.waiting) == 0 {
		return nil
	}
	r := b.waiting[0]
	b.waiting[0], b.waiting = nil, b.waiting[1:]
	if r == b.newest {
		b.newest = nil
	} else if !r.droppable {
		b.firm--
	}
	notify(b.taken)
	return r
}
