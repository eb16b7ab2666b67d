package jpeg

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/eigentrack/eigentrack/internal/pool"
)

// block locates one 8×8 block.
type block struct {
	position uint32 // of its AC codes in the scan, in bits
	dc       int16  // quantised
}

// overrun is the padding after a scan. Reading is checked once an MCU, which
// has at most 24 blocks of 64 symbols of 31 bits.
const overrun = 24*64*4 + 16

var (
	scanPool  pool.Pool[byte]
	blockPool pool.Pool[block]
)

// window returns at least 57 bits of scan from a position, in its top bits.
func window(scan []byte, position uint) uint64 {
	i := position >> 3
	return binary.BigEndian.Uint64(scan[i:i+8:i+8]) << (position & 7)
}

// Index checks the whole scan and notes where each block starts. Afterwards
// the image no longer refers to the data given to Parse.
func (m *Image) Index() error {
	total := m.mcus.X * m.mcus.Y
	switch {
	case len(m.stuffed) > math.MaxUint32/8-overrun:
		return errors.New("it is longer than 512 MiB")
	case len(m.stuffed)*8 < 2*total*m.mcuBlocks: // a block takes at least 2 bits
		return fmt.Errorf("it is too short for %d×%d pixels", m.Size.X, m.Size.Y)
	}
	m.scan, m.blocks = scanPool.Get(len(m.stuffed)+overrun), blockPool.Get(total*m.mcuBlocks)
	interval := m.restartInterval
	if interval == 0 {
		interval = total
	}
	length := 0
	for first := 0; first < total; first += interval {
		start, last := length, min(first+interval, total)
		var marker byte
		length, marker = m.unstuff(length)
		end, done := m.indexInterval(first, last, uint(8*start), uint(8*length))
		switch {
		case done < last && end > uint(8*length):
			return m.errorAt("its data ends", done)
		case done < last:
			return m.errorAt("it has an invalid code", done)
		case last < total && marker != byte(markerRST0+first/interval%8):
			return m.errorAt("a restart marker is missing", done)
		case marker == 0 && end+16 < uint(8*length):
			// Cameras leave stray bytes before a marker, and some drop the last
			// marker. Both at once is a cut file with something else after it.
			return errors.New("it has no end marker")
		}
	}
	m.stuffed = nil
	return nil
}

func (m *Image) errorAt(what string, mcu int) error {
	return fmt.Errorf("%s near row %d of %d", what, mcu/m.mcus.X*8<<m.Components[0].mcuShift.Y, m.Size.Y)
}

// unstuff moves the bytes before the next marker to the scan from offset
// length on, leaving out the zero after each 0xff. It returns the new length
// and the marker, or 0 at the end of the file.
func (m *Image) unstuff(length int) (int, byte) {
	scan, rest, marker := *m.scan, m.stuffed, byte(0)
	for marker == 0 && len(rest) > 0 {
		i := bytes.IndexByte(rest, 0xff)
		if i < 0 {
			i = len(rest) - 1
		}
		length += copy(scan[length:], rest[:i+1])
		rest = rest[i+1:]
		for len(rest) > 0 && rest[0] == 0xff { // fill bytes
			rest = rest[1:]
		}
		if len(rest) > 0 {
			marker, rest = rest[0], rest[1:]
		}
	}
	if marker != 0 {
		length--
	}
	// With no stale bytes to run into, the error for a cut file is repeatable.
	clear(scan[length : length+8])
	m.stuffed = rest
	return length, marker
}

// indexInterval steps through MCUs first to last, whose bits lie from position
// to limit. It returns the position and the MCU at which it stopped.
func (m *Image) indexInterval(first, last int, position, limit uint) (uint, int) {
	scan, blocks := *m.scan, (*m.blocks)[first*m.mcuBlocks:]
	var predictions [3]int16
	for mcu := first; mcu < last; mcu++ {
		for i := range m.Components {
			c := &m.Components[i]
			for range 1 << ((c.mcuShift.X + c.mcuShift.Y) & 3) {
				bits := window(scan, position)
				s := c.dc.decode(bits)
				if s == 0 {
					return position, mcu
				}
				difference, ahead := s.read(bits)
				predictions[i] += difference
				position += s.bits()
				blocks[0] = block{uint32(position), predictions[i]}
				blocks = blocks[1:]
				var ok bool
				if position, ok = c.ac.skipBlock(scan, position, ahead); !ok {
					return position, mcu
				}
			}
		}
		if position > limit {
			return position, mcu
		}
	}
	return position, last
}

// skipBlock returns the position after a block's AC codes, and whether they
// are valid. The top skipBits bits of ahead are those at position.
func (h *huffman) skipBlock(scan []byte, position uint, ahead uint64) (uint, bool) {
	skips := (*[1 << skipBits]skip)(h.skips[1<<skipBits:])
	for k := uint(1); ; {
		// The next look-up waits only for a shift; the load runs beside it.
		bits := window(scan, position)
		step := uint(skips[ahead>>(64-skipBits)])
		next := k + step>>6
		if next >= 64 {
			if next-skipEnd < 64 {
				return position + step&63, true
			}
			// The code is long, or the step reaches the last coefficient, after
			// which bits mean something else. Take one symbol.
			s := h.decode(bits)
			step, next = s.bits(), k+s.covered()
			if s == 0 || next >= 64 {
				return position + step, next == 64 || s.covered() == endOfBlock
			}
		}
		k, position, ahead = next, position+step&63, bits<<(step&63)
	}
}
