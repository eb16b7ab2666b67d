package track

import (
	"cmp"
	"fmt"
	"math"

	"github.com/eigentrack/eigentrack/pkg/filterbank"
	"github.com/eigentrack/eigentrack/pkg/frame"
)

// snapshotVersion numbers the order of the fields in the store methods.
const snapshotVersion = 1

// MarshalBinary returns the tracker's whole state. A tracker restored from it
// goes on to give the same poses, on the same kernel path.
func (t *Tracker) MarshalBinary() ([]byte, error) {
	a := &archive{data: make([]byte, 0, t.config.StateBytes()*2/3)} // room for a preset's state, so that it is not copied to grow
	storeHeader(a, &t.config)
	t.store(a)
	return a.data, a.err
}

// Restore rebuilds a tracker from MarshalBinary's data, which need not be
// trusted. workers becomes Config.Workers.
func Restore(data []byte, workers int) (*Tracker, error) {
	a, config := &archive{data: data, reading: true}, Config{Workers: workers}
	if storeHeader(a, &config); a.err != nil {
		return nil, fmt.Errorf("stored tracker: %w", a.err)
	}
	t, err := newTracker(config)
	if err != nil {
		return nil, fmt.Errorf("stored tracker: %w", err)
	}
	if t.store(a); a.err != nil {
		return nil, fmt.Errorf("stored tracker: %w", a.err)
	}
	if len(a.data) > 0 {
		return nil, fmt.Errorf("stored tracker: %d bytes follow its end", len(a.data))
	}
	return t, nil
}

func storeHeader(a *archive, c *Config) {
	version := uint32(snapshotVersion)
	if a.fixed(&version); version != snapshotVersion {
		a.err = fmt.Errorf("its format is version %d, and this release reads version %d", version, snapshotVersion)
	}
	bank, noise := &c.Bank, &c.Noise
	for _, n := range []*int{
		(*int)(&c.Preset), &c.PatchSize, &c.BasisSize, &c.Particles, &c.UpdateEvery,
		(*int)(&bank.Kind), &bank.Scales, &bank.Orientations,
	} {
		a.count(n, math.MaxInt32)
	}
	a.fixed(&c.Seed, &c.Forgetting, &c.Temperature, &bank.MinScale, &bank.MaxScale,
		&noise.X, &noise.Y, &noise.Scale, &noise.Rotation, &noise.Aspect, &noise.Skew)
	kernels := len(bank.Kernels)
	if a.count(&kernels, filterbank.MaxKernels); a.reading && kernels > 0 {
		bank.Kernels = make([]filterbank.Kernel, kernels)
	}
	for i := range bank.Kernels {
		k := &bank.Kernels[i]
		a.count(&k.Width, filterbank.MaxTaps)
		a.count(&k.Height, filterbank.MaxTaps)
		length(a, &k.Taps, 1, filterbank.MaxTaps)
		a.fixed(k.Taps)
	}
}

func (t *Tracker) store(a *archive) {
	source, err := t.source.MarshalBinary()
	if a.fixed(source); a.err == nil {
		a.err = cmp.Or(err, t.source.UnmarshalBinary(source))
	}
	a.count(&t.size.X, frame.MaxSide)
	a.count(&t.size.Y, frame.MaxSide)
	a.count((*int)(&t.state), int(Lost))
	a.fixed(&t.clock.known)
	a.numbers(&t.clock.last, &t.clock.interval, &t.confidence)
	a.require(t.size.X > 0 && t.size.Y > 0 && t.confidence >= 0 && t.confidence <= 1)
	a.poses(&t.pose, &t.first)
	t.space.store(a)
	t.method.store(a)
}

// poses moves poses that some frame could allow.
func (a *archive) poses(poses ...*pose) {
	allowed := limitsIn(largestFrame)
	for _, p := range poses {
		a.floats(p[:])
		for i, value := range allowed.clamp(*p) {
			a.require(math.Abs(value-p[i]) < 1e-6)
		}
	}
}

func (e *eigenspace) store(a *archive) {
	m := e.model
	length(a, &m.Singular, 1, m.MaxRank)
	length(a, &m.Basis, e.dim, m.MaxRank)
	length(a, &e.pending, e.dim, e.updateEvery)
	a.numbers(&m.Count, &m.Scatter)
	a.require(len(m.Basis) == len(m.Singular)*e.dim && m.Count > 0)
	a.floats(m.Singular)
	a.planes(m.Mean, m.Basis, e.pending)
}
