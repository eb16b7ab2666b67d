// Package kernel holds the vector routines that the tracker and the matchers
// spend their time in.
//
// Each is described once, in gen, and generated for AVX-512, AVX2 and plain Go.
// Every entry point checks its bounds first and panics if they are wrong.
package kernel

import (
	"encoding/binary"
	"math"
	"os"
	"slices"
	"strings"
	"unsafe"

	"golang.org/x/sys/cpu"
)

//go:generate go run -C gen . -out ../generated_amd64.s -stubs ../generated_amd64.go -pkg kernel

// Path names one implementation of all the kernels.
type Path int

// The paths, slowest first.
const (
	Go Path = iota
	AVX2
	AVX512
)

// String returns the name that EIGENTRACK_KERNEL takes.
func (p Path) String() string { return [...]string{"go", "avx2", "avx512"}[p] }

var active = choose(os.Getenv("EIGENTRACK_KERNEL"))

// choose returns the named path if this processor has it, and the fastest otherwise.
func choose(name string) Path {
	paths := Available()
	if i := slices.IndexFunc(paths, func(p Path) bool { return strings.EqualFold(p.String(), name) }); i >= 0 {
		return paths[i]
	}
	return paths[len(paths)-1]
}

// Available returns the paths that this processor can run, slowest first.
func Available() []Path {
	switch x86 := cpu.X86; {
	case !hasAssembly || !x86.HasAVX2 || !x86.HasFMA:
		return []Path{Go}
	case x86.HasAVX512F && x86.HasAVX512DQ && x86.HasAVX512VL && x86.HasAVX512BW:
		return []Path{Go, AVX2, AVX512}
	}
	return []Path{Go, AVX2}
}

// Active returns the path in use.
func Active() Path { return active }

// Use switches to an available path until restore is called. It is for tests,
// and no kernel may be running meanwhile.
func Use(p Path) (restore func()) {
	previous := active
	active = p
	return func() { active = previous }
}

// isCount also bounds n, so that the products in extents cannot overflow.
func isCount(n, multiple int) bool { return n > 0 && n <= 1<<30 && n%multiple == 0 }

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

//go:nocheckptr
func loadInt(p unsafe.Pointer) int32 { return int32(binary.LittleEndian.Uint32((*[4]byte)(p)[:])) }

// transposeBlock copies 4 elements of a row to a column.
func transposeBlock(dst unsafe.Pointer, dstStride int, src unsafe.Pointer, _ int) {
	row := (*[4]float32)(src)
	*(*float32)(dst), *(*float32)(unsafe.Add(dst, 4*dstStride)) = row[0], row[1]
	*(*float32)(unsafe.Add(dst, 8*dstStride)), *(*float32)(unsafe.Add(dst, 12*dstStride)) = row[2], row[3]
}
