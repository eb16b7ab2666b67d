//go:build unix

package rows

import (
	"os"
	"testing"

	"golang.org/x/sys/unix"
)

// guarded returns n bytes followed by a page that faults when touched.
func guarded(t *testing.T, n int) []byte {
	t.Helper()
	end := (n/os.Getpagesize() + 1) * os.Getpagesize()
	memory, err := unix.Mmap(-1, 0, end+os.Getpagesize(), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = unix.Munmap(memory) })
	if err := unix.Mprotect(memory[end:], unix.PROT_NONE); err != nil {
		t.Fatal(err)
	}
	return memory[end-n : end : end]
}
