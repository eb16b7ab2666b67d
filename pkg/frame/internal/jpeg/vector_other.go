//go:build !amd64 || purego

package jpeg

func inverseDCTVector([]byte, int, [][64]int16) bool { return false }
