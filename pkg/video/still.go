package video

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	_ "image/gif" // registers the format
	"io"
	"math/bits"
	"os"
	"strings"

	_ "golang.org/x/image/bmp"  // registers the format
	_ "golang.org/x/image/tiff" // registers the format
	_ "golang.org/x/image/webp" // registers the format

	"github.com/eigentrack/eigentrack/pkg/frame"
)

// maxFileBytes bounds an image file, after gunzipping.
const maxFileBytes = 1 << 30

// ReadImage decodes a JPEG, PNG, PGM, PPM, BMP, TIFF, WebP or GIF file, which
// may be gzipped. A JPEG is turned upright. 16-bit samples that use only their
// low 8, 10, 12 or 14 bits, as many cameras' do, are scaled to the full range.
func ReadImage(path string) (image.Image, error) {
	data, err := readFile(path)
	if err != nil {
		return nil, err
	}
	return new(stillReader).decode(path, data)
}

// ReadPicture reads the same files as ReadImage, but leaves JPEG and 8-bit PNG
// files encoded, and unchecked.
func ReadPicture(path string) (Picture, error) { return new(stillReader).picture(path) }

// stillReader reads the images of one sequence.
type stillReader struct {
	depth int // most bits used so far by 16-bit samples, so that a dark frame is not brightened
}

func (r *stillReader) picture(path string) (Picture, error) {
	const pngDepthOffset = 24
	data, err := readFile(path)
	if err != nil {
		return Picture{}, err
	}
	if frame.IsJPEG(data) || frame.IsPNG(data) && len(data) > pngDepthOffset && data[pngDepthOffset] <= 8 {
		return Picture{Encoded: data}, nil
	}
	img, err := r.decode(path, data)
	if err != nil {
		return Picture{}, err
	}
	return Picture{Raw: frame.RawFromImage(img)}, nil
}

func (r *stillReader) decode(path string, data []byte) (image.Image, error) {
	img, err := decodeStill(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	switch img := img.(type) {
	case *image.Gray16:
		r.stretch(img.Pix, 1)
	case *image.NRGBA64:
		r.stretch(img.Pix, 4)
	case *image.RGBA64:
		if img.Opaque() {
			r.stretch(img.Pix, 4)
		}
	}
	return img, nil
}

// stretch shifts big-endian samples, except alpha, into the top bits.
func (r *stillReader) stretch(pix []byte, channels int) {
	isColour := func(offset int) bool { return channels == 1 || offset&7 != 6 }
	used := uint16(0xff)
	for i := 0; i < len(pix); i += 2 {
		if isColour(i) {
			used |= binary.BigEndian.Uint16(pix[i:])
		}
	}
	r.depth = max(r.depth, (bits.Len16(used)+1)&^1)
	for i := 0; i < len(pix) && r.depth < 16; i += 2 {
		if isColour(i) {
			binary.BigEndian.PutUint16(pix[i:], binary.BigEndian.Uint16(pix[i:])<<(16-r.depth))
		}
	}
}

func decodeStill(data []byte) (image.Image, error) {
	switch {
	case frame.IsJPEG(data) || frame.IsPNG(data):
		return frame.DecodeImage(data, MaxPixels)
	case isPNM(data):
		return decodePNM(data)
	}
	config, _, err := image.DecodeConfig(bytes.NewReader(data))
	if errors.Is(err, image.ErrFormat) {
		return nil, fmt.Errorf("%w: the file (%d bytes) is not a JPEG, PNG, PGM, PPM, BMP, TIFF, WebP or GIF image", frame.ErrFormat, len(data))
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", frame.ErrCorrupt, err)
	}
	if err := frame.CheckSize(config.Width, config.Height, MaxPixels); err != nil {
		return nil, err
	}
	img, _, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("%w: %w", frame.ErrCorrupt, err)
	}
	return img, nil
}

// readFile returns a file's contents, gunzipped if its name says so.
func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	tooLarge := func() error {
		return fmt.Errorf("%s: %w: the file holds more than %d bytes", path, frame.ErrTooLarge, maxFileBytes)
	}
	if info.Size() > maxFileBytes {
		return nil, tooLarge()
	}
	var reader io.Reader = file
	if strings.HasSuffix(strings.ToLower(path), ".gz") {
		if reader, err = gzip.NewReader(file); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	data := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	if _, err := data.ReadFrom(io.LimitReader(reader, maxFileBytes+1)); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if data.Len() > maxFileBytes {
		return nil, tooLarge()
	}
	return data.Bytes(), nil
}
