// Package animation makes compact GIFs of a subject moving over a still scene.
package animation

import (
	"image"
	"image/color"
	"image/gif"
	"io"
	"slices"
)

// unchanged is the palette's transparent entry.
const unchanged = 0

// GIF is a looping animation. Its palette comes from its first frame, and later
// frames hold only the pixels that changed.
type GIF struct {
	// Centiseconds is how long each frame shows.
	Centiseconds int

	file    gif.GIF
	palette *palette
	shown   []uint8
}

// Add appends a frame. All frames have the same bounds, starting at the origin.
func (g *GIF) Add(img *image.RGBA) {
	w := img.Rect.Dx()
	if g.palette == nil {
		g.palette, g.shown = newPalette(img), make([]uint8, w*img.Rect.Dy())
		g.file.Config = image.Config{ColorModel: g.palette.colours, Width: w, Height: img.Rect.Dy()}
	}
	changes := image.NewPaletted(img.Rect, g.palette.colours)
	var changed image.Rectangle
	for i, shown := range g.shown {
		x, y := i%w, i/w
		if index := g.palette.index(img.RGBAAt(x, y)); index != shown {
			g.shown[i], changes.Pix[i] = index, index
			changed = changed.Union(image.Rect(x, y, x+1, y+1))
		}
	}
	if changed.Empty() {
		changed = image.Rect(0, 0, 1, 1)
	}
	part := image.NewPaletted(changed, g.palette.colours)
	for y := changed.Min.Y; y < changed.Max.Y; y++ {
		copy(part.Pix[part.PixOffset(changed.Min.X, y):][:part.Stride], changes.Pix[y*w+changed.Min.X:])
	}
	g.file.Image = append(g.file.Image, part)
	g.file.Delay = append(g.file.Delay, g.Centiseconds)
	g.file.Disposal = append(g.file.Disposal, gif.DisposalNone)
}

// Encode writes the animation.
func (g *GIF) Encode(w io.Writer) error { return gif.EncodeAll(w, &g.file) }

// palette maps colours, at 6 bits a channel, to their nearest entries.
type palette struct {
	colours color.Palette
	nearest [1 << 18]uint8 // unchanged until looked up
}

// newPalette chooses colours by median cut over the image's distinct ones, so
// that a small subject counts as much as a large scene.
func newPalette(img *image.RGBA) *palette {
	var distinct [][3]uint8
	seen := make([]bool, 1<<18)
	for pixel := range slices.Chunk(img.Pix, 4) {
		if k := key(color.RGBA{R: pixel[0], G: pixel[1], B: pixel[2]}); !seen[k] {
			seen[k], distinct = true, append(distinct, [3]uint8(pixel))
		}
	}
	boxes := [][][3]uint8{distinct}
	for len(boxes) < 255 {
		widest, channel, extent := 0, 0, uint8(0)
		for i, box := range boxes {
			for c := range 3 {
				if span := slices.MaxFunc(box, along(c))[c] - slices.MinFunc(box, along(c))[c]; span > extent {
					widest, channel, extent = i, c, span
				}
			}
		}
		if extent == 0 {
			break
		}
		box := boxes[widest]
		slices.SortFunc(box, along(channel))
		boxes[widest] = box[:len(box)/2]
		boxes = append(boxes, box[len(box)/2:])
	}
	p := &palette{colours: color.Palette{unchanged: color.Transparent}}
	for _, box := range boxes {
		var r, g, b int
		for _, c := range box {
			r, g, b = r+int(c[0]), g+int(c[1]), b+int(c[2])
		}
		p.colours = append(p.colours, color.RGBA{R: uint8(r / len(box)), G: uint8(g / len(box)), B: uint8(b / len(box)), A: 255})
	}
	return p
}

func along(channel int) func(a, b [3]uint8) int {
	return func(a, b [3]uint8) int { return int(a[channel]) - int(b[channel]) }
}

func key(c color.RGBA) int { return int(c.R>>2)<<12 | int(c.G>>2)<<6 | int(c.B>>2) }

func (p *palette) index(c color.RGBA) uint8 {
	k := key(c)
	if p.nearest[k] == unchanged {
		p.nearest[k] = uint8(1 + p.colours[1:].Index(c))
	}
	return p.nearest[k]
}
