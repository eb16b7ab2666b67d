package jpeg

import "image"

// unzigzag gives the row-major place of each coefficient (T.81, figure A.6).
var unzigzag = func() (places [64]uint8) {
	k := 0
	for diagonal := range 15 {
		for i := max(0, diagonal-7); i <= min(diagonal, 7); i++ {
			row := i
			if diagonal%2 == 0 {
				row = diagonal - i
			}
			places[k] = uint8(8*row + diagonal - row)
			k++
		}
	}
	return places
}()

// Blocks returns the component's size in whole blocks.
func (c *Component) Blocks() image.Point { return ceilShift(c.Size, image.Pt(3, 3)) }

// blockRow is one row of a component's blocks, which the scan interleaves.
type blockRow struct {
	blocks           []block
	mcuShift, stride uint
}

func (m *Image) blockRow(c *Component, y int) blockRow {
	inMCU := y & (1<<c.mcuShift.Y - 1) << c.mcuShift.X
	first := y>>c.mcuShift.Y*m.mcus.X*m.mcuBlocks + c.firstBlock + inMCU
	return blockRow{(*m.blocks)[first:], uint(c.mcuShift.X), uint(m.mcuBlocks)}
}

func (r blockRow) at(x int) block {
	return r.blocks[uint(x)>>(r.mcuShift&3)*r.stride+uint(x)&(1<<(r.mcuShift&3)-1)]
}

// Means writes one byte for each block in r of a component: the block's mean,
// which Index has found already, except in blocks cut by the image's edge.
func (m *Image) Means(dst []byte, stride, component int, r image.Rectangle) {
	c := &m.Components[component]
	for y := r.Min.Y; y < r.Max.Y; y++ {
		row, out := m.blockRow(c, y), dst[(y-r.Min.Y)*stride:][:r.Dx()]
		for i := range out {
			out[i] = clamp((int32(row.at(r.Min.X+i).dc)*int32(c.quantiser[0])+4)>>3 + 128)
		}
		whole := c.Size.X / 8
		if y >= c.Size.Y/8 {
			whole = 0
		}
		for x := max(whole, r.Min.X); x < r.Max.X; x++ {
			out[x-r.Min.X] = m.visibleMean(component, x, y)
		}
	}
}

// visibleMean leaves out the padding of an edge block, which may be anything.
func (m *Image) visibleMean(component, x, y int) byte {
	var samples [64]byte
	m.Decode(samples[:], 8, component, image.Rect(x, y, x+1, y+1))
	size := m.Components[component].Size
	width, height := min(size.X-8*x, 8), min(size.Y-8*y, 8)
	sum := width * height / 2
	for row := range height {
		for _, sample := range samples[8*row:][:width] {
			sum += int(sample)
		}
	}
	return byte(sum / (width * height))
}

// Decode writes 8×8 samples for each block in r of a component.
func (m *Image) Decode(dst []byte, stride, component int, r image.Rectangle) {
	// A batch lets the stores of coefficients finish before vectors load them.
	var batch [16][64]int16
	c := &m.Components[component]
	for y := r.Min.Y; y < r.Max.Y; y++ {
		row := m.blockRow(c, y)
		for x := r.Min.X; x < r.Max.X; x += len(batch) {
			blocks := batch[:min(len(batch), r.Max.X-x)]
			for i := range blocks {
				c.readBlock(&blocks[i], *m.scan, row.at(x+i))
			}
			inverseDCT(dst[8*((y-r.Min.Y)*stride+x-r.Min.X):], stride, blocks)
		}
	}
}

// readBlock sets the non-zero coefficients of a block that Index has checked.
func (c *Component) readBlock(dst *[64]int16, scan []byte, b block) {
	dst[0] = b.dc * int16(c.quantiser[0])
	ac, position := c.ac, uint(b.position)
	ahead := window(scan, position)
	for k := uint(0); k < 63; {
		bits := window(scan, position)
		s := ac.short[ahead>>(63-shortCode)]
		if s == 0 {
			s = ac.decodeLong(bits)
		}
		if k += s.covered(); k > 63 {
			return
		}
		var value int16
		value, ahead = s.read(bits)
		position += s.bits()
		dst[unzigzag[k]&63] = value * int16(c.quantiser[k])
	}
}
