package client

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/eigentrack/eigentrack/internal/wire"
	"github.com/eigentrack/eigentrack/pkg/match"
	pb "github.com/eigentrack/eigentrack/proto/eigentrack/v1"
)

// ModelInfo describes a model.
type ModelInfo struct {
	// Name is empty if the model is not stored.
	Name string
	match.Info
	Bytes int
	// Problem says, in a list, why the stored file cannot be used, if it cannot.
	Problem string
}

func modelInfo(info *pb.ModelInfo) ModelInfo {
	return ModelInfo{info.GetName(), wire.ModelInfo(info), int(info.GetSizeBytes()), info.GetProblem()}
}

// Example is one training picture.
type Example struct {
	// Name stands for the example in errors, and is not sent.
	Name  string
	Image Frame
	// Whole says that the picture is a whole image with these Labels, and background
	// elsewhere. Otherwise it is a patch that shows one pattern of this Class.
	Whole  bool
	Labels []match.Label
	Class  string
}

func (e Example) proto() *pb.TrainRequest {
	image := e.Image.proto().GetImage()
	if e.Whole || len(e.Labels) > 0 {
		return &pb.TrainRequest{Part: &pb.TrainRequest_Image{Image: &pb.LabelledImage{Image: image, Labels: wire.LabelsProto(e.Labels)}}}
	}
	return &pb.TrainRequest{Part: &pb.TrainRequest_Patch{Patch: &pb.Patch{Image: image, ClassName: e.Class}}}
}

// Training says how to train, and where the model goes.
type Training struct {
	// Options.Threshold must be 0: the server calibrates it, and a search may give its own.
	Options match.Options
	// Name stores the model on the server. If it is empty, Train returns the model's file.
	Name string
	// Replace allows a stored model of that name to be replaced.
	Replace bool
	// Progress may be nil.
	Progress match.Progress
}

// Train streams examples to the server and waits for the model. An error from
// examples, or the end of ctx, stops the training and stores nothing.
func (c *Client) Train(ctx context.Context, t Training, examples iter.Seq2[Example, error]) (info ModelInfo, file []byte, err error) {
	if t.Options.Threshold != 0 {
		return info, nil, wire.Invalid("threshold", t.Options.Threshold, "0; give a threshold when you search")
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := c.matcher().Train(ctx)
	if err != nil {
		return info, nil, wire.FromStatus(err)
	}
	names, err := sendExamples(stream, &pb.TrainStart{Name: t.Name, Replace: t.Replace, Options: wire.TrainOptionsProto(t.Options)}, examples)
	if err != nil {
		return info, nil, err
	}
	err = receiveAll(stream.Recv, func(part *pb.TrainResponse) {
		file = append(file, part.GetChunk()...)
		if progress := part.GetProgress(); progress != nil && t.Progress != nil {
			t.Progress(progress.GetStage(), progress.GetFraction())
		} else if part.GetModel() != nil {
			info = modelInfo(part.GetModel())
		}
	})
	if err == nil && info.Bytes == 0 {
		err = errIncomplete
	}
	if err != nil {
		return ModelInfo{}, nil, nameExample(err, names)
	}
	return info, file, nil
}

// sendExamples returns only the errors of examples. A failed send has ended the call, and Recv has the cause.
func sendExamples(stream pb.MatcherService_TrainClient, start *pb.TrainStart, examples iter.Seq2[Example, error]) (names []string, err error) {
	open := stream.Send(&pb.TrainRequest{Part: &pb.TrainRequest_Start{Start: start}}) == nil
	for example, err := range examples {
		if err != nil {
			return nil, err
		}
		names = append(names, example.Name)
		if open = open && stream.Send(example.proto()) == nil; !open {
			break
		}
	}
	return names, stream.CloseSend()
}

// nameExample puts an example's name in place of its number in a refusal.
func nameExample(err error, names []string) error {
	var number int
	if refusal, ok := errors.AsType[*Error](err); ok {
		if _, err := fmt.Sscanf(refusal.Message, wire.ExamplePrefix, &number); err == nil && number >= 1 && number <= len(names) && names[number-1] != "" {
			_, cause, _ := strings.Cut(refusal.Message, ":")
			refusal.Message = names[number-1] + ":" + cause
		}
	}
	return err
}

// ListModels returns the stored models, by name.
func (c *Client) ListModels(ctx context.Context) ([]ModelInfo, error) {
	var models []ModelInfo
	for request := (&pb.ListModelsRequest{}); ; {
		page, err := c.matcher().ListModels(ctx, request)
		if err != nil {
			return nil, wire.FromStatus(err)
		}
		for _, info := range page.GetModels() {
			models = append(models, modelInfo(info))
		}
		if request.PageToken = page.GetNextPageToken(); request.PageToken == "" {
			return models, nil
		}
	}
}

// ExportModel returns a stored model's file.
func (c *Client) ExportModel(ctx context.Context, name string) (file []byte, err error) {
	stream, err := c.matcher().ExportModel(ctx, &pb.ExportModelRequest{Name: name})
	if err != nil {
		return nil, wire.FromStatus(err)
	}
	if err := receiveAll(stream.Recv, func(part *pb.ExportModelResponse) { file = append(file, part.GetChunk()...) }); err != nil {
		return nil, err
	}
	return file, nil
}

// ImportModel stores a model's file. It refuses a name that is taken, unless replace is set.
func (c *Client) ImportModel(ctx context.Context, name string, file []byte, replace bool) (ModelInfo, error) {
	stream, err := c.matcher().ImportModel(ctx)
	if err != nil {
		return ModelInfo{}, wire.FromStatus(err)
	}
	err = stream.Send(&pb.ImportModelRequest{Name: name, Replace: replace})
	for chunk := range slices.Chunk(file, wire.ChunkBytes) {
		if err == nil {
			err = stream.Send(&pb.ImportModelRequest{Chunk: chunk})
		}
	}
	// A failed send has ended the call, and this returns the cause.
	response, err := stream.CloseAndRecv()
	return modelInfo(response.GetModel()), wire.FromStatus(err)
}

// DeleteModel removes a stored model.
func (c *Client) DeleteModel(ctx context.Context, name string) error {
	_, err := c.matcher().DeleteModel(ctx, &pb.DeleteModelRequest{Name: name})
	return wire.FromStatus(err)
}
