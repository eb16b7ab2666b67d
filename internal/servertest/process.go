package servertest

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
)

// Build returns the path of the eigentrack binary, compiled from the module
// around the working directory. It lives in Go's build cache, so every test and
// benchmark shares one link.
var Build = sync.OnceValues(func() (string, error) {
	command := exec.CommandContext(context.Background(), "go", "tool", "-n", "eigentrack")
	command.Stderr = os.Stderr
	path, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("building eigentrack: %w", err)
	}
	return strings.TrimSpace(string(path)), nil
})

// Binary returns the path of the eigentrack binary.
func Binary(t testing.TB) string {
	t.Helper()
	path, err := Build()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// Process is a running `eigentrack serve`.
type Process struct {
	*exec.Cmd
	Address string
	// Instructions are the lines it printed on how to connect.
	Instructions string
}

var serverFlag = regexp.MustCompile(`--server (\S+)`)

// Launch starts a command that serves, and waits until it listens.
func Launch(command *exec.Cmd) (*Process, error) {
	stdout, err := command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := command.Start(); err != nil {
		return nil, err
	}
	p := &Process{Cmd: command}
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		p.Instructions += lines.Text() + "\n"
		if found := serverFlag.FindStringSubmatch(lines.Text()); found != nil {
			p.Address = found[1]
			return p, nil
		}
	}
	return nil, fmt.Errorf("the server ended without listening: %w", command.Wait())
}

// Kill ends the process at once, if it still runs, and waits for it.
func (p *Process) Kill() {
	_ = p.Process.Kill()
	_ = p.Wait()
}

// Spawn runs `eigentrack serve` with extra arguments until the test ends, on a
// free loopback port unless they say otherwise. It logs to the test's output.
func Spawn(t testing.TB, args ...string) *Process {
	t.Helper()
	args = append([]string{"serve", "--listen", "127.0.0.1:0", "--state-dir", filepath.Join(t.TempDir(), "state")}, args...)
	command := exec.CommandContext(t.Context(), Binary(t), args...)
	command.Stderr = t.Output()
	p, err := Launch(command)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Kill)
	return p
}
