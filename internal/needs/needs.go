// Package needs finds the outside programs that some tests and benchmarks run.
package needs

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// OrSkip skips the test if err says that a program is missing. It fails the
// test instead when EIGENTRACK_REQUIRE_TOOLS is set, as it is in CI.
func OrSkip(t testing.TB, err error) {
	t.Helper()
	switch {
	case err == nil:
	case os.Getenv("EIGENTRACK_REQUIRE_TOOLS") != "":
		t.Fatal(err)
	default:
		t.Skip(err)
	}
}

// Program returns the path of the first of the named programs that is installed.
func Program(names ...string) (string, error) {
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("%s is not installed", names[0])
}

// Python returns an interpreter that has the given modules: the one on the
// path, or else the system's, for which a distribution's packages are built.
func Python(ctx context.Context, modules ...string) (string, error) {
	list := strings.Join(modules, ", ")
	for _, python := range []string{"python3", "/usr/bin/python3"} {
		if exec.CommandContext(ctx, python, "-c", "import "+list).Run() == nil {
			return python, nil
		}
	}
	return "", fmt.Errorf("no python3 has %s", list)
}
