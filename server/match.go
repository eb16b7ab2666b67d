package server

import (
	"context"
	"fmt"
	"image"
	"slices"
	"time"

	"github.com/eigentrack/eigentrack/internal/wire"
	"github.com/eigentrack/eigentrack/pkg/frame"
	"github.com/eigentrack/eigentrack/pkg/match"
	pb "github.com/eigentrack/eigentrack/proto/eigentrack/v1"
)

// matcherService searches and classifies here, trains in match_train.go and keeps
// models in match_models.go.
type matcherService struct {
	pb.UnimplementedMatcherServiceServer
	server *Server
}

// matchCall is the memory and the frames that a call, or one example of it, has open.
type matchCall struct {
	*Server
	hold   *hold
	frames []*frame.Frame
}

func (m matcherService) begin() *matchCall {
	return &matchCall{Server: m.server, hold: m.server.memory.hold()}
}

func (c *matchCall) end() {
	for _, f := range c.frames {
		f.Release()
	}
	c.hold.release()
}

func (c *matchCall) open(ctx context.Context, field string, img *pb.Image) (*frame.Frame, error) {
	f, _, err := c.openFrame(ctx, c.hold, img, laneHeavy)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", field, err)
	}
	c.frames = append(c.frames, f)
	return f, nil
}

// finder is a template or a model.
type finder interface {
	Find(context.Context, *frame.Frame, match.Search) (match.Result, error)
	SearchBytes(scene image.Point, s match.Search) int
}

// Find implements pb.MatcherServiceServer.
func (m matcherService) Find(request *pb.FindRequest, stream pb.MatcherService_FindServer) error {
	ctx, c := stream.Context(), m.begin()
	defer c.end()
	scene, err := c.open(ctx, "scene", request.GetScene())
	if err != nil {
		return err
	}
	prepare, err := c.pattern(ctx, request)
	if err != nil {
		return err
	}
	var (
		result match.Result
		spent  time.Duration
	)
	err = c.cpu.run(ctx, laneHeavy, func(workers int) error {
		started, search := time.Now(), wire.Search(request)
		search.Workers = workers
		pattern, err := prepare()
		if err != nil {
			return err
		}
		if err := c.hold.grow(pattern.SearchBytes(scene.Size(), search)); err != nil {
			return err
		}
		result, err = pattern.Find(ctx, scene, search)
		spent = max(0, time.Since(started)-scene.DecodeTime())
		return err
	})
	if err != nil {
		return err
	}
	first := wire.FindResultProto(result)
	first.SearchMs = wire.Milliseconds(spent)
	if err := stream.Send(first); err != nil || result.Map == nil {
		return err
	}
	for scores := range slices.Chunk(result.Map.Scores, wire.ChunkBytes/4) {
		if err := stream.Send(&pb.FindResponse{Scores: scores}); err != nil {
			return err
		}
	}
	return nil
}

// pattern decodes a request's pattern, and returns the rest of its preparation,
// which is part of the search.
func (c *matchCall) pattern(ctx context.Context, request *pb.FindRequest) (func() (finder, error), error) {
	template := request.GetTemplate()
	if template == nil {
		if request.GetPattern() == nil {
			return nil, wire.Invalid("pattern", "absent", "a template, a model's name or a model's file")
		}
		model, _, err := c.model(request.GetModel(), request.GetModelFile())
		return func() (finder, error) { return model, nil }, err
	}
	picture, err := c.open(ctx, "template", template.GetImage())
	if err != nil {
		return nil, err
	}
	var mask *frame.Frame
	if template.GetMask() != nil {
		mask, err = c.open(ctx, "mask", template.GetMask())
	} else if size := picture.Size(); max(size.X, size.Y) <= match.MaxTemplateSide {
		mask, err = alphaMask(template.GetImage())
	}
	return func() (finder, error) { return match.NewTemplate(picture, mask) }, err
}

// alphaMask returns the opacity of an image that has been opened, or nil if it has none.
func alphaMask(img *pb.Image) (*frame.Frame, error) {
	switch format := img.GetFormat(); {
	case format == pb.ImageFormat_IMAGE_FORMAT_RGBA, format == pb.ImageFormat_IMAGE_FORMAT_BGRA:
		width, height := int(img.GetWidth()), int(img.GetHeight())
		return match.AlphaMask(&image.NRGBA{Pix: img.GetData(), Stride: max(4*width, int(img.GetStride())), Rect: image.Rect(0, 0, width, height)}), nil
	case format == pb.ImageFormat_IMAGE_FORMAT_UNSPECIFIED && frame.IsPNG(img.GetData()):
		decoded, err := frame.DecodeImage(img.GetData(), 0)
		if err != nil {
			return nil, err
		}
		return match.AlphaMask(decoded), nil
	}
	return nil, nil
}

// Classify implements pb.MatcherServiceServer.
func (m matcherService) Classify(ctx context.Context, request *pb.ClassifyRequest) (*pb.ClassifyResponse, error) {
	c := m.begin()
	defer c.end()
	model, _, err := c.model(request.GetModel(), request.GetModelFile())
	if err != nil {
		return nil, err
	}
	picture, err := c.open(ctx, "image", request.GetImage())
	if err != nil {
		return nil, err
	}
	response := &pb.ClassifyResponse{}
	err = c.cpu.run(ctx, laneSlow, func(int) error {
		scores, err := model.Classify(picture, wire.Region(request.GetRegion()))
		for _, s := range scores {
			response.Classes = append(response.Classes, &pb.ClassScore{ClassName: s.Class, Score: s.Score})
		}
		return err
	})
	return response, err
}
