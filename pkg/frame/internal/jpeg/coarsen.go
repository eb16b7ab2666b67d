package jpeg

import (
	"encoding/binary"
	"math/bits"
	"sync"
)

// code is a Huffman code, in its low length bits.
type code struct{ bits, length uint32 }

// standardCodes holds the code of each symbol, by class and id.
var standardCodes = sync.OnceValue(func() *[2][2][256]code {
	var h header
	h.readTables(standardTables().payload)
	codes := new([2][2][256]code)
	for table := range 4 {
		definition, next := h.tables[table/2][table%2], uint32(0)
		symbols := definition[16:]
		for i, count := range definition[:16] {
			for _, s := range symbols[:count] {
				codes[table/2][table%2][s] = code{next, uint32(i + 1)}
				next++
			}
			symbols, next = symbols[count:], 2*next
		}
	}
	return codes
})

// bitWriter appends entropy-coded data to a file.
type bitWriter struct {
	file    []byte
	pending uint64
	count   uint32
}

func (w *bitWriter) write(c code) {
	w.pending, w.count = w.pending<<c.length|uint64(c.bits), w.count+c.length
	for ; w.count >= 8; w.count -= 8 {
		b := byte(w.pending >> (w.count - 8))
		if w.file = append(w.file, b); b == 0xff {
			w.file = append(w.file, 0)
		}
	}
}

// writeValue writes a value that follows fewer than 16 zeros.
func (w *bitWriter) writeValue(codes *[256]code, zeros, value int32) {
	size := uint32(bits.Len32(uint32(max(value, -value))))
	c := codes[uint8(zeros<<4)|uint8(size)]
	w.write(code{c.bits<<size | uint32(value+value>>31)&(1<<size-1), c.length + size})
}

func (w *bitWriter) writeSegment(marker byte, payload []byte) {
	w.file = append(binary.BigEndian.AppendUint16(append(w.file, 0xff, marker), uint16(len(payload)+2)), payload...)
}

// coarseComponent writes one component's blocks with new quantiser steps.
type coarseComponent struct {
	reciprocals [64]int64 // 2^16 / step
	dc, ac      *[256]code
	prediction  int32
}

func (c *coarseComponent) writeBlock(w *bitWriter, coefficients *[64]int16) {
	// Rounding up only from 0.6 saves more bits than it costs in error. The
	// standard tables have no code for a value beyond ±1023.
	quantise := func(k int, value int16) int32 {
		sign := int64(value >> 15)
		return int32(min(((int64(value)^sign-sign)*c.reciprocals[k]+2<<16/5)>>16, 1023) ^ sign - sign)
	}
	dc := quantise(0, coefficients[0])
	w.writeValue(c.dc, 0, dc-c.prediction)
	c.prediction = dc
	last := 0
	for k := 1; k < 64; k++ {
		value := coefficients[unzigzag[k]&63]
		if value == 0 {
			continue
		}
		if ac := quantise(k, value); ac != 0 {
			for ; k-last > 16; last += 16 {
				w.write(c.ac[0xf0])
			}
			w.writeValue(c.ac, int32(k-last-1), ac)
			last = k
		}
	}
	if last < 63 {
		w.write(c.ac[0])
	}
}

// Coarsen returns an indexed image as a file whose AC quantiser steps are
// factor times as large. It works on coefficients, with no transform.
func (m *Image) Coarsen(factor float64) []byte {
	w := bitWriter{file: append(make([]byte, 0, len(*m.scan)), 0xff, markerSOI)}
	count := byte(len(m.Components))
	frame := []byte{8, byte(m.Size.Y >> 8), byte(m.Size.Y), byte(m.Size.X >> 8), byte(m.Size.X), count}
	scanHeader := []byte{count}
	var coarse [3]coarseComponent
	for i := range count {
		c, table, steps := &m.Components[i], min(i, 1), []byte{i}
		for k, step := range c.quantiser {
			if k > 0 {
				step = byte(min(float64(step)*factor+0.5, 255))
			}
			steps = append(steps, max(step, 1))
			coarse[i].reciprocals[k] = 1 << 16 / int64(max(step, 1))
		}
		coarse[i].dc, coarse[i].ac = &standardCodes()[0][table], &standardCodes()[1][table]
		w.writeSegment(markerDQT, steps)
		frame = append(frame, i+1, 16<<c.mcuShift.X|1<<c.mcuShift.Y, i)
		scanHeader = append(scanHeader, i+1, table<<4|table)
	}
	w.writeSegment(markerSOF0, frame)
	w.writeSegment(markerDHT, standardTables().payload)
	w.writeSegment(markerSOS, append(scanHeader, 0, 63, 0))

	for blocks := *m.blocks; len(blocks) > 0; {
		for i := range m.Components {
			c := &m.Components[i]
			for range 1 << (c.mcuShift.X + c.mcuShift.Y) {
				var coefficients [64]int16
				c.readBlock(&coefficients, *m.scan, blocks[0])
				coarse[i].writeBlock(&w, &coefficients)
				blocks = blocks[1:]
			}
		}
	}
	w.write(code{0x7f, 7})
	return append(w.file, 0xff, markerEOI)
}
