//go:build !amd64 || purego

package rows

func (m *Mix) applyVector(_, _ []byte) int     { return 0 }
func meanDownVector(_, _ []byte, _, _ int) int { return 0 }
func meanAcrossVector(_, _ []byte, _ int) int  { return 0 }
