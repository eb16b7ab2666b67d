package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build" //nolint:revive // instructions read as assembly
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// storeWords saturates 16 words to bytes and stores them.
func storeWords(v reg.VecVirtual, dst operand.Mem) {
	high := XMM()
	VEXTRACTI128(operand.U8(1), v, high)
	VPACKUSWB(high, v.AsX(), high)
	VMOVDQU(high, dst)
}

// addNeighbours is VPHADDW(b, a, a) in instructions that AMD processors run faster.
func addNeighbours(a, b, ones reg.VecVirtual) {
	VPMADDWD(ones, a, a)
	VPMADDWD(ones, b, b)
	VPACKSSDW(b, a, a)
}

// mix spreads each pixel over 4 bytes and takes its dot product with the
// weights. They come negated, because a signed byte holds −128 but not 128.
func mix() {
	function("mixAVX2", "func(dst, src *byte, n, step int, spread *[16]byte, negatedWeights, biases uint64)")
	dst, src, n, step := param("dst"), param("src"), param("n"), param("step")
	spread, step3 := YMM(), GP64()
	VBROADCASTI128(at(param("spread"), 0), spread)
	weights, biases := splat(param("negatedWeights").(reg.GPVirtual)), splat(param("biases").(reg.GPVirtual))
	LEAQ(indexed(step, step, 2), step3)
	wordOnes := constant(0x00010001)
	sweep(n, 16, func(i reg.Register) {
		p := GP64()
		MOVQ(i, p)
		IMULQ(step, p)
		ADDQ(src, p)
		a, b := halves(at(p, 0), indexed(p, step, 8)), halves(indexed(p, step, 4), indexed(p, step3, 4))
		for _, v := range []reg.VecVirtual{a, b} {
			VPSHUFB(spread, v, v)
			VPMADDUBSW(weights, v, v)
		}
		addNeighbours(a, b, wordOnes)
		VPSUBW(a, biases, a)
		VPSRLW(operand.U8(7), a, a)
		storeWords(a, indexed(dst, i, 1))
	})
	finish()
}

func meanOfTwo() {
	function("meanOfTwoAVX2", "func(dst, a, b *byte, n int)")
	dst, a, b, n := param("dst"), param("a"), param("b"), param("n")
	sweep(n, 32, func(i reg.Register) {
		v := YMM()
		VMOVDQU(indexed(a, i, 1), v)
		VPAVGB(indexed(b, i, 1), v, v)
		VMOVDQU(v, indexed(dst, i, 1))
	})
	finish()
}

// meanDown adds rows as 16-bit words. The odd bytes are also summed apart, and
// taking them out of the wrapped total leaves the sum of the even bytes.
func meanDown() {
	function("meanDownAVX2", "func(dst, src *byte, n, stride, height, shift int)")
	dst, src, n, stride, height := param("dst"), param("src"), param("n"), param("stride"), param("height")
	shift, half := XMM(), YMM()
	VMOVQ(param("shift"), shift)
	VPSLLW(shift, constant(0x00010001), half)
	VPSRLW(operand.U8(1), half, half)
	sweep(n, 32, func(i reg.Register) {
		p, left, total, odd := GP64(), GP64(), YMM(), YMM()
		LEAQ(indexed(src, i, 1), p)
		MOVQ(height, left)
		VPXOR(total, total, total)
		VPXOR(odd, odd, odd)
		Label("rows")
		for _, row := range []operand.Mem{at(p, 0), indexed(p, stride, 1)} {
			v := YMM()
			VMOVDQU(row, v)
			VPADDW(v, total, total)
			VPSRLW(operand.U8(8), v, v)
			VPADDW(v, odd, odd)
		}
		LEAQ(indexed(p, stride, 2), p)
		SUBQ(operand.U8(2), left)
		JGT(operand.LabelRef("rows"))
		even := YMM()
		VPSLLW(operand.U8(8), odd, even)
		VPSUBW(even, total, even)
		for _, v := range []reg.VecVirtual{even, odd} {
			VPADDW(half, v, v)
			VPSRLW(shift, v, v)
		}
		VPSLLW(operand.U8(8), odd, odd)
		VPOR(odd, even, even)
		VMOVDQU(even, indexed(dst, i, 1))
	})
	finish()
}

// meanAcross sums neighbouring bytes, then neighbouring sums in a tree. Each
// half of a vector makes 8 of the 16 results.
func meanAcross(shift int) {
	function(fmt.Sprintf("meanAcross%dAVX2", 1<<shift), "func(dst, src *byte, n int)")
	dst, src, n := param("dst"), param("src"), param("n")
	ones, wordOnes, half := constant(0x01010101), constant(0x00010001), constant(0x00010001<<(shift-1))
	sweep(n, 16, func(i reg.Register) {
		p := GP64()
		MOVQ(i, p)
		SHLQ(operand.U8(shift), p)
		ADDQ(src, p)
		var sum func(offset, bytes int) reg.VecVirtual
		sum = func(offset, bytes int) reg.VecVirtual {
			if bytes == 16 {
				v := halves(at(p, offset), at(p, offset+8<<shift))
				VPMADDUBSW(ones, v, v)
				return v
			}
			a, b := sum(offset, bytes/2), sum(offset+bytes/2, bytes/2)
			addNeighbours(a, b, wordOnes)
			return a
		}
		v := sum(0, 8<<shift)
		VPADDW(half, v, v)
		VPSRLW(operand.U8(shift), v, v)
		storeWords(v, indexed(dst, i, 1))
	})
	finish()
}
