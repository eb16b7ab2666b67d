package main

import (
	"fmt"
	"math"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

type target struct {
	suffix           string
	lanes, registers int
	size             reg.Spec
}

var targets = []target{{"AVX512", 16, 32, reg.S512}, {"AVX2", 8, 16, reg.S256}}

func physical(index reg.Index, size reg.Spec) reg.VecPhysical {
	return reg.Vector.Lookup(index, size).(reg.VecPhysical)
}

func (t target) vector(r int) reg.VecPhysical { return physical(reg.Index(r), t.size) }

// tables holds the constant vectors emitted so far, by name.
var tables = map[string]operand.Mem{}

func table(name string, lane func(i int) uint32) operand.Mem {
	if _, ok := tables[name]; !ok {
		tables[name] = build.GLOBL(name, attr.RODATA|attr.NOPTR)
		for i := 0; i < 16; i += 2 {
			build.DATA(4*i, operand.U64(uint64(lane(i))|uint64(lane(i+1))<<32))
		}
	}
	return tables[name]
}

func constantTable(bits uint32) operand.Mem {
	return table(fmt.Sprintf("c%08x", bits), func(int) uint32 { return bits })
}

var (
	unaryInstructions = map[string]func(...operand.Op){
		"sqrt": build.VSQRTPS, "truncate": build.VCVTTPS2DQ, "float": build.VCVTDQ2PS,
	}
	binaryInstructions = map[string]func(...operand.Op){
		"add": build.VADDPS, "sub": build.VSUBPS, "mul": build.VMULPS, "div": build.VDIVPS,
		"min": build.VMINPS, "max": build.VMAXPS,
		"intAdd": build.VPADDD, "intMul": build.VPMULLD, "and": build.VANDPS,
		"intMin": build.VPMINSD, "intMax": build.VPMAXSD,
	}
	shiftInstructions = map[string]func(...operand.Op){"shiftLeft": build.VPSLLD, "shiftRight": build.VPSRLD}
	fusedInstructions = map[string]func(...operand.Op){"mulAdd": build.VFMADD231PS, "mulSub": build.VFNMADD231PS}
)

// assembler turns one kernel into avo instructions for one target.
type assembler struct {
	*allocator
	ints map[Int]reg.Register
}

func assemble(k *Kernel, t target) {
	build.TEXT(k.routine(t.suffix), 0, "func("+k.signature()+")")
	build.Pragma("noescape")
	a := assembler{newAllocator(k, t), map[Int]reg.Register{}}
	for i, in := range k.code {
		a.begin(i, in.args)
		if !a.scalar(in) && !a.source(in) && !a.sink(in) && !a.arithmetic(in) {
			panic("no assembly for " + in.op)
		}
		a.finish(Vec(in.dst))
	}
	build.VZEROUPPER()
	build.RET()
}

func (a assembler) memory(p Ptr) operand.Mem {
	m := operand.Mem{Base: a.ints[p.base], Disp: p.size * (p.offset + p.vectors*a.target.lanes)}
	if p.index != 0 {
		m.Index, m.Scale = a.ints[p.index], uint8(p.size)
	}
	return m
}

// scalar emits integer, address and loop instructions.
func (a assembler) scalar(in instruction) bool {
	dst := build.GP64()
	switch in.op {
	case "slice":
		build.Load(build.Param(in.name).Base(), dst)
	case "count":
		build.Load(build.Param(in.name), dst)
	case "times":
		build.IMUL3Q(operand.I32(in.constant), a.ints[in.ints[0]], dst)
	case "product":
		build.MOVQ(a.ints[in.ints[0]], dst)
		build.IMULQ(a.ints[in.ints[1]], dst)
	case "address":
		build.LEAQ(a.memory(in.ptrs[0]), dst)
	case "loop":
		// The body may not move what lives past the loop, so that goes home first.
		for r, v := range a.holder {
			if !a.pinned[v] {
				a.evict(r)
			}
		}
		build.XORQ(dst, dst)
		build.Label(fmt.Sprint("loop", in.dst))
	case "end":
		i := a.ints[in.ints[0]]
		build.ADDQ(operand.I32(max(1, int(in.constant)*a.target.lanes)), i)
		build.CMPQ(i, a.ints[in.ints[1]])
		build.JLT(operand.LabelRef(fmt.Sprint("loop", in.ints[0])))
	default:
		return false
	}
	a.ints[Int(in.dst)] = dst
	return true
}

// source emits instructions that bring a vector in.
func (a assembler) source(in instruction) bool {
	v := Vec(in.dst)
	switch in.op {
	case "const":
		a.home[v], a.splats[v] = constantTable(math.Float32bits(float32(in.constant))), a.target.lanes == 16
	case "intConst":
		a.home[v], a.splats[v] = constantTable(uint32(int32(in.constant))), a.target.lanes == 16
	case "lane":
		a.home[v] = table("lanes", func(i int) uint32 { return math.Float32bits(float32(i)) })
	case "scalar":
		basic, err := build.Param(in.name).Resolve()
		if err != nil {
			panic(err)
		}
		build.VBROADCASTSS(basic.Addr, a.result(v))
	case "splat":
		dst := a.result(v)
		build.VMOVQ(a.ints[in.ints[0]], dst.AsX())
		build.VPBROADCASTD(dst.AsX(), dst)
	case "load":
		build.VMOVUPS(a.memory(in.ptrs[0]), a.result(v))
	case "loadBytes":
		build.VPMOVZXBD(a.memory(in.ptrs[0]), a.result(v))
	case "broadcast":
		build.VBROADCASTSS(a.memory(in.ptrs[0]), a.result(v))
	case "reverse":
		order := a.target.vector(a.scratch())
		build.VMOVUPS(table("countdown", func(i int) uint32 { return uint32(15 - i) }), order)
		build.VPERMPS(a.operand(in.args[0]), order, a.result(v))
	case "gather", "gatherInts":
		a.gather(in)
	default:
		return false
	}
	return true
}

func (a assembler) gather(in instruction) {
	m := a.memory(in.ptrs[0])
	m.Index, m.Scale = a.register(in.args[0]), uint8(in.ptrs[0].size)
	dst := a.result(Vec(in.dst))
	build.VXORPS(dst, dst, dst) // a gather merges into dst, so it would wait for the old value
	if a.target.lanes == 16 {
		build.KXNORW(reg.K0, reg.K0, reg.K1)
		build.VPGATHERDD(m, reg.K1, dst)
		return
	}
	mask := a.target.vector(a.scratch())
	build.VPCMPEQD(mask, mask, mask)
	build.VPGATHERDD(mask, m, dst)
}

// sink emits instructions that write memory or a variable.
func (a assembler) sink(in instruction) bool {
	switch in.op {
	case "store":
		build.VMOVUPS(a.register(in.args[0]), a.memory(in.ptrs[0]))
	case "storeWords":
		v := a.register(in.args[0])
		if a.target.lanes == 16 {
			build.VPMOVDW(v, a.memory(in.ptrs[0]))
			break
		}
		words := a.target.vector(a.scratch()).AsX()
		build.VEXTRACTI128(operand.U8(1), v, words)
		build.VPACKUSDW(words, v.AsX(), words)
		build.VMOVDQU(words, a.memory(in.ptrs[0]))
	case "storeSum":
		a.storeSum(a.register(in.args[0]), a.memory(in.ptrs[0]))
	case "set":
		build.VMOVUPS(a.register(in.args[1]), a.operand(in.args[0]))
	case "accumulate":
		sum := a.register(in.args[0])
		build.VFMADD231PS(a.operand(in.args[2]), a.register(in.args[1]), sum)
		if home, ok := a.operand(in.args[0]).(operand.Mem); ok {
			build.VMOVUPS(sum, home)
		}
	case "transpose":
		a.transpose(in)
	default:
		return false
	}
	return true
}

func (a assembler) storeSum(v reg.VecPhysical, dst operand.Mem) {
	sum, part := a.target.vector(a.scratch()), a.target.vector(a.scratch())
	if a.target.lanes == 16 {
		build.VEXTRACTF64X4(operand.U8(1), v, part.AsY())
		build.VADDPS(part.AsY(), v.AsY(), sum.AsY())
		build.VEXTRACTF32X4(operand.U8(1), sum.AsY(), part.AsX())
		v = sum
	} else {
		build.VEXTRACTF128(operand.U8(1), v, part.AsX())
	}
	build.VADDPS(part.AsX(), v.AsX(), sum.AsX())
	for _, order := range []operand.U8{0x4e, 0xb1} {
		build.VPERMILPS(order, sum.AsX(), part.AsX())
		build.VADDPS(part.AsX(), sum.AsX(), sum.AsX())
	}
	build.VMOVSS(sum.AsX(), dst)
}

// transpose puts source row 4q + r in quarter q of register r, after which one
// 4×4 transposition within each quarter finishes the job.
func (a assembler) transpose(in instruction) {
	v := a.target.vector
	insert := build.VINSERTF32X4
	if a.target.lanes == 8 {
		insert = func(ops ...operand.Op) { build.VINSERTF128(ops[0], ops[1], ops[2], ops[3]) }
	}
	eachRow := func(p Ptr, stride Int, rows int, visit func(row int, m operand.Mem)) {
		at := build.GP64()
		build.LEAQ(a.memory(p), at)
		for row := range rows {
			m := operand.Mem{Base: at}
			if row%2 == 1 {
				m = m.Idx(a.ints[stride], 4)
			} else if row > 0 {
				build.LEAQ(m.Idx(a.ints[stride], 8), at)
			}
			visit(row, m)
		}
	}
	eachRow(in.ptrs[1], in.ints[1], a.target.lanes, func(row int, m operand.Mem) {
		if row < 4 {
			build.VMOVUPS(m, v(row).AsX())
		} else {
			insert(operand.U8(row/4), m, v(row%4), v(row%4))
		}
	})
	for pair := range 2 {
		build.VUNPCKLPS(v(2*pair+1), v(2*pair), v(4+pair))
		build.VUNPCKHPS(v(2*pair+1), v(2*pair), v(6+pair))
	}
	eachRow(in.ptrs[0], in.ints[0], 4, func(row int, m operand.Mem) {
		build.VSHUFPS([]operand.U8{0x44, 0xee}[row%2], v(5+row&2), v(4+row&2), v(row))
		build.VMOVUPS(v(row), m)
	})
}

func (a assembler) arithmetic(in instruction) bool {
	v := Vec(in.dst)
	if emit, ok := unaryInstructions[in.op]; ok {
		emit(a.operand(in.args[0]), a.result(v))
	} else if emit, ok := shiftInstructions[in.op]; ok {
		emit(operand.U8(in.constant), a.register(in.args[0]), a.result(v))
	} else if emit, ok := binaryInstructions[in.op]; ok {
		emit(a.operand(in.args[1]), a.register(in.args[0]), a.result(v))
	} else if emit, ok := fusedInstructions[in.op]; ok {
		emit(a.operand(in.args[2]), a.register(in.args[1]), a.resultFrom(v, in.args[0], in.args[1:]...))
	} else if in.op == "copy" {
		a.resultFrom(v, in.args[0])
	} else {
		return false
	}
	return true
}
