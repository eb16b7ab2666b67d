package rows

import "encoding/binary"

// The plain kernels treat a uint64 as four 16-bit lanes.
const (
	lowBytes = 0x00ff00ff00ff00ff
	laneOnes = 0x0001000100010001
)

var le = binary.LittleEndian

func (m *Mix) applyGo(dst, src []byte) {
	step := m.Step
	for index, weight := range m.Weights {
		if weight == 128 {
			for i := range dst {
				dst[i] = src[i*step+index]
			}
			return
		}
	}
	w0, w1, w2 := int(m.Weights[0]), int(m.Weights[1]), int(m.Weights[2])
	bias := int(m.Offset)<<7 + 64
	for i := range dst {
		p := src[i*step : i*step+3 : i*step+3]
		dst[i] = byte(min((bias+w0*int(p[0])+w1*int(p[1])+w2*int(p[2]))>>7, 255))
	}
}

// meanDownWords averages 2^shift rows and returns how much of dst it filled.
func meanDownWords(dst, src []byte, stride, shift int) int {
	shift &= 15
	half := uint64(1) << shift >> 1 * laneOnes
	i := 0
	for ; i+8 <= len(dst); i += 8 {
		even, odd := half, half
		for at, end := i, i+stride<<shift; at < end; at += stride {
			word := le.Uint64(src[at : at+8 : at+8])
			even += word & lowBytes
			odd += word >> 8 & lowBytes
		}
		le.PutUint64(dst[i:i+8:i+8], even>>shift&lowBytes|odd>>shift&lowBytes<<8)
	}
	return i
}

// meanAcrossWords averages whole runs of 2^shift bytes, for shift 1 to 8, and
// returns how much of dst it filled.
func meanAcrossWords(dst, src []byte, shift int) int {
	pairSums := func(at int) uint64 {
		word := le.Uint64(src[at : at+8 : at+8])
		return word&lowBytes + word>>8&lowBytes
	}
	i := 0
	switch shift {
	case 1:
		for ; i+4 <= len(dst); i += 4 {
			means := (pairSums(2*i) + laneOnes) >> 1 & lowBytes
			means |= means >> 8
			le.PutUint32(dst[i:i+4:i+4], uint32(means&0xffff|means>>16&0xffff0000))
		}
	case 2:
		for ; i+2 <= len(dst); i += 2 {
			sums := pairSums(4*i) + laneOnes
			sums += sums >> 16
			dst[i], dst[i+1] = byte(sums>>2), byte(sums>>34)
		}
	default:
		for ; i < len(dst); i++ {
			sums := uint64(1) << (shift - 1)
			for at := i << shift; at < (i+1)<<shift; at += 8 {
				sums += pairSums(at)
			}
			dst[i] = byte(sums * laneOnes >> 48 >> shift)
		}
	}
	return i
}

// doubleWords writes each byte twice and returns how much of dst it filled.
func doubleWords(dst, src []byte) int {
	i := 0
	for ; len(dst) >= 8 && len(src) >= 4; i, dst, src = i+8, dst[8:], src[4:] {
		word := uint64(le.Uint32(src))
		word = (word | word<<16) & 0x0000ffff0000ffff
		le.PutUint64(dst, (word|word<<8)&lowBytes*0x101)
	}
	return i
}
