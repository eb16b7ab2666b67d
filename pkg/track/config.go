package track

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/eigentrack/eigentrack/pkg/filterbank"
	"github.com/eigentrack/eigentrack/pkg/internal/field"
	"github.com/eigentrack/eigentrack/pkg/internal/kernel"
)

// Limits on a Config.
const (
	MaxBasisSize   = 64
	MaxParticles   = 100_000
	MaxUpdateEvery = 64
)

// Preset chooses the tracking method.
type Preset int

const (
	// PresetDefault suits any video, and says when it has lost the target.
	PresetDefault Preset = iota
	// PresetPaper is the published tracker. It always reports Tracking.
	PresetPaper
)

var presetNames = []string{"default", "paper"}

// ParsePreset returns the preset with the given name, in any letter case.
func ParsePreset(name string) (Preset, error) {
	if i := slices.Index(presetNames, strings.ToLower(name)); i >= 0 {
		return Preset(i), nil
	}
	return 0, field.Invalid("preset", fmt.Sprintf("%q", name), "default or paper")
}

// String returns the name that ParsePreset reads.
func (p Preset) String() string {
	if p < 0 || int(p) >= len(presetNames) {
		return fmt.Sprint(int(p))
	}
	return presetNames[p]
}

// Config returns the preset's settings.
func (p Preset) Config() Config {
	if p == PresetPaper {
		return PaperConfig()
	}
	config := DefaultConfig()
	config.Preset = p
	return config
}

// Noise is the standard deviation of a particle's step in each parameter.
type Noise struct {
	// X and Y are pixels in the paper preset, and shares of the target's side,
	// √(width·height), in the default one.
	X, Y float64
	// Scale and Aspect are steps in ln √(width·height) and ln √(width/height).
	Scale float64
	// Rotation is in radians.
	Rotation float64
	Aspect   float64
	// Skew is the sideways shift for each pixel down.
	Skew float64
}

// Config holds a tracker's settings. Start from a preset's.
type Config struct {
	Preset Preset
	Bank   filterbank.Spec
	// PatchSize is the side of the patch that the target is warped to: 16, 32, 48 or 64.
	PatchSize int
	// BasisSize is the most eigenvectors that are kept.
	BasisSize int
	// Particles is the number of poses tried in each round of Condensation.
	Particles int
	// UpdateEvery is the number of patches gathered for each update of the eigenspace.
	UpdateEvery int
	// Forgetting, in (0, 1], scales the weight of the past at each update.
	Forgetting float64
	// Temperature T gives a particle the weight exp(−cost/T).
	Temperature float64
	Noise       Noise
	Seed        uint64
	// Workers is the most cores that one Update uses; 0 means all of them.
	Workers int
}

// DefaultConfig returns the settings that serve any video.
func DefaultConfig() Config {
	return Config{
		Bank:      filterbank.Spec{Kind: filterbank.Gaussian},
		PatchSize: 32, BasisSize: 16, Particles: 8, UpdateEvery: 5, Forgetting: 0.985, Temperature: 1,
		Noise: Noise{X: 0.024, Y: 0.024, Scale: 0.022, Rotation: 0.036, Aspect: 0.006, Skew: 0.01},
		Seed:  1,
	}
}

// PaperConfig returns the published tracker, set for the Dudek sequence.
func PaperConfig() Config {
	return Config{
		Preset: PresetPaper, Bank: filterbank.Spec{Kind: filterbank.Gabor},
		PatchSize: 32, BasisSize: 16, Particles: 4000, UpdateEvery: 10, Forgetting: 0.99, Temperature: 0.25,
		Noise: Noise{X: 11, Y: 9, Scale: 0.0145, Rotation: 0.05},
		Seed:  1,
	}
}

// FieldError names a setting, or a part of a region, that cannot be used.
type FieldError = field.Error

// Validate returns a *FieldError for the first setting that is out of range.
func (c Config) Validate() error {
	if _, err := ParsePreset(c.Preset.String()); err != nil {
		return err
	}
	if !slices.Contains(kernel.Sides, c.PatchSize) {
		return field.Invalid("patch_size", c.PatchSize, "16, 32, 48 or 64")
	}
	maxShift := 1.0
	if c.Preset == PresetPaper {
		maxShift = 1000
	}
	return cmp.Or(
		field.In("bank", c.Bank.Validate()),
		field.Within("basis_size", c.BasisSize, 0, MaxBasisSize),
		field.Within("particles", c.Particles, 1, MaxParticles),
		field.Within("update_every", c.UpdateEvery, 1, MaxUpdateEvery),
		field.Within("forgetting", c.Forgetting, 0.001, 1),
		field.Within("temperature", c.Temperature, 1e-6, 1e6),
		field.Within("noise.x", c.Noise.X, 0, maxShift),
		field.Within("noise.y", c.Noise.Y, 0, maxShift),
		field.Within("noise.scale", c.Noise.Scale, 0, 1),
		field.Within("noise.rotation", c.Noise.Rotation, 0, 1),
		field.Within("noise.aspect", c.Noise.Aspect, 0, 1),
		field.Within("noise.skew", c.Noise.Skew, 0, 1),
		field.Within("workers", c.Workers, 0, 1<<16),
	)
}

// StateBytes returns an upper bound on the memory that one target keeps.
func (c Config) StateBytes() int {
	// Learning holds the basis twice, beside the patches that it adds.
	bytes := 4*c.PatchSize*c.PatchSize*(3*(c.BasisSize+c.UpdateEvery)+8) + 128*c.Particles + 64<<10
	for _, k := range c.Bank.Kernels {
		bytes += 16 * len(k.Taps)
	}
	if c.Preset == PresetDefault {
		bytes += guidedBytes
	}
	return bytes
}

// KernelPath names the vector kernels in use: "avx512", "avx2" or "go". Setting
// EIGENTRACK_KERNEL to one that the processor has chooses it.
func KernelPath() string { return kernel.Active().String() }
