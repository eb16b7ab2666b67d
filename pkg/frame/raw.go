package frame

import (
	"fmt"
	"image"

	"github.com/eigentrack/eigentrack/pkg/frame/internal/rows"
)

// Format is a layout of raw pixels, 8 bits a sample. YUV samples are used as
// they are, with no change of range.
type Format int

// The raw formats.
const (
	Gray8 Format = iota // one byte a pixel
	RGB                 // R G B
	BGR                 // B G R, as in OpenCV
	RGBA                // R G B A; alpha is ignored
	I420                // a Y plane, then U and V planes of half the width, height and stride, rounded up
	NV12                // a Y plane, then U V pairs for each 2×2 block, at the same stride rounded up to even
	YUYV                // Y0 U Y1 V for each two pixels
	BGRA                // B G R A; alpha is ignored
	formatCount
)

var formatNames = [formatCount]string{"GRAY8", "RGB", "BGR", "RGBA", "I420", "NV12", "YUYV", "BGRA"}

func (f Format) String() string {
	if f < 0 || f >= formatCount {
		return fmt.Sprintf("Format(%d)", int(f))
	}
	return formatNames[f]
}

// rowBytes returns the length of an unpadded row of the first plane.
func (f Format) rowBytes(width int) int {
	switch f {
	case RGB, BGR:
		return 3 * width
	case RGBA, BGRA:
		return 4 * width
	case YUYV:
		return 4 * ceilShift(width, 1)
	default:
		return width
	}
}

// Bytes returns the size of an unpadded frame in this format.
func (f Format) Bytes(width, height int) int {
	_, most := Raw{Format: f, Width: width, Height: height, Stride: f.rowBytes(width)}.lengths()
	return most
}

// Raw describes uncompressed pixels.
type Raw struct {
	Format        Format
	Width, Height int
	// Stride is the distance in bytes between rows; 0 means no padding.
	Stride int
	// Data is borrowed: leave it unchanged until the frame is released. The
	// padding of the very last row may be left off.
	Data []byte
}

// lengths returns the length of Data without and with the last row's padding.
func (r Raw) lengths() (least, most int) {
	half := image.Pt(ceilShift(r.Width, 1), ceilShift(r.Height, 1))
	halfStride := ceilShift(r.Stride, 1)
	most = r.Stride * r.Height
	switch r.Format {
	case I420:
		most += 2 * halfStride * half.Y
		return most - (halfStride - half.X), most
	case NV12:
		most += 2 * halfStride * half.Y
		return most - 2*(halfStride-half.X), most
	default:
		return most - (r.Stride - r.Format.rowBytes(r.Width)), most
	}
}

// checked returns r with an explicit stride, or why it is not a frame.
func (r Raw) checked() (Raw, error) {
	const maxStride = 1 << 24
	if r.Format < 0 || r.Format >= formatCount {
		return r, errorf(ErrFormat, "pixel format %d is unknown; use one of %v", int(r.Format), formatNames)
	}
	if err := CheckSize(r.Width, r.Height, 0); err != nil {
		return r, err
	}
	tight := r.Format.rowBytes(r.Width)
	if r.Stride == 0 {
		r.Stride = tight
	}
	if r.Stride < tight || r.Stride > maxStride {
		return r, errorf(ErrDimensions, "the stride is %d; a %v row of %d pixels needs %d to %d bytes; use 0 for unpadded rows",
			r.Stride, r.Format, r.Width, tight, maxStride)
	}
	if least, most := r.lengths(); len(r.Data) < least || len(r.Data) > most {
		return r, errorf(ErrDataSize, "%d×%d %v needs %d bytes, got %d; %s", r.Width, r.Height, r.Format, most, len(r.Data), r.sizeAdvice())
	}
	return r, nil
}

// sizeAdvice names the formats that the length of Data would fit.
func (r Raw) sizeAdvice() string {
	for _, fit := range []struct {
		format Format
		advice string
	}{
		{Gray8, "for one byte a pixel, set the format to GRAY8"},
		{RGB, "for three bytes a pixel, set the format to RGB or BGR"},
		{RGBA, "for four bytes a pixel, set the format to RGBA or BGRA"},
		{I420, "for 1.5 bytes a pixel, set the format to I420 or NV12"},
		{YUYV, "for two bytes a pixel, set the format to YUYV, or convert 16-bit samples to 8 bits"},
	} {
		if len(r.Data) == fit.format.Bytes(r.Width, r.Height) {
			return fit.advice
		}
	}
	return "check the width, height and format, and set the stride if rows are padded"
}

// FromRaw wraps raw pixels without copying them.
func FromRaw(r Raw) (*Frame, error) {
	r, err := r.checked()
	if err != nil {
		return nil, err
	}
	size := image.Pt(r.Width, r.Height)
	first := samples{pix: r.Data, stride: r.Stride, size: size}
	half := samples{stride: ceilShift(r.Stride, 1), size: levelSize(size, 1), shift: image.Pt(1, 1)}
	switch r.Format {
	case RGB, RGBA, BGR, BGRA:
		return newFrame(size, first.rgb(r.Format)), nil
	case I420:
		cb, cr := half, half
		cb.pix = r.Data[r.Stride*r.Height:]
		cr.pix = cb.pix[half.stride*half.size.Y:]
		return newFrame(size, [3]samples{first, cb, cr}), nil
	case NV12:
		half.pix, half.stride = r.Data[r.Stride*r.Height:], 2*half.stride
		return newFrame(size, [3]samples{first, half.mixed(rows.Pick(2, 0)), half.mixed(rows.Pick(2, 1))}), nil
	case YUYV:
		pairs := first
		pairs.size.X, pairs.shift.X = half.size.X, 1
		return newFrame(size, [3]samples{first.mixed(rows.Pick(2, 0)), pairs.mixed(rows.Pick(4, 1)), pairs.mixed(rows.Pick(4, 3))}), nil
	default:
		return newFrame(size, [3]samples{first}), nil
	}
}

// rgb returns the BT.601 luma and chroma of packed colour pixels.
func (s samples) rgb(format Format) (channels [3]samples) {
	for i, mix := range [3]rows.Mix{
		{Weights: [4]int16{38, 75, 15}},
		{Weights: [4]int16{-22, -42, 64}, Offset: 128},
		{Weights: [4]int16{64, -54, -10}, Offset: 128},
	} {
		mix.Step = format.rowBytes(1)
		if format == BGR || format == BGRA {
			mix.Weights[0], mix.Weights[2] = mix.Weights[2], mix.Weights[0]
		}
		channels[i] = s.mixed(mix)
	}
	return channels
}
