package servertest

import (
	"io"
	"net"
	"sync"
	"sync/atomic"
	"testing"
)

// Proxy forwards loopback connections to a server, and can break them.
type Proxy struct {
	Address string

	mu    sync.Mutex
	pipes []*pipe
}

type pipe struct {
	ends    [2]net.Conn
	stalled atomic.Bool
}

// NewProxy forwards to target until the test ends.
func NewProxy(t testing.TB, target string) *Proxy {
	t.Helper()
	listener := Listen(t)
	p := &Proxy{Address: listener.Addr().String()}
	var accepting, copying sync.WaitGroup
	accepting.Go(func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			far, err := new(net.Dialer).DialContext(t.Context(), "tcp", target)
			if err != nil {
				_ = near.Close()
				continue
			}
			link := &pipe{ends: [2]net.Conn{near, far}}
			p.mu.Lock()
			p.pipes = append(p.pipes, link)
			p.mu.Unlock()
			copying.Go(func() { link.copy(near, far) })
			copying.Go(func() { link.copy(far, near) })
		}
	})
	t.Cleanup(func() {
		_ = listener.Close()
		accepting.Wait()
		p.Cut()
		copying.Wait()
	})
	return p
}

func (p *pipe) copy(to io.Writer, from io.Reader) {
	buffer := make([]byte, 64<<10)
	for {
		n, err := from.Read(buffer)
		if p.stalled.Load() {
			return
		}
		if err == nil {
			_, err = to.Write(buffer[:n])
		}
		if err != nil {
			p.close()
			return
		}
	}
}

func (p *pipe) close() {
	for _, end := range p.ends {
		_ = end.Close()
	}
}

// Stall stops the open connections from carrying anything, without closing them.
func (p *Proxy) Stall() { p.each(func(p *pipe) { p.stalled.Store(true) }) }

// Cut closes the open connections.
func (p *Proxy) Cut() { p.each((*pipe).close) }

func (p *Proxy) each(do func(*pipe)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, link := range p.pipes {
		do(link)
	}
}
