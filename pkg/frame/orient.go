package frame

import "image"

// upright undoes an EXIF orientation, 1 to 8.
func upright(img image.Image, orientation int) image.Image {
	if orientation == 1 {
		return img
	}
	size := img.Bounds().Size()
	bounds := image.Rectangle{Max: turnSize(size, orientation)}
	if src, ok := img.(*image.YCbCr); ok {
		shift := chromaShifts[src.SubsampleRatio]
		chroma := image.Pt(size.X>>shift.X, size.Y>>shift.Y)
		// A part sample at the edge would put mirrored chroma out of step.
		isWhole := size == image.Pt(chroma.X<<shift.X, chroma.Y<<shift.Y)
		if ratio, ok := chromaRatio(turnSize(shift, orientation)); ok && isWhole {
			return &image.YCbCr{
				Y: turn(src.Y, src.YStride, size, 1, orientation), YStride: bounds.Max.X,
				Cb: turn(src.Cb, src.CStride, chroma, 1, orientation),
				Cr: turn(src.Cr, src.CStride, chroma, 1, orientation), CStride: turnSize(chroma, orientation).X,
				SubsampleRatio: ratio, Rect: bounds,
			}
		}
	}
	src := RawFromImage(img)
	pix := turn(src.Data, src.Stride, size, src.Format.rowBytes(1), orientation)
	if src.Format == Gray8 {
		return &image.Gray{Pix: pix, Stride: bounds.Max.X, Rect: bounds}
	}
	return &image.RGBA{Pix: pix, Stride: 4 * bounds.Max.X, Rect: bounds}
}

func turnSize(size image.Point, orientation int) image.Point {
	if orientation >= 5 {
		return image.Pt(size.Y, size.X)
	}
	return size
}

// turn returns an upright, unpadded copy of a plane with depth bytes a pixel.
func turn(src []byte, stride int, size image.Point, depth, orientation int) []byte {
	// The source offset of upright pixel (x, y) is origin + x·step.X + y·step.Y.
	origin, step := 0, image.Pt(depth, stride)
	if orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8 {
		origin, step.X = (size.X-1)*depth, -depth
	}
	if orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7 {
		origin, step.Y = origin+(size.Y-1)*stride, -stride
	}
	size, step = turnSize(size, orientation), turnSize(step, orientation)
	dst := make([]byte, size.X*size.Y*depth)
	const strip = 64 // columns whose source rows stay in the cache together
	for left := 0; left < size.X; left += strip {
		for y := range size.Y {
			row := dst[(y*size.X+left)*depth:][:min(strip, size.X-left)*depth]
			for b := range depth {
				for i, at := b, origin+left*step.X+y*step.Y+b; i < len(row); i, at = i+depth, at+step.X {
					row[i] = src[at]
				}
			}
		}
	}
	return dst
}
