package matfile_test

import (
	"bytes"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/eigentrack/eigentrack/internal/needs"
	"github.com/eigentrack/eigentrack/pkg/internal/matfile"
)

var sciPyFiles = []string{"plain.mat", "compressed.mat"}

func read(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func values(a matfile.Array) []float64 {
	all := make([]float64, a.Len())
	for i := range all {
		all[i] = a.At(i)
	}
	return all
}

func TestReadsWhatSciPyWrites(t *testing.T) {
	for _, name := range sciPyFiles {
		variables, err := matfile.Decode(read(t, name), 1<<20)
		if err != nil {
			t.Fatal(err)
		}
		data := variables["data"]
		if !slices.Equal(data.Dims, []int{6, 8, 3}) || data.Bytes()[2*48+5*6+1] != 200+8+5 {
			t.Errorf("%s: data is %v %v", name, data.Dims, data.Bytes())
		}
		if got := variables["truepts"].At(2*14 + 3*2 + 1); got != 1.25+2+1.5+2 {
			t.Errorf("%s: truepts(2,4,3) = %v", name, got)
		}
		got := slices.Concat(values(variables["shorts"]), values(variables["singles"]), values(variables["z"]),
			values(variables["results"].Cells[0].Fields["res"]))
		if !slices.Equal(got, []float64{-3, 4, 0.5, 1, 5, 2, 6, 3, 7, 4, 8}) {
			t.Errorf("%s: values are %v", name, got)
		}
	}
}

func TestSciPyReadsWhatIsWritten(t *testing.T) {
	python, err := needs.Python(t.Context(), "scipy")
	needs.OrSkip(t, err)
	script := `import io, sys, scipy.io
r = scipy.io.loadmat(io.BytesIO(sys.stdin.buffer.read()))["results"][0, 0][0, 0]
print(r["res"].tolist(), r["type"][0], r["len"][0, 0])`
	command := exec.Command(python, "-c", script)
	command.Stdin = bytes.NewReader(matfile.Encode("results", matfile.Cell(matfile.Struct(map[string]matfile.Array{
		"res": matfile.Doubles([]float64{1, 2, 3, 4.5}, 2, 2), "type": matfile.Text("rect"), "len": matfile.Scalar(2),
	}))))
	out, err := command.CombinedOutput()
	if string(out) != "[[1.0, 3.0], [2.0, 4.5]] rect 2.0\n" {
		t.Errorf("SciPy read %s (%v)", out, err)
	}
}

func TestFaultsAreNamed(t *testing.T) {
	plain, compressed := read(t, "plain.mat"), read(t, "compressed.mat")
	flipped := slices.Clone(compressed)
	flipped[len(flipped)-1] ^= 1
	for _, c := range []struct {
		data  []byte
		limit int
		want  string
	}{
		{[]byte("<html>"), 1 << 20, "not a level 5"},
		{append(slices.Clone(plain[:124]), "\x00\x02IM"...), 1 << 20, "7.3"},
		{plain[:len(plain)-20], 1 << 20, "cut short"},
		{flipped, 1 << 20, "damaged"},
		{compressed, 300, "inflates to over"},
	} {
		if _, err := matfile.Decode(c.data, c.limit); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want a message with %q", err, c.want)
		}
	}
}

func FuzzEveryValueIsReadable(f *testing.F) {
	for _, name := range sciPyFiles {
		f.Add(read(f, name))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		const limit = 1 << 16
		variables, _ := matfile.Decode(data, limit)
		for name, array := range variables {
			if n := len(values(array)); n > max(limit, len(data)) {
				t.Errorf("%q has %d values, from %d bytes", name, n, len(data))
			}
		}
	})
}
