//go:build !unix

package rows

import "testing"

func guarded(_ *testing.T, n int) []byte { return make([]byte, n) }
