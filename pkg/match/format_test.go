package match

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/eigentrack/eigentrack/pkg/frame"
	"github.com/eigentrack/eigentrack/pkg/geom"
)

// goldenScores are what each file in testdata/v1 gave for testdata/patch.png when it was written.
var goldenScores = map[Method]float64{
	Whitened: 0.8694, Expansion: 0.9179, ShapedSDF: 0.8170, PCACombined: 0.5382, SigmoidNetwork: 0.7709, GaussianNetwork: 0.7680,
}

func goldenFile(method Method) []byte {
	return must(os.ReadFile(filepath.Join("testdata", "v1", string(method)+".etmodel")))
}

func TestVersion1FilesStillGiveTheirScores(t *testing.T) {
	patch := must(frame.Decode(must(os.ReadFile(filepath.Join("testdata", "patch.png"))), 0))
	for method, want := range goldenScores {
		model := must(ParseModel(goldenFile(method)))
		best := must(model.Classify(patch, geom.Region{}))[0]
		if info := model.Info(); best.Class != "b" || info.Method != method || info.Width != variantSide || info.Examples != 8 {
			t.Errorf("%s: %+v gives %+v", method, info, best)
		}
		near(t, string(method), best.Score, want, 1e-3)
	}
}

// sealed returns body with the checksum that makes it a file.
func sealed(body []byte) []byte {
	sum := sha256.Sum256(body)
	return slices.Concat(body, sum[:])
}

func TestDamagedFilesAreRefusedWithTheCause(t *testing.T) {
	file := goldenFile(PCACombined)
	body := file[:len(file)-sha256.Size]
	expect := func(file []byte, cause string) {
		t.Helper()
		if _, err := ParseModel(file); !errors.Is(err, ErrModel) || !strings.Contains(err.Error(), cause) {
			t.Fatalf("%v, want an error about %q", err, cause)
		}
	}
	for i := len(magic); i < len(file); i += 7 {
		flipped := slices.Clone(file)
		flipped[i] ^= 4
		expect(flipped, "checksum")
		expect(file[:i], "checksum")
	}
	expect(nil, "not an eigentrack model")
	expect(sealed(slices.Concat([]byte(magic), []byte{2}, body[len(magic)+1:])), "version 2")
	expect(sealed(body[:len(body)-4]), "sizes")
	expect(sealed(slices.Concat(body[:len(body)-4], []byte{0, 0, 0xc0, 0x7f})), "not finite")
	expect(sealed(bytes.Replace(body, []byte(`"class":1`), []byte(`"class":7`), 1)), "do not fit")
}

// The checksum is added after mutation, or nearly every input would stop there.
func FuzzParseModel(f *testing.F) {
	for method := range goldenScores {
		file := goldenFile(method)
		f.Add(file[:len(file)-sha256.Size])
	}
	scene := photograph(1, 48, 40).frame()
	f.Fuzz(func(t *testing.T, body []byte) {
		model, err := ParseModel(sealed(body))
		if err != nil {
			if !errors.Is(err, ErrModel) {
				t.Fatal(err)
			}
			return
		}
		must(ParseModel(must(model.MarshalBinary())))
		var scores []float64
		for _, class := range must(model.Classify(scene, geom.Box(5, 5, 20, 20))) {
			scores = append(scores, class.Score)
		}
		// A model may be too large for the scene.
		if found, err := model.Find(t.Context(), scene, Search{Angles: Range{0, 5}, Scales: Range{1, 1}, ScoreMap: true, MaxMatches: 3}); err == nil {
			scores = append(scores, convert[float64](found.Map.Scores)...)
			for _, m := range found.Matches {
				scores = append(scores, m.Score)
			}
		}
		for _, score := range scores {
			near(t, "score", score, 0, 1)
		}
	})
}
