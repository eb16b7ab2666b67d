package main

import (
	"maps"
	"slices"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// At least workingRegisters stay unpinned, and at most maxPinned are pinned, so
// that a loop body has room to compute.
const workingRegisters, maxPinned = 6, 17

const cacheLine = 64

// allocator assigns vector registers. avo cannot spill, and an FFT needs to.
//
// A value used inside a loop that did not define it is pinned: it keeps one
// register or one memory home for its whole life. Any other value is evicted
// when its next use is the furthest away.
type allocator struct {
	target   target
	uses     map[Vec][]int // instruction indices, ascending
	pinned   map[Vec]bool
	holder   []Vec // by register; 0 is free
	home     map[Vec]operand.Mem
	stack    map[Vec]bool // the home is a stack slot
	splats   map[Vec]bool // the home is one lane, as the linker cannot align a whole vector
	free     []operand.Mem
	reserved []int // registers that the current instruction needs
	now      int
	frame    reg.Register // the stack pointer, rounded up to a cache line
}

func newAllocator(k *Kernel, t target) *allocator {
	a := &allocator{
		target: t, uses: map[Vec][]int{}, pinned: map[Vec]bool{},
		holder: make([]Vec, t.registers), home: map[Vec]operand.Mem{}, stack: map[Vec]bool{}, splats: map[Vec]bool{},
	}
	defined := map[Vec]int{}
	var starts []int
	for i, in := range k.code {
		defined[Vec(in.dst)] = i
		for _, v := range in.args {
			a.uses[v] = append(a.uses[v], i)
		}
		switch in.op {
		case "loop":
			starts = append(starts, i)
		case "end":
			start := starts[len(starts)-1]
			starts = starts[:len(starts)-1]
			for v, uses := range a.uses {
				if defined[v] < start && uses[len(uses)-1] > start {
					a.pinned[v], a.uses[v] = true, append(uses, i)
				}
			}
		}
	}
	return a
}

func (a *allocator) nextUse(v Vec) int {
	if i, _ := slices.BinarySearch(a.uses[v], a.now+1); i < len(a.uses[v]) {
		return a.uses[v][i]
	}
	return -1
}

// scratch returns a register that is the current instruction's own.
func (a *allocator) scratch() int {
	best := -1
	for r, v := range a.holder {
		if slices.Contains(a.reserved, r) || a.pinned[v] {
			continue
		}
		if v == 0 {
			best = r
			break
		}
		if best < 0 || a.nextUse(v) > a.nextUse(a.holder[best]) {
			best = r
		}
	}
	a.evict(best)
	a.reserved = append(a.reserved, best)
	return best
}

func (a *allocator) evict(r int) {
	v := a.holder[r]
	if _, saved := a.home[v]; v != 0 && !saved {
		if len(a.free) == 0 {
			a.free = append(a.free, a.newSlot())
		}
		a.home[v], a.stack[v], a.free = a.free[0], true, a.free[1:]
		build.VMOVUPS(a.target.vector(r), a.home[v])
	}
	a.holder[r] = 0
}

// newSlot returns stack space. On AVX-512 it is aligned, as every access would
// otherwise straddle two cache lines.
func (a *allocator) newSlot() operand.Mem {
	if 4*a.target.lanes < cacheLine {
		return build.AllocLocal(4 * a.target.lanes)
	}
	if a.frame == nil {
		a.frame = build.GP64()
		build.LEAQ(build.AllocLocal(cacheLine).Offset(cacheLine-1), a.frame)
		build.ANDQ(operand.I8(-cacheLine), a.frame)
	}
	return operand.Mem{Base: a.frame, Disp: build.AllocLocal(4*a.target.lanes).Disp - cacheLine}
}

// begin starts instruction number now, holding its operands where they are.
func (a *allocator) begin(now int, args []Vec) {
	a.now, a.reserved = now, nil
	for _, v := range args {
		if r := slices.Index(a.holder, v); r >= 0 {
			a.reserved = append(a.reserved, r)
		}
	}
}

// operand returns v's register or, failing that, its home.
func (a *allocator) operand(v Vec) operand.Op {
	if r := slices.Index(a.holder, v); r >= 0 {
		return a.target.vector(r)
	}
	if a.splats[v] {
		return a.register(v)
	}
	return a.home[v]
}

// register returns a register that holds v.
func (a *allocator) register(v Vec) reg.VecPhysical {
	r := slices.Index(a.holder, v)
	if r < 0 {
		r = a.scratch()
		if a.splats[v] {
			build.VBROADCASTSS(a.home[v], a.target.vector(r))
		} else {
			build.VMOVUPS(a.home[v], a.target.vector(r))
		}
		if !a.pinned[v] {
			a.holder[r] = v
		}
	}
	return a.target.vector(r)
}

// result returns a new register for v.
func (a *allocator) result(v Vec) reg.VecPhysical {
	r := a.scratch()
	a.holder[r] = v
	return a.target.vector(r)
}

// resultFrom returns a register for v that starts as a copy of initial.
func (a *allocator) resultFrom(v, initial Vec, others ...Vec) reg.VecPhysical {
	if r := slices.Index(a.holder, initial); r >= 0 && a.nextUse(initial) < 0 && !slices.Contains(others, initial) {
		a.holder[r] = v
		return a.target.vector(r)
	}
	source, dst := a.operand(initial), a.result(v)
	build.VMOVUPS(source, dst)
	return dst
}

// finish frees what is dead, and sends a pinned result home if registers are short.
func (a *allocator) finish(result Vec) {
	pinned := 0
	for r, v := range a.holder {
		if a.nextUse(v) < 0 {
			a.holder[r] = 0
		} else if a.pinned[v] {
			pinned++
		}
	}
	for _, v := range slices.Sorted(maps.Keys(a.stack)) {
		if a.nextUse(v) < 0 {
			a.free = append(a.free, a.home[v])
			delete(a.stack, v)
		}
	}
	if r := slices.Index(a.holder, result); r >= 0 && a.pinned[result] && pinned > min(a.target.registers-workingRegisters, maxPinned) {
		a.evict(r)
	}
}
