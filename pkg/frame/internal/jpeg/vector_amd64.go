//go:build !purego

package jpeg

import "github.com/eigentrack/eigentrack/pkg/internal/kernel"

// vectorCosines holds M as pairs of words. The first 4 vectors have rows 2i
// and 2i+1 at each column. Then for each of columns 0 to 3 come rows 0 and 2,
// 4 and 6, 1 and 3, 5 and 7, each pair repeated across a vector.
var vectorCosines = func() (table [20][16]int16) {
	for word := range 16 {
		for i, v := range [4]int{0, 4, 1, 5} {
			table[i][word] = cosines[2*i+word%2][word/2]
			for y := range 4 {
				table[4+4*y+i][word] = cosines[v+word%2*2][y]
			}
		}
	}
	return table
}()

// inverseDCTVector is inverseDCT, or reports false on the plain-Go path.
func inverseDCTVector(dst []byte, stride int, blocks [][64]int16) bool {
	if stride < 0 || kernel.Active() == kernel.Go {
		return false
	}
	_ = dst[7*stride+8*len(blocks)-1]
	inverseDCTAVX2(&dst[0], stride, &blocks[0], len(blocks), &vectorCosines)
	return true
}
