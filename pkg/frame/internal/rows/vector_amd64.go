//go:build !purego

package rows

import "github.com/eigentrack/eigentrack/pkg/internal/kernel"

// Each function here returns how much of dst it filled, which is nothing if
// the row is shorter than a vector or the plain-Go path is chosen.

// spreads[step] is the shuffle that puts each of 4 pixels in 4 bytes.
var spreads = func() (s [5][16]byte) {
	for step := range s {
		for i := range s[step] {
			s[step][i] = byte(i/4*step + i%4)
		}
	}
	return s
}()

func (m *Mix) applyVector(dst, src []byte) int {
	// The last load starts 4 pixels from the end and takes 16 bytes.
	n := len(dst)
	for n > 0 && (n-4)*m.Step+16 > len(src) {
		n--
	}
	if n < 16 || kernel.Active() == kernel.Go {
		return 0
	}
	w := &m.Weights
	negated := uint64(byte(-w[0])) | uint64(byte(-w[1]))<<8 | uint64(byte(-w[2]))<<16 | uint64(byte(-w[3]))<<24
	mixAVX2(&dst[0], &src[0], n, m.Step, &spreads[m.Step], negated, uint64(m.Offset<<7+64)*0x10001)
	return n
}

func meanDownVector(dst, src []byte, stride, shift int) int {
	if len(dst) < 32 || shift < 1 || stride < 0 || kernel.Active() == kernel.Go {
		return 0
	}
	_ = src[(1<<shift-1)*stride+len(dst)-1]
	if shift == 1 {
		meanOfTwoAVX2(&dst[0], &src[0], &src[stride], len(dst))
	} else {
		meanDownAVX2(&dst[0], &src[0], len(dst), stride, 1<<shift, shift)
	}
	return len(dst)
}

func meanAcrossVector(dst, src []byte, shift int) int {
	if len(dst) < 16 || kernel.Active() == kernel.Go {
		return 0
	}
	_ = src[len(dst)<<shift-1]
	switch shift {
	case 1:
		meanAcross2AVX2(&dst[0], &src[0], len(dst))
	case 2:
		meanAcross4AVX2(&dst[0], &src[0], len(dst))
	case 3:
		meanAcross8AVX2(&dst[0], &src[0], len(dst))
	case 4:
		meanAcross16AVX2(&dst[0], &src[0], len(dst))
	default:
		return 0
	}
	return len(dst)
}
