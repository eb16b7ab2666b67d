package server

import (
	"context"
	"fmt"
	"sync"

	"github.com/eigentrack/eigentrack/internal/wire"
	pb "github.com/eigentrack/eigentrack/proto/eigentrack/v1"
)

// memory is the budget of bytes that calls reserve before they allocate.
type memory struct {
	limit int64
	mu    sync.Mutex
	used  int64
}

// hold is one owner's share of the budget. It is safe for concurrent use.
type hold struct {
	memory   *memory
	bytes    int64
	released bool
}

func (m *memory) hold() *hold { return &hold{memory: m} }

func (m *memory) reserved() int64 {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.used
}

// grow reserves more, or refuses at once.
func (h *hold) grow(bytes int) error {
	m, more := h.memory, int64(bytes)
	m.mu.Lock()
	defer m.mu.Unlock()
	switch {
	case h.released:
		return context.Canceled
	case more > m.limit-h.bytes:
		return wire.OverLimit("memory bytes", h.bytes+more, m.limit)
	case more > m.limit-m.used:
		return overloaded("memory bytes", m.used+more, m.limit)
	}
	h.bytes += more
	m.used += more
	return nil
}

// shrink gives back part of what grow reserved.
func (h *hold) shrink(bytes int) {
	h.memory.mu.Lock()
	defer h.memory.mu.Unlock()
	less := min(int64(bytes), h.bytes)
	h.bytes -= less
	h.memory.used -= less
}

// release gives back everything, for good.
func (h *hold) release() {
	h.memory.mu.Lock()
	defer h.memory.mu.Unlock()
	h.memory.used -= h.bytes
	h.bytes, h.released = 0, true
}

// overloaded returns the refusal of a call that would fit if others ended.
func overloaded(field string, given, allowed int64) error {
	err := wire.OverLimit(field, given, allowed)
	err.Reason = pb.Reason_REASON_OVERLOADED
	err.Message = fmt.Sprintf("the server is full: this would make %d %s, and its limit is %d; try again later", given, field, allowed)
	return err
}
