// Command gen writes the AVX2 kernels of package frame's internal packages.
// Its one argument names the package; see their go:generate lines.
package main

import (
	"flag"
	"log"

	. "github.com/mmcloughlin/avo/build" //nolint:revive // instructions read as assembly
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func main() {
	flag.Parse()
	ConstraintExpr("!purego")
	switch flag.Arg(0) {
	case "rows":
		mix()
		meanOfTwo()
		meanDown()
		for shift := 1; shift <= 4; shift++ {
			meanAcross(shift)
		}
	case "jpeg":
		inverseDCT()
	default:
		log.Fatalf("unknown package %q; want rows or jpeg", flag.Arg(0))
	}
	Generate()
}

func function(name, signature string) {
	TEXT(name, NOSPLIT, signature)
	Pragma("noescape")
}

func finish() {
	VZEROUPPER()
	RET()
}

func param(name string) reg.Register { return Load(Param(name), GP64()) }

func at(base reg.Register, offset int) operand.Mem { return operand.Mem{Base: base, Disp: offset} }

func indexed(base, index reg.Register, scale uint8) operand.Mem {
	return operand.Mem{Base: base, Index: index, Scale: scale}
}

// splat returns a vector with the low 32 bits of r in every lane.
func splat(r reg.GPVirtual) reg.VecVirtual {
	v := YMM()
	VMOVD(r.As32(), v.AsX())
	VPBROADCASTD(v.AsX(), v)
	return v
}

// constant returns a vector with value in every 32-bit lane.
func constant(value uint32) reg.VecVirtual {
	r := GP64()
	MOVL(operand.U32(value), r.As32())
	return splat(r)
}

// halves loads 16 bytes from each of two places.
func halves(low, high operand.Mem) reg.VecVirtual {
	v := YMM()
	VMOVDQU(low, v.AsX())
	VINSERTI128(operand.U8(1), high, v, v)
	return v
}

// sweep runs body for i = 0, step, … below n, which is at least step. The last
// round starts at n−step, overlapping the one before, so there is no tail.
func sweep(n reg.Register, step uint8, body func(i reg.Register)) {
	i := GP64()
	XORQ(i, i)
	SUBQ(operand.U8(step), n)
	Label("round")
	body(i)
	ADDQ(operand.U8(step), i)
	CMPQ(i, n)
	JLE(operand.LabelRef("round"))
	SUBQ(operand.U8(step), i)
	CMPQ(i, n)
	MOVQ(n, i)
	JNE(operand.LabelRef("round"))
}
