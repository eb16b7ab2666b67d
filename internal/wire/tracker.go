package wire

import (
	"time"

	"github.com/eigentrack/eigentrack/pkg/geom"
	"github.com/eigentrack/eigentrack/pkg/track"
	pb "github.com/eigentrack/eigentrack/proto/eigentrack/v1"
)

var presets = enum[track.Preset, pb.Preset]{
	track.PresetDefault: pb.Preset_PRESET_DEFAULT,
	track.PresetPaper:   pb.Preset_PRESET_PAPER,
}

var states = enum[track.State, pb.TargetState]{
	track.Tracking:  pb.TargetState_TARGET_STATE_TRACKING,
	track.Uncertain: pb.TargetState_TARGET_STATE_UNCERTAIN,
	track.Lost:      pb.TargetState_TARGET_STATE_LOST,
}

// TrackerConfig returns a message's preset with the fields that it sets. It
// leaves ranges to Config.Validate.
func TrackerConfig(message *pb.TrackerConfig) (track.Config, error) {
	if message == nil {
		return track.DefaultConfig(), nil
	}
	preset, ok := presets.fromProto(message.Preset)
	if message.Preset == pb.Preset_PRESET_UNSPECIFIED {
		preset = track.PresetDefault
	} else if !ok {
		return track.Config{}, Invalid("preset", message.Preset, "PRESET_DEFAULT or PRESET_PAPER")
	}
	config := preset.Config()
	override(&config.PatchSize, message.PatchSize)
	override(&config.BasisSize, message.BasisSize)
	override(&config.Particles, message.Particles)
	override(&config.UpdateEvery, message.UpdateEvery)
	override(&config.Forgetting, message.Forgetting)
	override(&config.Temperature, message.Temperature)
	override(&config.Seed, message.Seed)
	if noise := message.Noise; noise != nil {
		override(&config.Noise.X, noise.X)
		override(&config.Noise.Y, noise.Y)
		override(&config.Noise.Scale, noise.Scale)
		override(&config.Noise.Rotation, noise.Rotation)
		override(&config.Noise.Aspect, noise.Aspect)
		override(&config.Noise.Skew, noise.Skew)
	}
	var err error
	if message.Bank != nil {
		config.Bank, err = Bank(message.Bank)
	}
	return config, err
}

func override[To int | uint64 | float64, From uint32 | uint64 | float64](field *To, value *From) {
	if value != nil {
		*field = To(*value)
	}
}

// TrackerConfigProto returns every field of c but Workers, which is the server's to choose.
func TrackerConfigProto(c track.Config) *pb.TrackerConfig {
	return &pb.TrackerConfig{
		Preset: presets.toProto(c.Preset), Bank: BankProto(c.Bank),
		PatchSize: new(count(c.PatchSize)), BasisSize: new(count(c.BasisSize)),
		Particles: new(count(c.Particles)), UpdateEvery: new(count(c.UpdateEvery)),
		Forgetting: &c.Forgetting, Temperature: &c.Temperature, Seed: &c.Seed,
		Noise: &pb.Noise{
			X: &c.Noise.X, Y: &c.Noise.Y, Scale: &c.Noise.Scale,
			Rotation: &c.Noise.Rotation, Aspect: &c.Noise.Aspect, Skew: &c.Noise.Skew,
		},
	}
}

// EstimateProto returns e as a message, carrying points of the target's first frame by its pose.
func EstimateProto(target uint32, e track.Estimate, points []geom.Point, took time.Duration) *pb.Estimate {
	affine := e.Affine.Array()
	return &pb.Estimate{
		Target: target, State: states.toProto(e.State), Confidence: e.Confidence,
		Affine: affine[:], Corners: PointsProto(e.Corners[:]), Box: RegionProto(e.Corners.Box()),
		Points:  convertAll(points, func(p geom.Point) *pb.Point { return PointProto(e.Affine.Apply(p)) }),
		TrackMs: Milliseconds(took),
	}
}

// Estimate returns the estimate in a message.
func Estimate(message *pb.Estimate) track.Estimate {
	var m [6]float64
	copy(m[:], message.Affine)
	e := track.Estimate{
		Confidence: message.Confidence,
		Affine:     geom.Affine{A: m[0], B: m[1], TX: m[2], C: m[3], D: m[4], TY: m[5]},
	}
	copy(e.Corners[:], Points(message.Corners))
	var known bool
	if e.State, known = states.fromProto(message.State); !known {
		e.State = track.Uncertain
	}
	return e
}

// Milliseconds returns d in the API's unit.
func Milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

// Duration undoes Milliseconds.
func Duration(milliseconds float64) time.Duration {
	return time.Duration(milliseconds * float64(time.Millisecond))
}
