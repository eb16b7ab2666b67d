package track

import (
	"slices"
	"strings"
	"testing"

	"github.com/eigentrack/eigentrack/pkg/filterbank"
	"github.com/eigentrack/eigentrack/pkg/internal/kernel"
)

func marshal(t testing.TB, tracker *Tracker) []byte {
	t.Helper()
	data, err := tracker.MarshalBinary()
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func restore(t *testing.T, data []byte) *Tracker {
	t.Helper()
	tracker, err := Restore(data, 1)
	if err != nil {
		t.Fatal(err)
	}
	return tracker
}

func TestRestoringAtEveryFrameChangesNothing(t *testing.T) {
	onBothPresets(t, func(t *testing.T, config Config) {
		steady, restored := start(t, config), start(t, config)
		for i := 1; i < 45; i++ {
			f := clipFrame(i)
			if i >= 20 && i < 28 {
				f = emptyScene()
			} else if i >= 28 {
				f = clipFrame(i + 40)
			}
			restored = restore(t, marshal(t, restored))
			if got, want := restored.Update(f), steady.Update(f); got != want {
				t.Fatalf("frame %d: got %+v, want %+v", i, got, want)
			}
		}
	})
}

func TestASnapshotResumesOnAnotherKernelPath(t *testing.T) {
	tracker := start(t, DefaultConfig())
	play(tracker, 1, 20)
	defer kernel.Use(kernel.Go)()
	expectOn(t, play(restore(t, marshal(t, tracker)), 20, 30)[9], clip.Corners(29), 1.5)
}

func TestDamagedSnapshotsAreRefused(t *testing.T) {
	data := marshal(t, start(t, DefaultConfig()))
	for cause, damaged := range map[string][]byte{
		"version 9":      slices.Concat([]byte{9}, data[1:]),
		"too small":      data[:len(data)-1],
		"follow its end": slices.Concat(data, []byte{0}),
		"out of range":   slices.Concat(data[:len(data)-4], []byte{0, 0, 0xc0, 0x7f}),
	} {
		if _, err := Restore(damaged, 1); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
}

// FuzzRestore overwrites part of a sound snapshot, as a whole one is too large to mutate well.
func FuzzRestore(f *testing.F) {
	small := quickPaper()
	small.Particles, small.PatchSize = 5, 16
	small.Bank = filterbank.Spec{Kind: filterbank.Custom, Kernels: []filterbank.Kernel{{Width: 2, Height: 1, Taps: []complex128{1, -1i}}}}
	var sound [][]byte
	for _, config := range []Config{small, DefaultConfig()} {
		tracker := start(f, config)
		play(tracker, 1, 8)
		sound = append(sound, marshal(f, tracker))
	}
	for offset := range uint32(60) {
		f.Add(offset%2 == 0, offset*7, []byte{0x40, 0x42})
	}
	f.Fuzz(func(t *testing.T, guided bool, offset uint32, patch []byte) {
		data := slices.Clone(sound[0])
		if guided {
			data = slices.Clone(sound[1])
		}
		copy(data[int(offset%uint32(len(data))):], patch)
		tracker, err := Restore(data, 1)
		if err != nil || tracker.Config().Particles > 1000 {
			return
		}
		tracker.Appearance()
		for _, e := range append(play(tracker, 8, 13), tracker.Update(emptyScene()), tracker.Update(emptyScene())) {
			expectFinite(t, e)
		}
	})
}
