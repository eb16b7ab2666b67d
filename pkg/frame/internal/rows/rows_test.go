package rows

import (
	"math/rand/v2"
	"testing"

	"github.com/eigentrack/eigentrack/pkg/internal/kernel"
)

// check runs an operation at many lengths, on every path and up against guard
// pages, and compares each result with its definition.
func check(t *testing.T, srcLen func(n int) int, run func(dst, src []byte), want func(src []byte, i int) int) {
	t.Helper()
	const longest = 100
	rng := rand.New(rand.NewPCG(1, 2))
	dstMemory, srcMemory := guarded(t, longest), guarded(t, srcLen(longest))
	for _, path := range kernel.Available() {
		restore := kernel.Use(path)
		for n := 1; n <= longest; n++ {
			dst, src := dstMemory[longest-n:], srcMemory[len(srcMemory)-srcLen(n):]
			for i := range src {
				src[i] = [3]byte{byte(rng.Uint32()), 255, byte(255 * rng.IntN(2))}[n%3]
			}
			clear(dst)
			run(dst, src)
			for i, got := range dst {
				if int(got) != want(src, i) {
					t.Fatalf("%v, length %d: result %d is %d, want %d", path, n, i, got, want(src, i))
				}
			}
		}
		restore()
	}
}

func TestMix(t *testing.T) {
	for _, m := range []Mix{
		Pick(2, 0), Pick(2, 1), Pick(4, 3),
		{3, [4]int16{38, 75, 15}, 0}, {3, [4]int16{-22, -42, 64}, 128}, {4, [4]int16{64, -54, -10}, 128},
	} {
		check(t, func(n int) int { return n * m.Step }, m.Apply, func(src []byte, i int) int {
			sum := 128*int(m.Offset) + 64
			for k := range m.Step {
				sum += int(m.Weights[k]) * int(src[i*m.Step+k])
			}
			return min(sum/128, 255)
		})
	}
}

func TestMeanDown(t *testing.T) {
	const stride = 103
	for _, height := range []int{2, 3, 4, 8, 13, 16, 256} {
		check(t, func(n int) int { return (height-1)*stride + n },
			func(dst, src []byte) { MeanDown(dst, src, stride, height) },
			func(src []byte, i int) int {
				sum := height / 2
				for k := range height {
					sum += int(src[i+k*stride])
				}
				return sum / height
			})
	}
}

func TestMeanAcross(t *testing.T) {
	for shift := range 9 {
		for _, missing := range []int{0, 1 << shift / 2} {
			check(t, func(n int) int { return n<<shift - missing },
				func(dst, src []byte) { MeanAcross(dst, src, shift) },
				func(src []byte, i int) int {
					sum, count := 0, 0
					for k := i << shift; k>>shift == i && k < len(src); k++ {
						sum, count = sum+int(src[k]), count+1
					}
					return (sum + count/2) / count
				})
		}
	}
}

func TestRepeat(t *testing.T) {
	for shift := 1; shift <= 2; shift++ {
		check(t, func(n int) int { return (n-1)>>shift + 1 },
			func(dst, src []byte) { Repeat(dst, src, shift) },
			func(src []byte, i int) int { return int(src[i>>shift]) })
	}
}
