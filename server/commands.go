package server

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"reflect"
	"slices"
	"time"

	"github.com/eigentrack/eigentrack/internal/wire"
	"github.com/eigentrack/eigentrack/pkg/frame"
	"github.com/eigentrack/eigentrack/pkg/geom"
	"github.com/eigentrack/eigentrack/pkg/track"
	pb "github.com/eigentrack/eigentrack/proto/eigentrack/v1"
)

const (
	// commandsPerTarget bounds a request's commands: one of each kind for every target.
	commandsPerTarget = 5
	// pointBytes is what an attached point costs, kept and in a result.
	pointBytes = 128
	// farthestPoint keeps carried points finite, in pixels.
	farthestPoint = 1e9
	// particlePixelCost is a first guess at tracking time, until it has been measured.
	particlePixelCost = time.Nanosecond
)

// needsPose reports whether a command waits until its frame has been tracked.
func needsPose(command *pb.Command) bool {
	return command.GetAttach() != nil || command.GetAppearance() != nil
}

// apply carries out one command. f is nil if the request had no usable frame.
func (s *session) apply(ctx context.Context, f *frame.Frame, command *pb.Command, result *pb.Result) error {
	index, exists := s.find(command.Target)
	switch {
	case command.Action == nil:
		return wire.Invalid("action", "missing", "add, correct, remove, attach or appearance")
	case f == nil && (command.GetAdd() != nil || command.GetCorrect() != nil):
		return wire.Invalid("frame", "missing or unusable", "the frame that the region is in, in the same request")
	case command.GetAdd() != nil:
		return s.add(ctx, f, command.Target, command.GetAdd())
	case !exists:
		return wire.Errorf(pb.Reason_REASON_NOT_FOUND, "the stream has no such target; add it first")
	}
	t := s.targets[index]
	switch action := command.Action.(type) {
	case *pb.Command_Correct:
		return s.server.cpu.run(ctx, laneFor(t.cost), func(int) (err error) {
			t.took = timeTracking(f, func() { err = t.tracker.Correct(f, wire.Region(action.Correct.Region)) })
			t.placed = t.placed || err == nil
			return err
		})
	case *pb.Command_Remove:
		s.targets = slices.Delete(s.targets, index, index+1)
		s.hold.shrink(t.bytes + pointBytes*len(t.points))
		s.server.metrics.targets[t.state].Dec()
	case *pb.Command_Attach:
		return s.attach(t, wire.Points(action.Attach.Points), t.tracker.Estimate().Affine.Inverse())
	case *pb.Command_Appearance:
		mean, eigenimages := t.tracker.Appearance()
		appearance := &pb.Appearance{Target: t.id, Mean: wire.GrayProto(mean)}
		for _, eigenimage := range eigenimages {
			appearance.Eigenimages = append(appearance.Eigenimages, wire.GrayProto(eigenimage))
		}
		result.Appearances = append(result.Appearances, appearance)
	}
	return nil
}

func (s *session) find(id uint32) (index int, exists bool) {
	return slices.BinarySearchFunc(s.targets, id, func(t *target, id uint32) int { return cmp.Compare(t.id, id) })
}

func (s *session) add(ctx context.Context, f *frame.Frame, id uint32, add *pb.AddTarget) error {
	config, err := wire.TrackerConfig(add.Config)
	if err != nil {
		return err
	}
	// A preset's bank is built once; any other may take long, and each client can bring new ones.
	lane, preset := laneSlow, config.Preset.Config()
	if config.PatchSize == preset.PatchSize && reflect.DeepEqual(config.Bank, preset.Bank) {
		lane = laneLight
	}
	return s.insert(id, config, wire.Points(add.Points), func(t *target) error {
		return s.server.cpu.run(ctx, lane, func(workers int) (err error) {
			config.Workers, t.placed = workers, true
			t.took = timeTracking(f, func() { t.tracker, err = track.New(f, wire.Region(add.Region), config) })
			return err
		})
	})
}

// insert checks a new target against the limits, reserves its memory, and lets
// start give it its tracker. On an error the session is as it was.
func (s *session) insert(id uint32, config track.Config, points []geom.Point, start func(*target) error) error {
	index, exists := s.find(id)
	if exists {
		return wire.Errorf(pb.Reason_REASON_ALREADY_EXISTS, "the id is in use; correct that target, remove it, or choose another id")
	}
	limits := s.server.config.Limits
	if err := cmp.Or(
		checkLimit("targets", len(s.targets)+1, limits.Targets),
		checkLimit("particles", config.Particles, limits.Particles),
		checkLimit("patch_size", config.PatchSize, limits.PatchSize),
		config.Validate(),
		checkLimit("bank filters", config.Bank.Len(), limits.BankFilters),
	); err != nil {
		return err
	}
	t := &target{
		id: id, bytes: config.StateBytes(),
		cost: particlePixelCost * time.Duration(config.Particles*config.PatchSize*config.PatchSize),
	}
	if err := s.hold.grow(t.bytes); err != nil {
		return err
	}
	err := s.attach(t, points, geom.Identity())
	if err == nil {
		err = start(t)
	}
	if err != nil {
		s.hold.shrink(t.bytes + pointBytes*len(t.points))
		return err
	}
	t.state = t.tracker.Estimate().State
	s.server.metrics.targets[t.state].Inc()
	s.targets = slices.Insert(s.targets, index, t)
	return nil
}

// attach replaces a target's points. toFirst takes them to its first frame.
func (s *session) attach(t *target, points []geom.Point, toFirst geom.Affine) error {
	if err := checkLimit("points", len(points), s.server.config.Limits.Points); err != nil {
		return err
	}
	for i, given := range points {
		points[i] = toFirst.Apply(given)
		if !(math.Abs(points[i].X) <= farthestPoint && math.Abs(points[i].Y) <= farthestPoint) {
			return wire.Invalid(fmt.Sprintf("points[%d]", i), given, "a finite position near the frame")
		}
	}
	if err := s.hold.grow(pointBytes * len(points)); err != nil {
		return err
	}
	s.hold.shrink(pointBytes * len(t.points))
	t.points = points
	return nil
}

func checkLimit(field string, given, allowed int) error {
	if given > allowed {
		return wire.OverLimit(field, given, allowed)
	}
	return nil
}
