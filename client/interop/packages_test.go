package interop_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/eigentrack/eigentrack/internal/needs"
	"github.com/eigentrack/eigentrack/pkg/track"
)

func TestPythonWheel(t *testing.T) {
	if testing.Short() {
		t.Skip("builds a package")
	}
	python, err := needs.Python(t.Context(), "build", "cv2", "ensurepip", "google.protobuf.unknown_fields", "grpc", "setuptools", "wheel")
	needs.OrSkip(t, err)
	f := newFixture(t)
	f.copyIn("source", "../python", "pyproject.toml", "src")
	f.run(python, "-m", "build", "--wheel", "--no-isolation", "--outdir", "wheel", "source")
	f.check(os.RemoveAll(f.path("source")))
	f.run(python, "-m", "venv", "--system-site-packages", "venv")
	python = f.path("venv", "bin", "python")
	f.run(python, "-m", "pip", "install", "--no-index", "--no-deps", f.only("wheel/*.whl"))
	f.only("venv/lib/*/site-packages/eigentrack/py.typed")

	f.copyIn(".", "../python", "examples", "tests")
	f.checkExamples(python, ".py")
	var boxes [][]any
	for _, estimate := range f.estimates[1:] {
		box := estimate.Corners.Box()
		boxes = append(boxes, []any{math.RoundToEven(box.X), math.RoundToEven(box.Y), math.RoundToEven(box.W), math.RoundToEven(box.H)})
	}
	f.expect(boxes, python, append([]string{"examples/opencv_tracker.py", "%02d.png"}, strings.Split(f.box, ",")...)...)
	f.run(python, "-m", "unittest", "discover", "tests")
}

func TestNodePackage(t *testing.T) {
	if testing.Short() {
		t.Skip("builds a package")
	}
	modules, err := filepath.Abs("../node/node_modules")
	if err == nil {
		_, err = os.Stat(modules)
	}
	if err != nil {
		needs.OrSkip(t, fmt.Errorf("the Node package needs Node, and npm ci in client/node: %w", err))
	}
	f := newFixture(t)
	f.copyIn("source", "../node", "package.json", "tsconfig.json", "src")
	f.check(os.Symlink(modules, f.path("source", "node_modules")))
	f.run("npm", "pack", "./source")
	f.check(os.RemoveAll(f.path("source")))
	f.run("npm", "install", "--prefix", ".", "--prefer-offline", "--ignore-scripts", "--no-audit", "--no-fund", f.only("*.tgz"))
	f.only("node_modules/eigentrack/dist/index.d.ts")

	f.copyIn(".", "../node", "examples", "test")
	f.checkExamples("node", ".mjs")
	f.run("node", "--test", "test/client.test.mjs")
}

func TestDocsShowTheExamplesThatAreRun(t *testing.T) {
	for _, language := range []string{"python", "node"} {
		page, err := os.ReadFile("../../docs/" + language + ".md")
		examples, _ := filepath.Glob("../" + language + "/examples/*.*")
		if err != nil || len(examples) == 0 {
			t.Fatalf("%d examples, %v", len(examples), err)
		}
		for _, path := range examples {
			if example, err := os.ReadFile(path); err != nil || !strings.Contains(string(page), string(example)) {
				t.Errorf("docs/%s.md does not show %s as it is (%v)", language, path, err)
			}
		}
	}
}

// checkExamples runs the examples that both languages have.
func (f *fixture) checkExamples(interpreter, extension string) {
	var poses, matches [][]any
	for _, estimate := range f.estimates {
		m := estimate.Affine
		poses = append(poses, []any{track.Tracking, m.A, m.B, m.TX, m.C, m.D, m.TY})
	}
	for _, match := range f.matches {
		matches = append(matches, []any{match.X, match.Y, match.Angle, match.Score})
	}
	f.expect(poses, interpreter, append([]string{"examples/track" + extension, f.box}, f.frames...)...)
	f.expect(matches, interpreter, "examples/find"+extension, "scene.png", "template.png")
}

// expect runs a program whose lines must hold the given words and, to the last bit, numbers.
func (f *fixture) expect(want [][]any, program string, args ...string) {
	f.Helper()
	var got [][]any
	for line := range strings.Lines(f.run(program, args...)) {
		var row []any
		for word := range strings.FieldsSeq(line) {
			if number, err := strconv.ParseFloat(word, 64); err == nil {
				row = append(row, number)
			} else {
				row = append(row, word)
			}
		}
		got = append(got, row)
	}
	if fmt.Sprint(got) != fmt.Sprint(want) {
		f.Errorf("%s printed\n%v\nbut the Go client got\n%v", args[0], got, want)
	}
}
