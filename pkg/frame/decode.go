package frame

import (
	"bytes"
	"image"
	stdjpeg "image/jpeg"
	"image/png"
	"io"

	"github.com/eigentrack/eigentrack/pkg/frame/internal/jpeg"
)

// IsJPEG reports whether data starts like a JPEG file.
func IsJPEG(data []byte) bool { return bytes.HasPrefix(data, []byte("\xff\xd8")) }

// IsPNG reports whether data starts like a PNG file.
func IsPNG(data []byte) bool { return bytes.HasPrefix(data, []byte("\x89PNG\r\n\x1a\n")) }

// Decode reads a JPEG or PNG file as a frame, turned upright if its EXIF data
// says so. It refuses an image of more than maxPixels (0 for no limit) before
// decoding it. Damage that can be found is found here, never later. The frame
// does not keep data.
func Decode(data []byte, maxPixels int) (*Frame, error) {
	if IsJPEG(data) && jpeg.Orientation(data) == 1 {
		c, err := openCoded(data, maxPixels)
		if err != nil {
			return nil, err
		}
		if c != nil {
			return &Frame{size: c.image.Size, colour: len(c.image.Components) > 1, coded: c}, nil
		}
	}
	img, err := DecodeImage(data, maxPixels)
	if err != nil {
		return nil, err
	}
	return FromImage(img), nil
}

// DecodeImage is like Decode, but decodes every pixel and keeps alpha and
// 16-bit samples.
func DecodeImage(data []byte, maxPixels int) (image.Image, error) {
	switch {
	case IsJPEG(data):
		img, err := decodeJPEG(data, maxPixels)
		if err != nil {
			return nil, err
		}
		return upright(img, jpeg.Orientation(data)), nil
	case IsPNG(data):
		return decodeWith("PNG", png.DecodeConfig, png.Decode, data, maxPixels)
	}
	return nil, errorf(ErrFormat, "the image (%d bytes, starting %q) is neither JPEG nor PNG; convert it, or send raw pixels",
		len(data), data[:min(len(data), 8)])
}

func decodeJPEG(data []byte, maxPixels int) (image.Image, error) {
	c, err := openCoded(data, maxPixels)
	if err != nil {
		return nil, err
	}
	if c == nil {
		return decodeWith("JPEG", stdjpeg.DecodeConfig, stdjpeg.Decode, data, maxPixels)
	}
	defer c.release()
	return c.decodeAll(), nil
}

func decodeWith(name string, header func(io.Reader) (image.Config, error), decode func(io.Reader) (image.Image, error),
	data []byte, maxPixels int,
) (image.Image, error) {
	config, err := header(bytes.NewReader(data))
	if err != nil {
		return nil, corrupt(name, data, err)
	}
	if err := CheckSize(config.Width, config.Height, maxPixels); err != nil {
		return nil, err
	}
	img, err := decode(bytes.NewReader(data))
	if err != nil {
		return nil, corrupt(name, data, err)
	}
	return img, nil
}

func corrupt(name string, data []byte, cause error) error {
	return errorf(ErrCorrupt, "the %s image (%d bytes) cannot be decoded: %v; check that the file is whole", name, len(data), cause)
}
