package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/eigentrack/eigentrack/internal/wire"
	"github.com/eigentrack/eigentrack/pkg/match"
	"github.com/eigentrack/eigentrack/pkg/match/store"
	pb "github.com/eigentrack/eigentrack/proto/eigentrack/v1"
)

const (
	// modelsPerPage keeps a page of models with the longest class lists under 2 MiB.
	modelsPerPage = 64
	// parsedBytes is the memory that a byte of a model's file can take once parsed.
	parsedBytes = 8
)

func (s *Server) models() store.Store { return store.Store(s.config.ModelDir) }

// model parses a file or, if there is none, the stored model of that name. It returns the file too.
func (c *matchCall) model(name string, file []byte) (*match.Model, []byte, error) {
	if file == nil {
		var err error
		if file, err = c.models().Read(name); err != nil {
			return nil, nil, err
		}
	}
	if err := c.hold.grow(parsedBytes * len(file)); err != nil {
		return nil, nil, err
	}
	model, err := match.ParseModel(file)
	return model, file, err
}

// checkWrite refuses a name that cannot be written, and a new one if the store is full.
func (m matcherService) checkWrite(name string, replace bool) error {
	if err := m.server.models().CheckWrite(name, replace); err != nil {
		return err
	}
	names, err := m.server.models().Names()
	if limit := m.server.config.Limits.Models; len(names) >= limit && !slices.Contains(names, name) {
		return wire.OverLimit("stored models", len(names)+1, limit)
	}
	return err
}

// keep stores a model unless the call has been cancelled.
func (m matcherService) keep(ctx context.Context, name string, file []byte, replace bool) error {
	if err := cmp.Or(ctx.Err(), m.checkWrite(name, replace)); err != nil {
		return err
	}
	return m.server.models().Write(name, file, replace)
}

// ListModels implements pb.MatcherServiceServer. A page's token is the last name of the one before.
func (m matcherService) ListModels(_ context.Context, request *pb.ListModelsRequest) (*pb.ListModelsResponse, error) {
	names, err := m.server.models().Names()
	if err != nil {
		return nil, err
	}
	names = slices.DeleteFunc(names, func(name string) bool { return name <= request.GetPageToken() })
	response := &pb.ListModelsResponse{}
	if len(names) > modelsPerPage {
		names, response.NextPageToken = names[:modelsPerPage], names[modelsPerPage-1]
	}
	for _, name := range names {
		c := m.begin()
		model, file, err := c.model(name, nil)
		c.end()
		switch {
		case err == nil:
			response.Models = append(response.Models, wire.ModelInfoProto(name, model.Info(), len(file)))
		case !errors.Is(err, store.ErrNotFound): // not deleted since it was listed
			response.Models = append(response.Models, &pb.ModelInfo{Name: name, SizeBytes: uint64(len(file)), Problem: strings.ToValidUTF8(err.Error(), "?")})
		}
	}
	return response, nil
}

// ExportModel implements pb.MatcherServiceServer.
func (m matcherService) ExportModel(request *pb.ExportModelRequest, stream pb.MatcherService_ExportModelServer) error {
	c := m.begin()
	defer c.end()
	_, file, err := c.model(request.GetName(), nil)
	if err != nil {
		return err
	}
	for chunk := range slices.Chunk(file, wire.ChunkBytes) {
		if err := stream.Send(&pb.ExportModelResponse{Chunk: chunk}); err != nil {
			return err
		}
	}
	return nil
}

// ImportModel implements pb.MatcherServiceServer.
func (m matcherService) ImportModel(stream pb.MatcherService_ImportModelServer) error {
	c := m.begin()
	defer c.end()
	first, err := stream.Recv()
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if err := m.checkWrite(first.GetName(), first.GetReplace()); err != nil {
		return err
	}
	file := []byte{}
	for part := first; err == nil; part, err = stream.Recv() {
		if size := len(file) + len(part.GetChunk()); size > match.MaxModelBytes {
			return fmt.Errorf("%w: the file has %d bytes or more, and no model has over %d", match.ErrModel, size, match.MaxModelBytes)
		}
		if err := c.hold.grow(2 * len(part.GetChunk())); err != nil {
			return err
		}
		file = append(file, part.GetChunk()...)
	}
	if !errors.Is(err, io.EOF) {
		return err
	}
	model, _, err := c.model("", file)
	if err != nil {
		return err
	}
	if err := m.keep(stream.Context(), first.GetName(), file, first.GetReplace()); err != nil {
		return err
	}
	return stream.SendAndClose(&pb.ImportModelResponse{Model: wire.ModelInfoProto(first.GetName(), model.Info(), len(file))})
}

// DeleteModel implements pb.MatcherServiceServer.
func (m matcherService) DeleteModel(_ context.Context, request *pb.DeleteModelRequest) (*pb.DeleteModelResponse, error) {
	return &pb.DeleteModelResponse{}, m.server.models().Delete(request.GetName())
}
