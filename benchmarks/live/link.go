package main

import (
	"net"
	"sync/atomic"
	"time"
)

// The link between the command and the server, in each direction.
const (
	bitsPerSecond = 20e6
	delay         = 25 * time.Millisecond
)

// link is a loopback proxy that behaves like a slow, distant network.
type link struct {
	net.Listener
	uploaded atomic.Int64 // bytes
}

func (l *link) serve(server string) {
	for {
		near, err := l.Accept()
		if err != nil {
			return
		}
		far, err := net.Dial("tcp", server)
		if err != nil {
			_ = near.Close()
			continue
		}
		go carry(far, near, &l.uploaded)
		go carry(near, far, new(atomic.Int64))
	}
}

// carry delivers each piece once the link has had time to send it and all
// before it, plus the delay.
func carry(dst, src net.Conn, count *atomic.Int64) {
	type piece struct {
		data []byte
		due  time.Time
	}
	queue := make(chan piece, 128) // up to 512 KiB, like a router's buffer
	go func() {
		defer close(queue)
		var free time.Time
		for {
			data := make([]byte, 4096)
			n, err := src.Read(data)
			if err != nil {
				return
			}
			if now := time.Now(); now.After(free) {
				free = now
			}
			free = free.Add(time.Duration(float64(8*n) / bitsPerSecond * 1e9))
			queue <- piece{data[:n], free.Add(delay)}
		}
	}()
	for p := range queue {
		time.Sleep(time.Until(p.due))
		n, _ := dst.Write(p.data) // after a failure, keep draining the queue
		count.Add(int64(n))
	}
	_ = dst.Close()
}
