package jpeg

import (
	"bytes"
	"encoding/binary"
	"image"
	"math/bits"
	"sync"
)

// Image is a baseline JPEG file.
type Image struct {
	Size       image.Point
	Components []Component // Y, or Y, Cb and Cr

	components      [3]Component
	tables          [2][4]huffman // by class (DC, AC) and id
	restartInterval int           // in MCUs; 0 for none
	mcus            image.Point   // MCUs across and down
	mcuBlocks       int
	stuffed         []byte  // the file from the start of the scan, until Index
	scan            *[]byte // the entropy-coded bits alone
	blocks          *[]block
}

// Component is one channel of an Image.
type Component struct {
	Size  image.Point // in samples
	Shift image.Point // a sample covers 2^Shift pixels

	mcuShift   image.Point // an MCU holds 2^mcuShift blocks
	firstBlock int         // within an MCU
	quantiser  [64]uint8   // in zigzag order
	dc, ac     *huffman
}

var imagePool = sync.Pool{New: func() any { return new(Image) }}

// Release recycles the image, which may not be used afterwards.
func (m *Image) Release() {
	scanPool.Put(m.scan)
	blockPool.Put(m.blocks)
	m.scan, m.blocks, m.stuffed = nil, nil, nil
	imagePool.Put(m)
}

// header gathers what precedes the scan, as slices of the file.
type header struct {
	frame, scanHeader []byte
	quantisers        [4][]byte
	tables            [2][4][]byte // 16 counts, then the symbols
	restartInterval   int
	scanStart         int
}

// Parse reads a file's header, in time and memory that do not depend on the
// image's size. It returns nil unless the header is well formed and the image
// is 8-bit grey or YCbCr, Huffman coded in one sequential scan.
func Parse(data []byte) *Image {
	var h header
	h.readTables(standardTables().payload)
	if !h.read(data) {
		return nil
	}
	m := imagePool.Get().(*Image)
	if !m.setGeometry(h.frame) || !m.setTables(&h) {
		m.Release()
		return nil
	}
	m.restartInterval, m.stuffed = h.restartInterval, data[h.scanStart:]
	return m
}

func (h *header) read(data []byte) bool {
	for s := range segments(data) {
		var ok bool
		switch s.marker {
		case markerSOF0, markerSOF1:
			ok, h.frame = h.frame == nil, s.payload
		case markerDQT:
			ok = h.readQuantisers(s.payload)
		case markerDHT:
			ok = h.readTables(s.payload)
		case markerDRI:
			if ok = len(s.payload) == 2; ok {
				h.restartInterval = int(binary.BigEndian.Uint16(s.payload))
			}
		case markerAPP14: // Adobe's transform 0 means that three components are RGB
			ok = len(s.payload) < 12 || !bytes.HasPrefix(s.payload, []byte("Adobe")) || s.payload[11] != 0
		case markerSOS:
			h.scanHeader, h.scanStart = s.payload, s.end
			return true
		default:
			ok = s.marker == markerCOM || markerAPP0 <= s.marker && s.marker <= markerAPP15
		}
		if !ok {
			break
		}
	}
	return false
}

func (h *header) readQuantisers(p []byte) bool {
	for ; len(p) > 64 && p[0] < 4; p = p[65:] { // a high nibble would mean 16-bit values
		h.quantisers[p[0]] = p[1:65]
	}
	return len(p) == 0
}

func (h *header) readTables(p []byte) bool {
	for len(p) > 16 && p[0]&^0x13 == 0 {
		end := 17
		for _, count := range p[1:17] {
			end += int(count)
		}
		if end > len(p) || end > 17+256 {
			return false
		}
		h.tables[p[0]>>4][p[0]&3], p = p[1:end], p[end:]
	}
	return len(p) == 0
}

// setGeometry reads the frame header: precision, height, width, and for each
// component its id, sampling factors and quantiser.
func (m *Image) setGeometry(frame []byte) bool {
	count := (len(frame) - 6) / 3
	if len(frame) != 9 && len(frame) != 15 || frame[0] != 8 || int(frame[5]) != count {
		return false
	}
	if count == 3 && (frame[6] == 'R' || frame[10] != frame[13]) {
		return false
	}
	m.Size = image.Pt(int(binary.BigEndian.Uint16(frame[3:])), int(binary.BigEndian.Uint16(frame[1:])))
	m.Components, m.mcuBlocks = m.components[:count], 0
	for i := range m.Components {
		c := &m.Components[i]
		across, down := frame[7+3*i]>>4, frame[7+3*i]&15
		if count == 1 { // a lone component is not interleaved, whatever its factors
			across, down = 1, 1
		}
		if across != 1 && across != 2 && across != 4 || down != 1 && down != 2 {
			return false
		}
		c.mcuShift = image.Pt(bits.TrailingZeros8(across), bits.TrailingZeros8(down))
		if c.Shift = m.Components[0].mcuShift.Sub(c.mcuShift); c.Shift.X < 0 || c.Shift.Y < 0 {
			return false
		}
		c.Size = ceilShift(m.Size, c.Shift)
		c.firstBlock = m.mcuBlocks
		m.mcuBlocks += int(across * down)
	}
	m.mcus = ceilShift(m.Size, m.Components[0].mcuShift.Add(image.Pt(3, 3)))
	return m.Size.X > 0 && m.Size.Y > 0
}

// setTables reads the scan header, which names each component's Huffman tables.
func (m *Image) setTables(h *header) bool {
	if len(h.scanHeader) != 4+2*len(m.Components) || int(h.scanHeader[0]) != len(m.Components) {
		return false
	}
	var built [2][4]bool
	table := func(class, id byte) *huffman {
		if id > 3 || h.tables[class][id] == nil {
			return nil
		}
		if !built[class][id] && !m.tables[class][id].build(h.tables[class][id], class == 1) {
			return nil
		}
		built[class][id] = true
		return &m.tables[class][id]
	}
	for i := range m.Components {
		c := &m.Components[i]
		quantiser, ids := h.frame[8+3*i], h.scanHeader[2+2*i]
		if h.scanHeader[1+2*i] != h.frame[6+3*i] || quantiser > 3 || h.quantisers[quantiser] == nil {
			return false
		}
		c.quantiser = [64]uint8(h.quantisers[quantiser])
		if c.dc, c.ac = table(0, ids>>4), table(1, ids&15); c.dc == nil || c.ac == nil {
			return false
		}
	}
	return true
}

func ceilShift(size, shift image.Point) image.Point {
	return image.Pt((size.X+1<<shift.X-1)>>shift.X, (size.Y+1<<shift.Y-1)>>shift.Y)
}
