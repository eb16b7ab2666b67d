package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/eigentrack/eigentrack/internal/wire"
	"github.com/eigentrack/eigentrack/pkg/match"
	pb "github.com/eigentrack/eigentrack/proto/eigentrack/v1"
)

// Train implements pb.MatcherServiceServer.
func (m matcherService) Train(stream pb.MatcherService_TrainServer) error {
	c := m.begin()
	defer c.end()
	first, err := stream.Recv()
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	start := first.GetStart()
	trainer, err := m.newTrainer(start)
	if err != nil {
		return err
	}
	if err := m.collect(stream, trainer, c.hold); err != nil {
		return err
	}
	model, err := m.train(stream, trainer)
	if err != nil {
		return err
	}
	file, err := model.MarshalBinary()
	if err != nil {
		return err
	}
	if start.GetName() != "" {
		if err := m.keep(stream.Context(), start.GetName(), file, start.GetReplace()); err != nil {
			return err
		}
	} else {
		for chunk := range slices.Chunk(file, wire.ChunkBytes) {
			if err := stream.Send(&pb.TrainResponse{Part: &pb.TrainResponse_Chunk{Chunk: chunk}}); err != nil {
				return err
			}
		}
	}
	return stream.Send(&pb.TrainResponse{Part: &pb.TrainResponse_Model{Model: wire.ModelInfoProto(start.GetName(), model.Info(), len(file))}})
}

func (m matcherService) newTrainer(start *pb.TrainStart) (*match.Trainer, error) {
	if start == nil {
		return nil, wire.Invalid("start", "absent", "a TrainStart as the first message")
	}
	if start.GetName() != "" {
		if err := m.checkWrite(start.GetName(), start.GetReplace()); err != nil {
			return nil, err
		}
	}
	options, err := wire.TrainOptions(start.GetOptions())
	if err != nil {
		return nil, err
	}
	if limit := m.server.config.Limits.BankFilters; options.Bank != nil && options.Bank.Validate() == nil && options.Bank.Len() > limit {
		return nil, wire.OverLimit("bank filters", options.Bank.Len(), limit)
	}
	return match.NewTrainer(options)
}

// collect adds examples until the client closes its side. The limit is on what is
// kept of them, so large photographs of large patterns cost little.
func (m matcherService) collect(stream pb.MatcherService_TrainServer, trainer *match.Trainer, kept *hold) error {
	for number := 1; ; number++ {
		request, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		before := trainer.Bytes()
		if err := m.add(stream.Context(), trainer, request); err != nil {
			return fmt.Errorf(wire.ExamplePrefix+" %w", number, err)
		}
		if bytes, limit := int64(trainer.Bytes()), m.server.config.Limits.TrainingBytes; bytes > limit {
			return wire.OverLimit("training bytes", bytes, limit)
		}
		if err := kept.grow(trainer.Bytes() - before); err != nil {
			return err
		}
	}
}

func (m matcherService) add(ctx context.Context, trainer *match.Trainer, request *pb.TrainRequest) error {
	patch, whole := request.GetPatch(), request.GetImage()
	if patch == nil && whole == nil {
		return wire.Invalid("part", "not an example", "a patch or an image, after the first message")
	}
	labels, err := wire.Labels(whole.GetLabels())
	if err != nil {
		return err
	}
	c := m.begin()
	defer c.end()
	picture, err := c.open(ctx, "image", cmp.Or(patch.GetImage(), whole.GetImage()))
	if err != nil {
		return err
	}
	return c.cpu.run(ctx, laneSlow, func(int) error {
		if patch != nil {
			return trainer.AddPatch(picture, patch.GetClassName())
		}
		return trainer.AddImage(picture, labels)
	})
}

// train sends progress from a goroutine of its own, so that a client that does not
// read cannot hold a place in the training lane.
func (m matcherService) train(stream pb.MatcherService_TrainServer, trainer *match.Trainer) (model *match.Model, err error) {
	updates := make(chan *pb.TrainProgress, 64)
	var sender sync.WaitGroup
	defer sender.Wait()
	defer close(updates)
	sender.Go(func() {
		for update := range updates {
			// A failed send means that the call has ended, which also cancels training.
			_ = stream.Send(&pb.TrainResponse{Part: &pb.TrainResponse_Progress{Progress: update}})
		}
	})
	report := func(stage string, fraction float64) {
		select {
		case updates <- &pb.TrainProgress{Stage: stage, Fraction: fraction}:
		default:
		}
	}
	report("waiting for a core", 0)
	err = m.server.cpu.run(stream.Context(), laneBackground, func(int) (err error) {
		model, err = trainer.Train(stream.Context(), report)
		return err
	})
	return model, err
}
