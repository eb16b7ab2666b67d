package frame

import (
	"image"
	"image/draw"
)

// FromImage wraps an image, whose top-left corner becomes the origin. Gray,
// RGBA, NRGBA and YCbCr images are borrowed like Raw.Data; others are copied.
func FromImage(img image.Image) *Frame {
	bounds := img.Bounds()
	size := bounds.Size()
	switch img := img.(type) {
	case *image.Gray:
		return newFrame(size, [3]samples{{pix: img.Pix, stride: img.Stride, size: size}})
	case *image.RGBA:
		return newFrame(size, samples{pix: img.Pix, stride: img.Stride, size: size}.rgb(RGBA))
	case *image.NRGBA:
		return newFrame(size, samples{pix: img.Pix, stride: img.Stride, size: size}.rgb(RGBA))
	case *image.YCbCr:
		if shift, ok := chromaShifts[img.SubsampleRatio]; ok && bounds.Min == (image.Point{}) {
			cb := samples{pix: img.Cb, stride: img.CStride, shift: shift, size: image.Pt(ceilShift(size.X, shift.X), ceilShift(size.Y, shift.Y))}
			cr := cb
			cr.pix = img.Cr
			return newFrame(size, [3]samples{{pix: img.Y, stride: img.YStride, size: size}, cb, cr})
		}
	}
	return FromImage(convert(img))
}

var chromaShifts = map[image.YCbCrSubsampleRatio]image.Point{
	image.YCbCrSubsampleRatio444: {0, 0},
	image.YCbCrSubsampleRatio422: {1, 0},
	image.YCbCrSubsampleRatio420: {1, 1},
	image.YCbCrSubsampleRatio440: {0, 1},
	image.YCbCrSubsampleRatio411: {2, 0},
	image.YCbCrSubsampleRatio410: {2, 1},
}

func chromaRatio(shift image.Point) (image.YCbCrSubsampleRatio, bool) {
	for ratio, known := range chromaShifts {
		if known == shift {
			return ratio, true
		}
	}
	return 0, false
}

// convert copies img into an *image.Gray if it is grey, else an *image.RGBA.
func convert(img image.Image) image.Image {
	bounds := image.Rectangle{Max: img.Bounds().Size()}
	var dst draw.Image
	switch img.(type) {
	case *image.Gray, *image.Gray16:
		dst = image.NewGray(bounds)
	default:
		dst = image.NewRGBA(bounds)
	}
	draw.Draw(dst, bounds, img, img.Bounds().Min, draw.Src)
	return dst
}

// RawFromImage returns the pixels of img as GRAY8 or RGBA, borrowing them if
// they already are.
func RawFromImage(img image.Image) Raw {
	raw := Raw{Format: RGBA, Width: img.Bounds().Dx(), Height: img.Bounds().Dy()}
	switch img := img.(type) {
	case *image.Gray:
		raw.Format, raw.Stride, raw.Data = Gray8, img.Stride, img.Pix
	case *image.RGBA:
		raw.Stride, raw.Data = img.Stride, img.Pix
	case *image.NRGBA:
		raw.Stride, raw.Data = img.Stride, img.Pix
	default:
		return RawFromImage(convert(img))
	}
	raw.Data = raw.Data[:min(len(raw.Data), raw.Stride*raw.Height)]
	return raw
}

// RGBA returns a copy of a whole level in colour, to draw on or to save.
func (f *Frame) RGBA(level int) *image.RGBA {
	bounds := f.Bounds(level)
	y := f.Luma(level, bounds)
	cb, cr := f.Chroma(level, bounds)
	dst := image.NewRGBA(bounds)
	draw.Draw(dst, bounds, &image.YCbCr{
		Y: y.Pix, YStride: y.Stride, Cb: cb.Pix, Cr: cr.Pix, CStride: cb.Stride,
		SubsampleRatio: image.YCbCrSubsampleRatio444, Rect: bounds,
	}, image.Point{}, draw.Src)
	return dst
}
