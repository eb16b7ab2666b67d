//go:build linux || darwin

package main

import (
	"time"

	"golang.org/x/sys/unix"
)

const clockName = "CPU time"

// clock returns the CPU time that all of this process's threads have used.
func clock() time.Duration {
	var now unix.Timespec
	if err := unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &now); err != nil {
		panic(err)
	}
	return time.Duration(now.Nano())
}
