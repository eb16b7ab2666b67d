package jpeg

import "bytes"

const (
	symbolBits = 10 // codes this short decode in one look-up
	skipBits   = 12 // how far a skip looks ahead
)

// symbol is a decoded code, or 0 for none: its length with that of the value
// after it (6 bits), the zeros before the value (4) and the value's length (4).
type symbol uint16

func (s symbol) bits() uint   { return uint(s & 63) }
func (s symbol) zeros() uint  { return uint(s >> 6 & 15) }
func (s symbol) size() uint   { return uint(s >> 10) }
func (s symbol) isLast() bool { return s < 64 } // for AC codes: end of block

// value returns the signed number that follows the code at the top of window.
// A first bit of 0 marks the ones' complement of a negative number (T.81, F.12).
func (s symbol) value(window uint64) int {
	window <<= (s.bits() - s.size()) & 63
	negative := int64(^window) >> 63
	return int(int64((window^uint64(negative))>>1>>((63-s.size())&63)) ^ negative - negative)
}

// skip sums up the AC symbols that start in skipBits bits: their length (6
// bits), then the coefficients they cover, plus one of these flags.
type skip uint16

const (
	skipEnd     = 256 // the last symbol ends the block
	skipUnknown = 512 // the first code is too long, or invalid
)

func (s symbol) skip() skip {
	if s.isLast() {
		return skip(s.bits() | skipEnd<<6)
	}
	return skip(s.bits() | (s.zeros()+1)<<6)
}

// huffman decodes one table's codes.
type huffman struct {
	short [1 << symbolBits]symbol
	// skips[1<<w + p] is the skip for the w-bit pattern p, for w up to skipBits.
	skips      [2 << skipBits]skip
	symbols    [256]symbol // in order of their codes
	limits     [17]uint32  // codes of each length end here, aligned to 16 bits
	offsets    [17]int32   // from a code of each length to its place in symbols
	definition []byte      // kept so that the next frame need not rebuild an equal table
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
			s := symbol(length + size | zeros<<6 | size<<10)
			if zeros != 0 && (!isAC || size == 0 && zeros != 15) {
				s = 0
			}
			if spare := symbolBits - length; spare >= 0 {
				fill(h.short[code<<spare:][:1<<spare], s)
			}
			h.symbols[count] = s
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
			for _, s := range symbols[:counts[length-1]] {
				patterns, spare := table[:1<<(width-length)], width-int(s.bits())
				switch first := s.skip(); {
				case s == 0:
					fill(patterns, none)
				case s.isLast() || spare <= 0:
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
	if s := h.short[window>>(64-symbolBits)]; s != 0 {
		return s
	}
	return h.decodeLong(window)
}

func (h *huffman) decodeLong(window uint64) symbol {
	top := uint32(window >> 48)
	if top < h.limits[symbolBits] {
		return 0
	}
	for length := symbolBits + 1; length <= 16; length++ {
		if top < h.limits[length] {
			return h.symbols[uint8(int32(top>>(16-length))+h.offsets[length])]
		}
	}
	return 0
}
