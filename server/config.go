package server

import (
	"crypto/tls"
	"fmt"
	"log/slog"
	"runtime"
	"time"
)

// DefaultAddress is where a server listens unless told otherwise.
const DefaultAddress = "127.0.0.1:7447"

// Config holds a server's settings. Start from DefaultConfig.
type Config struct {
	// Workers is the number of cores that work is spread over.
	Workers int
	// SetThreads is runtime.GOMAXPROCS for a server that has its process to itself,
	// and otherwise nil. It keeps light streams prompt while long jobs fill every core.
	SetThreads func(int) int
	Limits     Limits
	// IdleTimeout ends a call whose client sends nothing, or reads nothing, for this long.
	IdleTimeout time.Duration
	// Grace is how long Shutdown lets calls finish.
	Grace time.Duration

	// ModelDir is the folder of stored models, which replicas may share. If it is empty, none can be stored.
	ModelDir string

	// Token, unless empty, is required by everything but health checks.
	Token string
	// TLS, unless nil, encrypts every connection.
	TLS *tls.Config
	// Plaintext allows listening beyond loopback without TLS.
	Plaintext bool
	// Pprof serves Go's profiles under /debug/pprof/.
	Pprof bool

	// Logger receives one record a call; nil discards them.
	Logger *slog.Logger
}

// Limits bound what clients may ask of a server.
type Limits struct {
	// Streams is the number of calls in progress, of all services.
	Streams int
	// Targets is the number of targets in one stream.
	Targets int
	// Points is the number of points attached to one target.
	Points int
	// Particles, PatchSize and BankFilters bound one target's configuration.
	Particles, PatchSize, BankFilters int
	// Pixels is the width times height of one image.
	Pixels int
	// MessageBytes is the size of one request message.
	MessageBytes int64
	// Models is the number of stored models.
	Models int
	// TrainingBytes is what one training call keeps of its examples.
	TrainingBytes int64
	// MemoryBytes is what all calls together may hold: flow-control windows,
	// messages, decoded images, targets and snapshots.
	MemoryBytes int64
}

// DefaultConfig returns settings for loopback use, with room for raw 8K frames.
func DefaultConfig() Config {
	return Config{
		Workers: runtime.GOMAXPROCS(0),
		Limits: Limits{
			Streams: 256, Targets: 256, Points: 4096, Models: 1000,
			Particles: 50_000, PatchSize: 64, BankFilters: 4096,
			Pixels:       1 << 26,
			MessageBytes: 160 << 20, TrainingBytes: 1 << 30, MemoryBytes: 4 << 30,
		},
		IdleTimeout: 5 * time.Minute,
		Grace:       10 * time.Second,
	}
}

func (c Config) validate() error {
	l := c.Limits
	for _, setting := range []struct {
		name  string
		value int64
	}{
		{"workers", int64(c.Workers)}, {"idle timeout", int64(c.IdleTimeout)}, {"grace time", int64(c.Grace)},
		{"stream limit", int64(l.Streams)}, {"target limit", int64(l.Targets)}, {"point limit", int64(l.Points)},
		{"particle limit", int64(l.Particles)}, {"patch size limit", int64(l.PatchSize)},
		{"bank limit", int64(l.BankFilters)}, {"pixel limit", int64(l.Pixels)}, {"model limit", int64(l.Models)},
		{"message limit", l.MessageBytes}, {"training limit", l.TrainingBytes}, {"memory limit", l.MemoryBytes},
	} {
		if setting.value <= 0 {
			return fmt.Errorf("the %s is %d; it must be above 0", setting.name, setting.value)
		}
	}
	return nil
}
