//go:build !purego

package kernel

const hasAssembly = true
