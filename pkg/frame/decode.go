package frame

import (
	"bytes"
	"image"
	stdjpeg "image/jpeg"
	"image/png"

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
	if !IsJPEG(data) {
		return decodeStandard(data, maxPixels)
	}
	var img image.Image
	c, err := openCoded(data, maxPixels)
	if c != nil {
		defer c.release()
		img = c.decodeAll()
	} else if err == nil {
		img, err = decodeStandard(data, maxPixels)
	}
	if err != nil {
		return nil, err
	}
	return upright(img, jpeg.Orientation(data)), nil
}

// Measure returns the size of a JPEG or PNG file, as stored, from its header.
func Measure(data []byte) (image.Point, error) {
	readHeader := png.DecodeConfig
	if IsJPEG(data) {
		if img := jpeg.Parse(data); img != nil {
			defer img.Release()
			return img.Size, nil
		}
		readHeader = stdjpeg.DecodeConfig
	} else if !IsPNG(data) {
		return image.Point{}, errorf(ErrFormat, "the image (%d bytes, starting %q) is neither JPEG nor PNG; convert it, or send raw pixels",
			len(data), data[:min(len(data), 8)])
	}
	config, err := readHeader(bytes.NewReader(data))
	if err != nil {
		return image.Point{}, corrupt(data, err)
	}
	return image.Pt(config.Width, config.Height), nil
}

// decodeStandard uses the standard library, once the size has been checked.
func decodeStandard(data []byte, maxPixels int) (image.Image, error) {
	size, err := Measure(data)
	if err != nil {
		return nil, err
	}
	if err := CheckSize(size.X, size.Y, maxPixels); err != nil {
		return nil, err
	}
	decode := png.Decode
	if IsJPEG(data) {
		decode = stdjpeg.Decode
	}
	img, err := decode(bytes.NewReader(data))
	if err != nil {
		return nil, corrupt(data, err)
	}
	return img, nil
}

func corrupt(data []byte, cause error) error {
	name := "PNG"
	if IsJPEG(data) {
		name = "JPEG"
	}
	return errorf(ErrCorrupt, "the %s image (%d bytes) cannot be decoded: %v; check that the file is whole", name, len(data), cause)
}
