package client

import (
	"image"
	"time"

	"github.com/eigentrack/eigentrack/internal/wire"
	"github.com/eigentrack/eigentrack/pkg/frame"
	"github.com/eigentrack/eigentrack/pkg/geom"
	"github.com/eigentrack/eigentrack/pkg/track"
	pb "github.com/eigentrack/eigentrack/proto/eigentrack/v1"
)

// Frame is one picture to track in.
type Frame struct {
	// ID comes back in the frame's result.
	ID uint64
	// Encoded is a JPEG or PNG file. If it is empty, Raw is sent.
	Encoded []byte
	Raw     frame.Raw
	// Time is the capture time, from any origin. It counts only if HasTime is set.
	Time    time.Duration
	HasTime bool
}

func (f Frame) proto() *pb.Frame {
	message := &pb.Frame{Id: f.ID, Image: &pb.Image{Data: f.Encoded}}
	if len(f.Encoded) == 0 {
		message.Image = wire.RawProto(f.Raw)
	}
	if f.HasTime {
		message.TimeNs = new(f.Time.Nanoseconds())
	}
	return message
}

// Command is a change to one target, or a question about it.
type Command = *pb.Command

// Add starts a target in the frame it is sent with. The points, also in that
// frame, come back carried by the target's pose.
func Add(id uint32, region geom.Region, config track.Config, points ...geom.Point) Command {
	return &pb.Command{Target: id, Action: &pb.Command_Add{Add: &pb.AddTarget{
		Region: wire.RegionProto(region), Config: wire.TrackerConfigProto(config), Points: wire.PointsProto(points),
	}}}
}

// Correct says where a target really is in the frame it is sent with.
func Correct(id uint32, region geom.Region) Command {
	return &pb.Command{Target: id, Action: &pb.Command_Correct{Correct: &pb.CorrectTarget{Region: wire.RegionProto(region)}}}
}

// Remove ends a target.
func Remove(id uint32) Command {
	return &pb.Command{Target: id, Action: &pb.Command_Remove{Remove: &pb.RemoveTarget{}}}
}

// Attach replaces a target's points with positions in the frame it is sent
// with, or else in the last tracked frame.
func Attach(id uint32, points ...geom.Point) Command {
	return &pb.Command{Target: id, Action: &pb.Command_Attach{Attach: &pb.AttachPoints{Points: wire.PointsProto(points)}}}
}

// GetAppearance asks for what a target has learned.
func GetAppearance(id uint32) Command {
	return &pb.Command{Target: id, Action: &pb.Command_Appearance{Appearance: &pb.GetAppearance{}}}
}

// Result answers one Send, Skip or Do.
type Result struct {
	FrameID uint64
	// Targets holds every target, by rising id, if the frame was tracked.
	Targets []Target
	// Dropped says that the frame gave way to a newer one, in live mode.
	Dropped bool
	// Err says why the frame could not be used.
	Err error
	// Refused holds an *Error for each command that had no effect.
	Refused     []error
	Appearances []Appearance
	// QueueTime and DecodeTime are the server's.
	QueueTime, DecodeTime time.Duration
}

// Target is where one target is in one frame.
type Target struct {
	ID uint32
	track.Estimate
	// Points are the attached points, carried to this frame.
	Points []geom.Point
	// TrackTime is the server's time on this target, without decoding.
	TrackTime time.Duration
}

// Appearance is a target's mean patch and eigenimages, strongest first.
type Appearance struct {
	ID          uint32
	Mean        *image.Gray
	Eigenimages []*image.Gray
}

func newResult(message *pb.Result) *Result {
	result := &Result{
		FrameID: message.GetFrameId(), Dropped: message.Dropped,
		QueueTime: wire.Duration(message.QueueMs), DecodeTime: wire.Duration(message.DecodeMs),
	}
	if message.Error != nil {
		result.Err = wire.FromErrorProto(message.Error)
	}
	for _, e := range message.Estimates {
		result.Targets = append(result.Targets, Target{e.Target, wire.Estimate(e), wire.Points(e.Points), wire.Duration(e.TrackMs)})
	}
	for _, refusal := range message.CommandErrors {
		result.Refused = append(result.Refused, wire.FromErrorProto(refusal.Error))
	}
	for _, a := range message.Appearances {
		appearance := Appearance{ID: a.Target, Mean: wire.Gray(a.Mean)}
		for _, eigenimage := range a.Eigenimages {
			appearance.Eigenimages = append(appearance.Eigenimages, wire.Gray(eigenimage))
		}
		result.Appearances = append(result.Appearances, appearance)
	}
	return result
}
