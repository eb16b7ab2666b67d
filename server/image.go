package server

import (
	"context"
	"fmt"
	"time"

	"github.com/eigentrack/eigentrack/internal/wire"
	"github.com/eigentrack/eigentrack/pkg/frame"
	pb "github.com/eigentrack/eigentrack/proto/eigentrack/v1"
)

// What a pixel costs while its frame is open: the decoder's worst case (a
// progressive JPEG's coefficients, a 16-bit PNG) or the three planes of a pyramid.
const encodedPixelBytes, rawPixelBytes = 16, 4

// Rough decoding time for a pixel, which only picks a lane.
const jpegPixelCost, pngPixelCost = 3 * time.Nanosecond, 20 * time.Nanosecond

// openFrame checks an image against the limits, reserves its memory in hold and
// opens it, borrowing raw pixels. It also returns the time spent decoding. That is
// done in the lane of the work to follow, or the slow lane if it is long itself.
func (s *Server) openFrame(ctx context.Context, hold *hold, img *pb.Image, follows lane) (f *frame.Frame, decoding time.Duration, err error) {
	if len(img.GetData()) == 0 {
		return nil, 0, fmt.Errorf("%w: the image has no data", frame.ErrDataSize)
	}
	if img.Format != pb.ImageFormat_IMAGE_FORMAT_UNSPECIFIED {
		raw, err := wire.Raw(img)
		if err == nil {
			err = s.reservePixels(hold, raw.Width, raw.Height, rawPixelBytes)
		}
		if err == nil {
			f, err = frame.FromRaw(raw)
		}
		return f, 0, err
	}
	size, err := frame.Measure(img.Data)
	if err == nil {
		err = s.reservePixels(hold, size.X, size.Y, encodedPixelBytes)
	}
	if err != nil {
		return nil, 0, err
	}
	cost := jpegPixelCost
	if frame.IsPNG(img.Data) {
		cost = pngPixelCost
	}
	err = s.cpu.run(ctx, max(follows, laneFor(cost*time.Duration(size.X*size.Y))), func(int) (err error) {
		started := time.Now()
		f, err = frame.Decode(img.Data, s.config.Limits.Pixels)
		decoding = time.Since(started)
		return err
	})
	return f, decoding, err
}

func (s *Server) reservePixels(hold *hold, width, height, pixelBytes int) error {
	if limit := s.config.Limits.Pixels; float64(width)*float64(height) > float64(limit) {
		return &wire.Error{
			Reason:  pb.Reason_REASON_IMAGE_TOO_LARGE,
			Message: fmt.Sprintf("the image is %d×%d, over this server's limit of %d pixels; scale it down, or raise --max-pixels", width, height, limit),
			Field:   "pixels", Given: fmt.Sprintf("%d×%d", width, height), Allowed: fmt.Sprintf("at most %d", limit),
		}
	}
	return hold.grow(width * height * pixelBytes)
}
