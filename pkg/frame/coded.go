package frame

import (
	"image"
	"sync/atomic"
	"time"

	"github.com/eigentrack/eigentrack/pkg/frame/internal/jpeg"
)

// blockShift is log2 of a JPEG block's side.
const blockShift = 3

// coded is a baseline JPEG image whose blocks are decoded when first needed.
// They are kept at full size, so that a second level costs no second decoding.
type coded struct {
	image          *jpeg.Image
	decoded, means [3]layer
	spent          atomic.Int64 // nanoseconds
}

// openCoded checks a file and indexes its blocks. It returns nil and no error
// if the file is not a baseline JPEG.
func openCoded(data []byte, maxPixels int) (*coded, error) {
	img := jpeg.Parse(data)
	if img == nil {
		return nil, nil
	}
	err := CheckSize(img.Size.X, img.Size.Y, maxPixels)
	if err == nil {
		if err = img.Index(); err != nil {
			err = corrupt(data, err)
		}
	}
	if err != nil {
		img.Release()
		return nil, err
	}
	return &coded{image: img}, nil
}

func (c *coded) release() {
	for i := range c.decoded {
		c.decoded[i].release()
		c.means[i].release()
	}
	if c.image != nil {
		c.image.Release()
		c.image = nil
	}
}

// shift returns the size of the samples that a level is made from: whole
// blocks if they fit in its pixels, since their means come free.
func (c *coded) shift(channel, level int) image.Point {
	shift := c.image.Components[channel].Shift
	if level >= max(shift.X, shift.Y)+blockShift {
		return shift.Add(image.Pt(blockShift, blockShift))
	}
	return shift
}

// holds reports whether the samples of a level need no resampling.
func (c *coded) holds(channel, level int) bool {
	return channel < len(c.image.Components) && level <= lastDirectLevel && c.shift(channel, level) == image.Pt(level, level)
}

// samples returns a channel in which what lies under r at a level is decoded.
func (c *coded) samples(channel, level int, r image.Rectangle) samples {
	component := &c.image.Components[channel]
	s := samples{size: component.Size, shift: c.shift(channel, level)}
	cache, isMeans := &c.decoded[channel], s.shift != component.Shift
	if isMeans {
		cache, s.size = &c.means[channel], component.Blocks()
	}
	whole := cache.require(s.size, 1, footprint(r, level, s.shift, s.size), func(planes [3]Plane) {
		start, dst := time.Now(), planes[0]
		if isMeans {
			c.image.Means(dst.Pix, dst.Stride, channel, dst.Rect)
		} else {
			blocks := image.Rectangle{dst.Rect.Min.Div(1 << blockShift), levelSize(dst.Rect.Max, blockShift)}
			c.image.Decode(dst.Pix, dst.Stride, channel, blocks)
		}
		c.spent.Add(int64(time.Since(start)))
	})[0]
	s.pix, s.stride = whole.Pix, whole.Stride
	return s
}

// decodeAll returns the whole picture, in memory of its own.
func (c *coded) decodeAll() image.Image {
	var planes [3]Plane
	for i := range c.image.Components {
		blocks := c.image.Components[i].Blocks()
		planes[i] = Plane{Pix: make([]byte, blocks.X*blocks.Y<<(2*blockShift)), Stride: blocks.X << blockShift}
		c.image.Decode(planes[i].Pix, planes[i].Stride, i, image.Rectangle{Max: blocks})
	}
	bounds := image.Rectangle{Max: c.image.Size}
	if len(c.image.Components) == 1 {
		return &image.Gray{Pix: planes[luma].Pix, Stride: planes[luma].Stride, Rect: bounds}
	}
	img := &image.YCbCr{
		Y: planes[luma].Pix, YStride: planes[luma].Stride,
		Cb: planes[blue].Pix, Cr: planes[red].Pix, CStride: planes[blue].Stride, Rect: bounds,
	}
	img.SubsampleRatio, _ = chromaRatio(c.image.Components[blue].Shift) // the decoder takes no others
	return img
}
