package client

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/eigentrack/eigentrack/internal/wire"
	"github.com/eigentrack/eigentrack/pkg/geom"
	"github.com/eigentrack/eigentrack/pkg/match"
	pb "github.com/eigentrack/eigentrack/proto/eigentrack/v1"
)

// Pattern is what Find looks for: a Template or a Model.
type Pattern interface{ put(*pb.FindRequest) }

// Template is one picture of a pattern. Its transparent pixels are ignored or,
// if it has a Mask of the same size, those where the mask is black.
type Template struct {
	Image Frame
	Mask  *Frame
}

func (t Template) put(request *pb.FindRequest) {
	template := &pb.Template{Image: t.Image.proto().GetImage()}
	if t.Mask != nil {
		template.Mask = t.Mask.proto().GetImage()
	}
	request.Pattern = &pb.FindRequest_Template{Template: template}
}

// Model is the Name of a model that the server stores or, if that is empty, a model's File.
type Model struct {
	Name string
	File []byte
}

func (m Model) put(request *pb.FindRequest) {
	request.Pattern = &pb.FindRequest_ModelFile{ModelFile: m.File}
	if m.Name != "" {
		request.Pattern = &pb.FindRequest_Model{Model: m.Name}
	}
}

// Found is the result of a search, and the time that the server spent on it without decoding.
type Found struct {
	match.Result
	SearchTime time.Duration
}

func (c *Client) matcher() pb.MatcherServiceClient { return pb.NewMatcherServiceClient(c.conn) }

// Find searches a scene. The server chooses the number of workers.
func (c *Client) Find(ctx context.Context, scene Frame, pattern Pattern, search match.Search) (Found, error) {
	request := wire.SearchProto(search)
	request.Scene = scene.proto().GetImage()
	pattern.put(request)
	stream, err := c.matcher().Find(ctx, request)
	if err != nil {
		return Found{}, wire.FromStatus(err)
	}
	var found *Found
	err = receiveAll(stream.Recv, func(part *pb.FindResponse) {
		if found == nil {
			found = &Found{wire.FindResult(part), time.Duration(part.GetSearchMs() * float64(time.Millisecond))}
		}
		if found.Map != nil {
			found.Map.Scores = append(found.Map.Scores, part.GetScores()...)
		}
	})
	if err != nil {
		return Found{}, err
	}
	if found == nil || found.Map != nil && len(found.Map.Scores) != found.Map.Width*found.Map.Height {
		return Found{}, errIncomplete
	}
	return *found, nil
}

var errIncomplete = errors.New("the server ended the call without its whole answer")

// receiveAll hands every response of a stream to use.
func receiveAll[Response any](receive func() (Response, error), use func(Response)) error {
	for {
		response, err := receive()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return wire.FromStatus(err)
		}
		use(response)
	}
}

// Classify scores a region of a picture against every class of a model, best
// first. The zero region is the whole picture, which must have the window's size.
func (c *Client) Classify(ctx context.Context, picture Frame, model Model, region geom.Region) ([]match.ClassScore, error) {
	request := &pb.ClassifyRequest{
		Image: picture.proto().GetImage(), Region: wire.RegionProto(region),
		Source: &pb.ClassifyRequest_ModelFile{ModelFile: model.File},
	}
	if model.Name != "" {
		request.Source = &pb.ClassifyRequest_Model{Model: model.Name}
	}
	response, err := c.matcher().Classify(ctx, request)
	var scores []match.ClassScore
	for _, class := range response.GetClasses() {
		scores = append(scores, match.ClassScore{Class: class.GetClassName(), Score: class.GetScore()})
	}
	return scores, wire.FromStatus(err)
}
