package frame

import "image"

// upright undoes an EXIF orientation, 1 to 8.
func upright(img image.Image, orientation int) image.Image {
	if orientation == 1 {
		return img
	}
	src := RawFromImage(img)
	depth := src.Format.rowBytes(1)
	// The source offset of upright pixel (x, y) is origin + x·across + y·down.
	origin, across, down := 0, depth, src.Stride
	if orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8 {
		origin, across = (src.Width-1)*depth, -across
	}
	if orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7 {
		origin, down = origin+(src.Height-1)*src.Stride, -down
	}
	width, height := src.Width, src.Height
	if orientation >= 5 {
		width, height, across, down = height, width, down, across
	}
	pix := make([]byte, width*height*depth)
	for y := range height {
		for x := range width {
			copy(pix[(y*width+x)*depth:][:depth], src.Data[origin+x*across+y*down:])
		}
	}
	bounds := image.Rect(0, 0, width, height)
	if src.Format == Gray8 {
		return &image.Gray{Pix: pix, Stride: width, Rect: bounds}
	}
	return &image.RGBA{Pix: pix, Stride: width * depth, Rect: bounds}
}
