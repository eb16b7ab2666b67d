package main

import (
	. "github.com/mmcloughlin/avo/build" //nolint:revive // instructions read as assembly
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// inverseDCT multiplies each block by the cosine matrix on both sides, with a
// row of 8 results in each vector. The arithmetic and the layout of the table
// are set out in the jpeg package's idct.go. It zeroes the blocks it has read.
func inverseDCT() {
	function("inverseDCTAVX2", "func(dst *byte, stride int, blocks *[64]int16, n int, table *[20][16]int16)")
	dst, stride, blocks, n, table := param("dst"), param("stride"), param("blocks"), param("n"), param("table")
	rowRound, columnRound := constant(1<<8), constant(128<<17+1<<16)
	Label("block")

	transformRow := func(v int) reg.VecVirtual {
		sum := YMM()
		for pair := range 4 {
			product := YMM()
			VPBROADCASTD(at(blocks, 16*v+4*pair), product)
			VPMADDWD(at(table, 32*pair), product, product)
			if pair == 0 {
				VPADDD(product, rowRound, sum)
			} else {
				VPADDD(product, sum, sum)
			}
		}
		return sum
	}
	var pairs [4]reg.VecVirtual // rows 0 and 2, 4 and 6, 1 and 3, 5 and 7, interleaved
	for i, v := range []int{0, 4, 1, 5} {
		low, high := transformRow(v), transformRow(v+2)
		VPSRLD(operand.U8(9), low, low)
		VPSLLD(operand.U8(16-9), high, high)
		VPBLENDW(operand.U8(0xaa), high, low, low)
		pairs[i] = low
	}

	var rows [8]reg.VecVirtual
	for y := range 4 {
		var products [4]reg.VecVirtual
		for i := range products {
			products[i] = YMM()
			VPMADDWD(at(table, 32*(4+4*y+i)), pairs[i], products[i])
		}
		even, odd := products[0], products[2]
		VPADDD(products[1], even, even)
		VPADDD(columnRound, even, even)
		VPADDD(products[3], odd, odd)
		rows[y], rows[7-y] = YMM(), YMM()
		VPADDD(odd, even, rows[y])
		VPSUBD(odd, even, rows[7-y])
		VPSRAD(operand.U8(17), rows[y], rows[y])
		VPSRAD(operand.U8(17), rows[7-y], rows[7-y])
	}

	p := GP64()
	MOVQ(dst, p)
	for y := 0; y < 8; y += 4 {
		VPACKSSDW(rows[y+1], rows[y], rows[y])
		VPACKSSDW(rows[y+3], rows[y+2], rows[y+2])
		VPACKUSWB(rows[y+2], rows[y], rows[y]) // the left halves of 4 rows, then their right halves
		left, right, first, second := rows[y].AsX(), XMM(), XMM(), XMM()
		VEXTRACTI128(operand.U8(1), rows[y], right)
		VPUNPCKLDQ(right, left, first)
		VPUNPCKHDQ(right, left, second)
		for _, two := range []reg.VecVirtual{first, second} {
			VMOVQ(two, at(p, 0))
			VMOVHPS(two, indexed(p, stride, 1))
			LEAQ(indexed(p, stride, 2), p)
		}
	}

	zero := YMM()
	VPXOR(zero, zero, zero)
	for offset := 0; offset < 128; offset += 32 {
		VMOVDQU(zero, at(blocks, offset))
	}
	ADDQ(operand.U32(128), blocks)
	ADDQ(operand.U8(8), dst)
	DECQ(n)
	JGT(operand.LabelRef("block"))
	finish()
}
