package jpeg

import (
	"encoding/binary"
	"math"
)

// The inverse DCT of coefficients C is Mᵀ·C·M + 128, with M in fixed point:
//
//	T = int16((C·M + 2^8) >> 9)              four fractional bits
//	P = clamp((Mᵀ·T + 2^16) >> 17 + 128)
//
// A column of M sums to less than 2^15 in magnitude, so no sum reaches 2^30
// whatever the file holds, and every order of evaluation gives the same bytes.

// cosines is M: 2^13 · ½·c(u)·cos((2x+1)uπ/16), with c(0) = 1/√2 and else 1.
var cosines = func() (m [8][8]int16) {
	for u := range m {
		for x := range m[u] {
			value := 4096 * math.Cos(float64((2*x+1)*u)*math.Pi/16)
			if u == 0 {
				value /= math.Sqrt2
			}
			m[u][x] = int16(math.Round(value))
		}
	}
	return m
}()

// inverseDCT writes the samples of a row of blocks, and zeroes the blocks.
func inverseDCT(dst []byte, stride int, blocks [][64]int16) {
	if inverseDCTVector(dst, stride, blocks) {
		return
	}
	for i := range blocks {
		inverseDCTPlain(dst[8*i:], stride, &blocks[i])
	}
	clear(blocks)
}

// The plain kernel holds two sums in an int64, as low + high·2^32.
const bothLanes = 1<<32 + 1

// cosinePairs[u] holds columns 0 and 2, and 1 and 3, of row u of M.
var cosinePairs = func() (pairs [8][2]int64) {
	for u, row := range cosines {
		pairs[u] = [2]int64{int64(row[0]) + int64(row[2])<<32, int64(row[1]) + int64(row[3])<<32}
	}
	return pairs
}()

// inverseDCTPlain uses M[u][7−x] = (−1)^u·M[u][x], and leaves out zero rows.
func inverseDCTPlain(dst []byte, stride int, block *[64]int16) {
	// narrow rounds each lane of C·M to an int16, by way of a positive number.
	narrow := func(sums int64) int64 {
		return (sums+(1<<30+1<<24+1<<8)*bothLanes)>>9&(0xffff*bothLanes) - 0x8000*bothLanes
	}
	var t [4][8]int64 // columns 0 and 2, 1 and 3, 7 and 5, 6 and 4 of T
	m, rows := &cosinePairs, 0
	for v := range 8 {
		c := (*[8]int16)(block[8*v:])
		if *c == [8]int16{} {
			continue
		}
		rows = v + 1
		for i := range 2 {
			even := int64(c[0])*m[0][i] + int64(c[2])*m[2][i] + int64(c[4])*m[4][i] + int64(c[6])*m[6][i]
			odd := int64(c[1])*m[1][i] + int64(c[3])*m[3][i] + int64(c[5])*m[5][i] + int64(c[7])*m[7][i]
			t[i][v], t[2+i][v] = narrow(even+odd), narrow(even-odd)
		}
	}
	var p [8][4]int64
	for i := range t {
		transformColumns(&p, i, &t[i], rows > 4)
	}
	for y := range p {
		binary.LittleEndian.PutUint64(dst[y*stride:], packRow(&p[y]))
	}
}

// transformColumns sets p[y][i] to two columns of Mᵀ·T + 2^16 + 128·2^17,
// raised by 2^31 to keep them positive. The factors are the entries of M.
func transformColumns(p *[8][4]int64, i int, t *[8]int64, hasLowerRows bool) {
	const c1, c2, c3, c4, c5, c6, c7 = 4017, 3784, 3406, 2896, 2276, 1567, 799
	const bias = (1<<31+128<<17+1<<16)*bothLanes - 1<<64
	outer, inner := c4*(t[0]+t[4])+bias, c4*(t[0]-t[4])+bias
	e0, e1 := c2*t[2], c6*t[2]
	o0, o1, o2, o3 := c1*t[1]+c3*t[3], c3*t[1]-c7*t[3], c5*t[1]-c1*t[3], c7*t[1]-c5*t[3]
	if hasLowerRows {
		e0, e1 = e0+c6*t[6], e1-c2*t[6]
		o0, o1, o2, o3 = o0+c5*t[5]+c7*t[7], o1-c1*t[5]-c5*t[7], o2+c7*t[5]+c3*t[7], o3+c3*t[5]-c1*t[7]
	}
	i &= 3
	p[0][i], p[7][i] = outer+e0+o0, outer+e0-o0
	p[1][i], p[6][i] = inner+e1+o1, inner+e1-o1
	p[2][i], p[5][i] = inner-e1+o2, inner-e1-o2
	p[3][i], p[4][i] = outer-e0+o3, outer-e0-o3
}

// packRow turns a row from transformColumns into 8 bytes.
func packRow(p *[4]int64) uint64 {
	const lane, zero = 0x7fff * bothLanes, 1 << 14 * bothLanes
	a, b := uint64(p[0])>>17&lane^zero, uint64(p[1])>>17&lane^zero
	c, d := uint64(p[2])>>17&lane^zero, uint64(p[3])>>17&lane^zero
	if (a|b|c|d)&^(0xff*bothLanes) != 0 {
		a, b, c, d = clampLanes(a), clampLanes(b), clampLanes(c), clampLanes(d)
	}
	left, right := a|b<<8, d|c<<8
	return (left|left>>16)&0xffffffff | right&0xffff<<48 | right&(0xffff<<32)
}

// clampLanes clamps two 15-bit signed numbers to 0..255.
func clampLanes(v uint64) uint64 {
	return uint64(clamp(int32(v)<<17>>17)) | uint64(clamp(int32(v>>32)<<17>>17))<<32
}

func clamp(v int32) byte { return byte(min(max(v, 0), 255)) }
