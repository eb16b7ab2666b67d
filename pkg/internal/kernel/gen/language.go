package main

import "fmt"

// Kernel records one routine in a vector language that has no fixed width: a
// Vec is 16 lanes on AVX-512, 8 on AVX2 and one in Go.
type Kernel struct {
	name, doc    string
	params       []param
	requirements []string
	code         []instruction
	values       int
}

type (
	// Vec is a vector of float32, or of int32 where an operation says so.
	Vec int
	// Int is a scalar integer. The zero Int means none.
	Int int
)

// Ptr addresses element index + offset + vectors·lanes of an array.
type Ptr struct {
	base, index     Int
	offset, vectors int
	size            int // bytes an element
}

// At returns the address n elements on.
func (p Ptr) At(n int) Ptr { p.offset += n; return p }

// Vector returns the address n whole vectors on.
func (p Ptr) Vector(n int) Ptr { p.vectors += n; return p }

type param struct {
	name, goType string
	extent       string // for a slice, the Go expression for the length it needs
}

type instruction struct {
	op       string
	dst      int
	args     []Vec
	ints     []Int
	ptrs     []Ptr
	constant float64
	name     string
}

var kernels []*Kernel

// define adds a kernel. Its doc continues a sentence that starts with its name.
func define(name, doc string, describe func(*Kernel)) {
	k := &Kernel{name: name, doc: doc}
	describe(k)
	kernels = append(kernels, k)
}

func (k *Kernel) emit(in instruction) int {
	k.values++
	in.dst = k.values
	k.code = append(k.code, in)
	return in.dst
}

func (k *Kernel) do(in instruction) { k.code = append(k.code, in) }

func (k *Kernel) apply(op string, args ...Vec) Vec {
	return Vec(k.emit(instruction{op: op, args: args}))
}

// Require adds a Go condition on the parameters, checked before every call.
func (k *Kernel) Require(format string, args ...any) {
	k.requirements = append(k.requirements, fmt.Sprintf(format, args...))
}

func (k *Kernel) slice(name, goType, extent string, size int) Ptr {
	k.params = append(k.params, param{name, goType, extent})
	return Ptr{base: Int(k.emit(instruction{op: "slice", name: name})), size: size}
}

// Floats declares a []float32 parameter of which the first extent are touched.
func (k *Kernel) Floats(name, extent string) Ptr { return k.slice(name, "[]float32", extent, 4) }

// Words declares a []uint16 parameter.
func (k *Kernel) Words(name, extent string) Ptr { return k.slice(name, "[]uint16", extent, 2) }

// Bytes declares a []uint8 parameter.
func (k *Kernel) Bytes(name, extent string) Ptr { return k.slice(name, "[]uint8", extent, 1) }

// Count declares an int parameter that is a positive multiple of multiple.
func (k *Kernel) Count(name string, multiple int) Int {
	k.params = append(k.params, param{name: name, goType: "int"})
	k.Require("isCount(%s, %d)", name, multiple)
	return Int(k.emit(instruction{op: "count", name: name}))
}

// Scalar declares a float32 parameter and returns it in every lane.
func (k *Kernel) Scalar(name string) Vec {
	k.params = append(k.params, param{name: name, goType: "float32"})
	return Vec(k.emit(instruction{op: "scalar", name: name}))
}

func (k *Kernel) loop(n Int, vectors int, body func(Int)) {
	i := Int(k.emit(instruction{op: "loop", ints: []Int{n}, constant: float64(vectors)}))
	body(i)
	k.do(instruction{op: "end", ints: []Int{i, n}, constant: float64(vectors)})
}

// Loop runs body for i = 0, 1, … n−1.
func (k *Kernel) Loop(n Int, body func(i Int)) { k.loop(n, 0, body) }

// Across runs body on n elements, a vector at a time.
func (k *Kernel) Across(n Int, body func(i Int)) { k.loop(n, 1, body) }

// AcrossBy runs body on n elements, several vectors at a time.
func (k *Kernel) AcrossBy(n Int, vectors int, body func(i Int)) { k.loop(n, vectors, body) }

// Times returns i·c.
func (k *Kernel) Times(i Int, c int) Int {
	return Int(k.emit(instruction{op: "times", ints: []Int{i}, constant: float64(c)}))
}

// Product returns i·j.
func (k *Kernel) Product(i, j Int) Int {
	return Int(k.emit(instruction{op: "product", ints: []Int{i, j}}))
}

// Index returns the address of p[i].
func (k *Kernel) Index(p Ptr, i Int) Ptr {
	p = k.Fix(p)
	p.index = i
	return p
}

// Fix computes p's address once, for a pointer that is indexed many times.
func (k *Kernel) Fix(p Ptr) Ptr {
	if p.index != 0 {
		address := Ptr{base: p.base, index: p.index, size: p.size}
		p.base, p.index = Int(k.emit(instruction{op: "address", ptrs: []Ptr{address}})), 0
	}
	return p
}

// Row returns the address of p[row·stride].
func (k *Kernel) Row(p Ptr, stride Int, row int) Ptr {
	switch row {
	case 0:
		return p
	case 1:
		return k.Index(p, stride)
	}
	return k.Index(p, k.Times(stride, row))
}

func (k *Kernel) read(op string, p Ptr, args ...Vec) Vec {
	return Vec(k.emit(instruction{op: op, ptrs: []Ptr{p}, args: args}))
}

func (k *Kernel) write(op string, p Ptr, v Vec) {
	k.do(instruction{op: op, ptrs: []Ptr{p}, args: []Vec{v}})
}

// Load reads consecutive floats.
func (k *Kernel) Load(p Ptr) Vec { return k.read("load", p) }

// LoadBackward reads p[0], p[−1], p[−2], ….
func (k *Kernel) LoadBackward(p Ptr) Vec { return k.apply("reverse", k.Load(p.Vector(-1).At(1))) }

// LoadBytes reads consecutive bytes as int32.
func (k *Kernel) LoadBytes(p Ptr) Vec { return k.read("loadBytes", p) }

// Broadcast reads one float into every lane.
func (k *Kernel) Broadcast(p Ptr) Vec { return k.read("broadcast", p) }

// Gather reads the float p[index] for each lane's int32 index.
func (k *Kernel) Gather(p Ptr, index Vec) Vec { return k.read("gather", k.Fix(p), index) }

// GatherInts reads the four bytes at p[index] as an int32.
func (k *Kernel) GatherInts(p Ptr, index Vec) Vec { return k.read("gatherInts", k.Fix(p), index) }

// Store writes consecutive floats.
func (k *Kernel) Store(p Ptr, v Vec) { k.write("store", p, v) }

// StoreWords writes int32 lanes, each in 0..65535, as consecutive uint16.
func (k *Kernel) StoreWords(p Ptr, v Vec) { k.write("storeWords", p, v) }

// StoreSum writes the sum of the lanes as one float.
func (k *Kernel) StoreSum(p Ptr, v Vec) { k.write("storeSum", p, v) }

// TransposeBlock copies 4 columns of as many rows as there are lanes into 4
// rows. It uses registers of its own, so no Vec may be live across it.
func (k *Kernel) TransposeBlock(dst Ptr, dstStride Int, src Ptr, srcStride Int) {
	k.do(instruction{op: "transpose", ptrs: []Ptr{k.Fix(dst), k.Fix(src)}, ints: []Int{dstStride, srcStride}})
}

// Const returns c in every lane.
func (k *Kernel) Const(c float64) Vec { return Vec(k.emit(instruction{op: "const", constant: c})) }

// IntConst returns the int32 c in every lane.
func (k *Kernel) IntConst(c int32) Vec {
	return Vec(k.emit(instruction{op: "intConst", constant: float64(c)}))
}

// Splat returns the int32 i in every lane.
func (k *Kernel) Splat(i Int) Vec { return Vec(k.emit(instruction{op: "splat", ints: []Int{i}})) }

// Lane returns the floats 0, 1, 2, ….
func (k *Kernel) Lane() Vec { return k.apply("lane") }

// Var returns a copy of v that Set may change inside a loop.
func (k *Kernel) Var(v Vec) Vec { return k.apply("copy", v) }

// Set assigns to a Var.
func (k *Kernel) Set(variable, v Vec) { k.do(instruction{op: "set", args: []Vec{variable, v}}) }

// Accumulate adds a·b to a Var.
func (k *Kernel) Accumulate(variable, a, b Vec) {
	k.do(instruction{op: "accumulate", args: []Vec{variable, a, b}})
}

// Add returns a + b.
func (k *Kernel) Add(a, b Vec) Vec { return k.apply("add", a, b) }

// Sub returns a − b.
func (k *Kernel) Sub(a, b Vec) Vec { return k.apply("sub", a, b) }

// Mul returns a·b.
func (k *Kernel) Mul(a, b Vec) Vec { return k.apply("mul", a, b) }

// Div returns a/b.
func (k *Kernel) Div(a, b Vec) Vec { return k.apply("div", a, b) }

// Min returns the lesser of a and b.
func (k *Kernel) Min(a, b Vec) Vec { return k.apply("min", a, b) }

// Max returns the greater of a and b.
func (k *Kernel) Max(a, b Vec) Vec { return k.apply("max", a, b) }

// Sqrt returns √a.
func (k *Kernel) Sqrt(a Vec) Vec { return k.apply("sqrt", a) }

// MulAdd returns c + a·b.
func (k *Kernel) MulAdd(a, b, c Vec) Vec { return k.apply("mulAdd", c, a, b) }

// MulSub returns c − a·b.
func (k *Kernel) MulSub(a, b, c Vec) Vec { return k.apply("mulSub", c, a, b) }

// Truncate converts floats to int32, toward zero.
func (k *Kernel) Truncate(a Vec) Vec { return k.apply("truncate", a) }

// Float converts int32 to floats.
func (k *Kernel) Float(a Vec) Vec { return k.apply("float", a) }

// IntAdd returns the int32 a + b.
func (k *Kernel) IntAdd(a, b Vec) Vec { return k.apply("intAdd", a, b) }

// IntMul returns the int32 a·b.
func (k *Kernel) IntMul(a, b Vec) Vec { return k.apply("intMul", a, b) }

// Clamp limits the int32 a to 0..limit.
func (k *Kernel) Clamp(a, limit Vec) Vec {
	return k.apply("intMin", k.apply("intMax", a, k.IntConst(0)), limit)
}

// And returns the int32 a & b.
func (k *Kernel) And(a, b Vec) Vec { return k.apply("and", a, b) }

// ShiftLeft returns the int32 a << bits.
func (k *Kernel) ShiftLeft(a Vec, bits int) Vec {
	return Vec(k.emit(instruction{op: "shiftLeft", args: []Vec{a}, constant: float64(bits)}))
}

// ShiftRight returns the int32 a >> bits, filled with zeros.
func (k *Kernel) ShiftRight(a Vec, bits int) Vec {
	return Vec(k.emit(instruction{op: "shiftRight", args: []Vec{a}, constant: float64(bits)}))
}
