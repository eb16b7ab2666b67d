package wire

import (
	"strings"

	"github.com/eigentrack/eigentrack/pkg/geom"
	"github.com/eigentrack/eigentrack/pkg/match"
	pb "github.com/eigentrack/eigentrack/proto/eigentrack/v1"
)

// namedEnum pairs each value of a protobuf enum, such as METHOD_MEAN_TEMPLATE, with
// the library's name for it, "mean-template". The unspecified value is the empty name.
func namedEnum[Library ~string, Proto ~int32](names map[int32]string) enum[Library, Proto] {
	pairs := enum[Library, Proto]{"": 0}
	for number, name := range names {
		if _, name, _ = strings.Cut(name, "_"); number != 0 {
			pairs[Library(strings.ReplaceAll(strings.ToLower(name), "_", "-"))] = Proto(number)
		}
	}
	return pairs
}

var (
	methods    = namedEnum[match.Method, pb.Method](pb.Method_name)
	codings    = namedEnum[match.Coding, pb.Coding](pb.Coding_name)
	selections = namedEnum[match.Selection, pb.Selection](pb.Selection_name)
)

// TrainOptions returns the options in a message. It leaves ranges to Options.Validate.
func TrainOptions(o *pb.TrainOptions) (match.Options, error) {
	options := match.Options{
		Width: int(o.GetWidth()), Height: int(o.GetHeight()), Resolution: int(o.GetResolution()),
		Mirror: o.GetMirror(), LocalContrast: o.GetLocalContrast(),
		Building: int(o.GetBuilding()), NoiseFloor: o.GetNoiseFloor(), PeakWidth: o.GetPeakWidth(),
		Components: int(o.GetComponents()), Clusters: int(o.GetClusters()), ResidualFactor: o.GetResidualFactor(),
		Units: int(o.GetUnits()), Seed: o.GetSeed(),
	}
	var known bool
	if options.Method, known = methods.fromProto(o.GetMethod()); !known {
		return options, Invalid("method", o.GetMethod(), "a Method")
	}
	if options.Coding, known = codings.fromProto(o.GetCoding()); !known {
		return options, Invalid("coding", o.GetCoding(), "a Coding")
	}
	if options.Selection, known = selections.fromProto(o.GetSelection()); !known {
		return options, Invalid("selection", o.GetSelection(), "a Selection")
	}
	if o.GetBank() == nil {
		return options, nil
	}
	bank, err := Bank(o.GetBank())
	options.Bank = &bank
	return options, err
}

// TrainOptionsProto returns o as a message, which has no threshold.
func TrainOptionsProto(o match.Options) *pb.TrainOptions {
	message := &pb.TrainOptions{
		Method: methods.toProto(o.Method), Width: count(o.Width), Height: count(o.Height), Resolution: count(o.Resolution),
		Mirror: o.Mirror, LocalContrast: o.LocalContrast,
		Coding: codings.toProto(o.Coding), Building: count(o.Building), Selection: selections.toProto(o.Selection),
		NoiseFloor: o.NoiseFloor, PeakWidth: o.PeakWidth,
		Components: count(o.Components), Clusters: count(o.Clusters), ResidualFactor: o.ResidualFactor,
		Units: count(o.Units), Seed: o.Seed,
	}
	if o.Bank != nil {
		message.Bank = BankProto(*o.Bank)
	}
	return message
}

// Labels returns the labels in a list of messages.
func Labels(labels []*pb.Label) ([]match.Label, error) {
	for _, label := range labels {
		if label.GetPlace() == nil {
			return nil, Invalid("label.place", "absent", "a point or a region")
		}
	}
	return convertAll(labels, func(label *pb.Label) match.Label {
		if point := label.GetPoint(); point != nil {
			return match.Label{Class: label.GetClassName(), Region: geom.Region{X: point.GetX(), Y: point.GetY()}}
		}
		return match.Label{Class: label.GetClassName(), Region: Region(label.GetRegion())}
	}), nil
}

// LabelsProto returns labels as messages. A region of no size is a point to the server too.
func LabelsProto(labels []match.Label) []*pb.Label {
	return convertAll(labels, func(label match.Label) *pb.Label {
		return &pb.Label{ClassName: label.Class, Place: &pb.Label_Region{Region: RegionProto(label.Region)}}
	})
}

// ModelInfo returns the description in a message, which has no scales.
func ModelInfo(info *pb.ModelInfo) match.Info {
	method, _ := methods.fromProto(info.GetMethod()) // empty for a later release's method
	return match.Info{
		Method: method, Width: int(info.GetWidth()), Height: int(info.GetHeight()),
		Classes: info.GetClasses(), Examples: int(info.GetExamples()), Threshold: info.GetThreshold(),
	}
}

// ModelInfoProto describes a model whose file has the given size.
func ModelInfoProto(name string, info match.Info, bytes int) *pb.ModelInfo {
	return &pb.ModelInfo{
		Name: name, Method: methods.toProto(info.Method), Width: count(info.Width), Height: count(info.Height),
		Classes: info.Classes, Examples: count(info.Examples), Threshold: info.Threshold, SizeBytes: uint64(bytes),
	}
}

// Search returns the settings in a request.
func Search(r *pb.FindRequest) match.Search {
	return match.Search{
		Angles: match.Range{Min: r.GetAngles().GetMin(), Max: r.GetAngles().GetMax()},
		Scales: match.Range{Min: r.GetScales().GetMin(), Max: r.GetScales().GetMax()},
		Region: Region(r.GetRegion()), Threshold: r.Threshold, MaxMatches: int(r.GetMaxMatches()), ScoreMap: r.GetScoreMap(),
	}
}

// SearchProto returns a request with these settings, but no scene or pattern.
func SearchProto(s match.Search) *pb.FindRequest {
	return &pb.FindRequest{
		Angles: &pb.Range{Min: s.Angles.Min, Max: s.Angles.Max}, Scales: &pb.Range{Min: s.Scales.Min, Max: s.Scales.Max},
		Region: RegionProto(s.Region), Threshold: s.Threshold, MaxMatches: count(s.MaxMatches), ScoreMap: s.ScoreMap,
	}
}

// FindResult returns the matches in a first response, and its score map with no scores yet.
func FindResult(r *pb.FindResponse) match.Result {
	result := match.Result{Matches: convertAll(r.GetMatches(), func(m *pb.Match) match.Match {
		found := match.Match{Centre: geom.Point{X: m.GetX(), Y: m.GetY()}, Angle: m.GetAngle(), Scale: m.GetScale(), Score: m.GetScore(), Class: m.GetClassName()}
		copy(found.Corners[:], Points(m.GetCorners()))
		return found
	})}
	if grid := r.GetGrid(); grid != nil {
		result.Map = &match.ScoreMap{Width: int(grid.GetWidth()), Height: int(grid.GetHeight()), Origin: Point(grid.GetOrigin()), Step: grid.GetStep()}
	}
	return result
}

// FindResultProto returns the first response for a result.
func FindResultProto(result match.Result) *pb.FindResponse {
	response := &pb.FindResponse{Matches: convertAll(result.Matches, func(m match.Match) *pb.Match {
		return &pb.Match{X: m.Centre.X, Y: m.Centre.Y, Angle: m.Angle, Scale: m.Scale, Score: m.Score, ClassName: m.Class, Corners: PointsProto(m.Corners[:])}
	})}
	if m := result.Map; m != nil {
		response.Grid = &pb.ScoreGrid{Width: count(m.Width), Height: count(m.Height), Origin: PointProto(m.Origin), Step: m.Step}
	}
	return response
}

// ExamplePrefix starts the message of a refusal of one training example, counted from 1.
const ExamplePrefix = "example %d:"
