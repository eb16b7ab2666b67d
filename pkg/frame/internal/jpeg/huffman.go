package jpeg

import (
	"bytes"
	"math/bits"
)

const (
	shortCode = 10 // codes up to this length decode in one look-up, with their value's sign
	skipBits  = 12 // how far a skip looks ahead
)

// symbol is a decoded code, or 0 for none. Its low byte is the length of the
// code and the value after it. The next is the number of coefficients covered,
// or endOfBlock. The top half, added to those bits, gives the signed value.
type symbol uint32

const endOfBlock = 128

// newSymbol returns the symbol for a code whose value, of size bits, starts
// with the given bit. A 0 marks a negative number in ones' complement (T.81, F.12).
func newSymbol(code, length, zeros, size, firstBit int) symbol {
	covered, offset := zeros+1, -code<<size
	if size == 0 && zeros == 0 {
		covered = endOfBlock
	}
	if firstBit == 0 {
		offset -= 1<<size - 1
	}
	return symbol(length + size | covered<<8 | offset<<16)
}

func (s symbol) bits() uint    { return uint(uint8(s)) }
func (s symbol) covered() uint { return uint(uint8(s >> 8)) }

// read returns the value of the symbol at the top of window, and a word whose
// top 17 bits or more are those that follow. One rotation yields both.
func (s symbol) read(window uint64) (value int16, ahead uint64) {
	ahead = bits.RotateLeft64(window&^0xffff, int(s))
	return int16(ahead) + int16(s>>16), ahead
}

// skip sums up the AC symbols that start in skipBits bits: their length (6
// bits), then the coefficients they cover, plus one of these flags.
type skip uint16

const (
	skipEnd     = 256 // the last symbol ends the block
	skipUnknown = 512 // the first code is too long, or invalid
)

func (s symbol) skip() skip {
	if s.covered() == endOfBlock {
		return skip(s.bits() | skipEnd<<6)
	}
	return skip(s.bits() | s.covered()<<6)
}

// huffman decodes one table's codes.
type huffman struct {
	short [2 << shortCode]symbol
	// skips[1<<w + p] is the skip for the w-bit pattern p, for w up to skipBits.
	skips      [2 << skipBits]skip
	symbols    [256][2]symbol // in order of their codes, by the value's first bit
	limits     [17]uint32     // codes of each length end here, aligned to 16 bits
	offsets    [17]int32      // from a code of each length to its place in symbols
	definition []byte         // kept so that the next frame need not rebuild an equal table
}

// build prepares the table from its definition, 16 counts and then the
// symbols, and reports whether the codes fit their lengths.
func (h *huffman) build(definition []byte, isAC bool) bool {
	if bytes.Equal(definition, h.definition) {
		return true
	}
	h.definition = h.definition[:0]
	clear(h.short[:])
	code, count := 0, 0
	for length := 1; length <= 16; length++ {
		h.offsets[length] = int32(count - code)
		if code+int(definition[length-1]) > 1<<length {
			return false
		}
		for range definition[length-1] {
			zeros, size := int(definition[16+count]>>4), int(definition[16+count]&15)
			for bit := range 2 {
				s := newSymbol(code, length, zeros, size, bit)
				if zeros != 0 && (!isAC || size == 0 && zeros != 15) {
					s = 0
				}
				if spare := shortCode - length; spare >= 0 {
					fill(h.short[(2*code+bit)<<spare:][:1<<spare], s)
				}
				h.symbols[count][bit] = s
			}
			code, count = code+1, count+1
		}
		h.limits[length] = uint32(code << (16 - length))
		code <<= 1
	}
	if isAC {
		h.buildSkips(definition[:skipBits])
	}
	h.definition = append(h.definition, definition...)
	return true
}

// buildSkips fills the table for each width from narrower ones: a pattern is
// its first symbol, then whatever the bits left over hold.
func (h *huffman) buildSkips(counts []byte) {
	h.skips[1] = 0
	for width := 1; width <= skipBits; width++ {
		var none skip
		if width == skipBits {
			none = skipUnknown << 6
		}
		table, symbols := h.skips[1<<width:2<<width], h.symbols[:]
		for length := 1; length <= width; length++ {
			for _, pair := range symbols[:counts[length-1]] {
				s := pair[0]
				patterns, spare := table[:1<<(width-length)], width-int(s.bits())
				switch first := s.skip(); {
				case s == 0:
					fill(patterns, none)
				case s.covered() == endOfBlock || spare <= 0:
					fill(patterns, first)
				default:
					for i, rest := range h.skips[1<<spare : 2<<spare] {
						patterns[i] = first + rest
					}
					repeat(patterns, 1<<spare)
				}
				table = table[len(patterns):]
			}
			symbols = symbols[counts[length-1]:]
		}
		fill(table, none)
	}
}

func fill[T any](s []T, value T) {
	for i := range s {
		s[i] = value
	}
}

// repeat fills s with copies of its first n elements.
func repeat[T any](s []T, n int) {
	for ; n < len(s); n *= 2 {
		copy(s[n:], s[:n])
	}
}

// decode returns the symbol at the top of window.
func (h *huffman) decode(window uint64) symbol {
	if s := h.short[window>>(63-shortCode)]; s != 0 {
		return s
	}
	return h.decodeLong(window)
}

func (h *huffman) decodeLong(window uint64) symbol {
	top := uint32(window >> 48)
	if top < h.limits[shortCode] {
		return 0
	}
	for length := shortCode + 1; length <= 16; length++ {
		if top < h.limits[length] {
			return h.symbols[uint8(int32(top>>(16-length))+h.offsets[length])][window>>(63-length)&1]
		}
	}
	return 0
}
