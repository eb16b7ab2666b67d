//go:build unix

package client_test

import (
	"net"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"github.com/eigentrack/eigentrack/client"
	"github.com/eigentrack/eigentrack/internal/needs"
	"github.com/eigentrack/eigentrack/internal/servertest"
	"github.com/eigentrack/eigentrack/pkg/track"
)

func TestSeparateProcessGivesTheSamePoses(t *testing.T) {
	results, _ := playScript(t, servertest.Spawn(t, "--workers", "1").Address, client.TrackOptions{}, nil)
	wantUninterrupted(t, results)
}

// stop signals a server and waits for it. After SIGTERM it must exit cleanly.
func stop(t *testing.T, p *servertest.Process, signal syscall.Signal) {
	t.Helper()
	if err := p.Process.Signal(signal); err != nil {
		t.Fatal(err)
	}
	if err := p.Wait(); (err == nil) != (signal == syscall.SIGTERM) {
		t.Errorf("after %v the server ended with %v", signal, err)
	}
}

func TestRestartOnTheSamePort(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGTERM} {
		t.Run(signal.String(), func(t *testing.T) {
			p := servertest.Spawn(t)
			results, reconnections := playScript(t, p.Address, client.TrackOptions{ReplayBytes: 1 << 20}, func(received int) {
				if received == 20 || received == 50 {
					stop(t, p, signal)
					p = servertest.Spawn(t, "--listen", p.Address)
				}
			})
			if reconnections < 2 {
				t.Errorf("%d reconnections", reconnections)
			}
			wantUninterrupted(t, results)
		})
	}
}

// startHAProxy runs the shipped configuration in front of two replicas.
func startHAProxy(t *testing.T, replicas [2]*servertest.Process, environment ...string) (address string) {
	t.Helper()
	binary, err := needs.Program("haproxy", "/usr/sbin/haproxy")
	needs.OrSkip(t, err)
	// HAProxy inherits the socket, so the port is never free for another test to take.
	listener := servertest.Listen(t).(*net.TCPListener)
	socket, err := listener.File()
	if err != nil {
		t.Fatal(err)
	}
	defer socket.Close()
	command := exec.CommandContext(t.Context(), binary, "-db", "-f", "../deploy/haproxy.cfg")
	command.Env = append([]string{"LISTEN=fd@3", "REPLICA_A=" + replicas[0].Address, "REPLICA_B=" + replicas[1].Address}, environment...)
	command.ExtraFiles, command.Stderr = []*os.File{socket}, t.Output()
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = command.Wait() })
	return listener.Addr().String()
}

func TestReplicaStoppedBehindHAProxy(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGTERM} {
		t.Run(signal.String(), func(t *testing.T) {
			replicas := [2]*servertest.Process{servertest.Spawn(t), servertest.Spawn(t)}
			results, reconnections := playScript(t, startHAProxy(t, replicas), client.TrackOptions{ReplayBytes: 1 << 20}, func(received int) {
				if received != 35 {
					return
				}
				for _, replica := range replicas {
					if metrics, err := servertest.Metrics(t.Context(), replica.Address); err != nil {
						t.Fatal(err)
					} else if metrics["eigentrack_streams"] == 1 {
						stop(t, replica, signal)
						return
					}
				}
			})
			if reconnections == 0 {
				t.Error("no reconnection")
			}
			wantUninterrupted(t, results)
		})
	}
}

func TestTLSPassesThroughHAProxy(t *testing.T) {
	state := t.TempDir()
	secure := func() *servertest.Process {
		return servertest.Spawn(t, "--tls", "--token", "shared", "--state-dir", state)
	}
	address := startHAProxy(t, [2]*servertest.Process{secure(), secure()}, "CHECK=check-ssl verify none")
	time.Sleep(1500 * time.Millisecond) // a failed health check would by now have taken both replicas out
	c := servertest.Dial(t, address, client.Options{Token: "shared", CAFile: state + "/cert.pem"})
	if result := lockstep(t, servertest.Open(t, c, client.TrackOptions{}), 0); len(result.Targets) != 2 {
		t.Errorf("got %+v", result)
	}
}

func TestSnapshotResumesOnAnotherKernelPath(t *testing.T) {
	if track.KernelPath() == "go" {
		t.Skip("this processor has only one kernel path")
	}
	v := video()
	here := servertest.Open(t, servertest.Start(t).Client, client.TrackOptions{})
	for i := range 30 {
		servertest.Step(t, here, v.Frame(i), v.Commands(i, track.DefaultConfig())...)
	}
	snapshot, err := here.Snapshot()
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("EIGENTRACK_KERNEL", "go")
	there := servertest.Open(t, servertest.Dial(t, servertest.Spawn(t).Address, client.Options{}), client.TrackOptions{Resume: snapshot})
	for i := 30; i < frames; i++ {
		got := servertest.Step(t, there, v.Frame(i)).Targets[0]
		if got.State == track.Lost || got.Corners.Centre().Distance(v.Corners(i).Centre()) > 3 {
			t.Fatalf("frame %d: got %+v, want corners %v", i, got, v.Corners(i))
		}
	}
}
