//go:build !linux && !darwin

package main

import "time"

const clockName = "elapsed time"

var launched = time.Now()

// clock returns elapsed time, since Windows counts CPU time in steps of 16 ms.
func clock() time.Duration { return time.Since(launched) }
