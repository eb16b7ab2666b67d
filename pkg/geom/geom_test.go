package geom

import (
	"math"
	"strings"
	"testing"
)

func TestInverseUndoesAMap(t *testing.T) {
	m := Translation(3, -7).Mul(Rotation(0.4)).Mul(Affine{A: 2, B: 0.3, D: 0.5})
	p := Point{11, 5}
	if back := m.Inverse().Apply(m.Apply(p)); back.Distance(p) > 1e-12 {
		t.Errorf("got %v, want %v", back, p)
	}
}

func TestRegionsTurnClockwiseOnScreen(t *testing.T) {
	quad := Region{0, 0, 4, 2, 90}.Corners()
	if want := (Point{3, -1}); quad[0].Distance(want) > 1e-12 {
		t.Errorf("top-left corner is %v, want %v", quad[0], want)
	}
	if box := quad.Box(); Overlap(box, Box(1, -1, 2, 4)) < 1-1e-12 {
		t.Errorf("box is %v, want 1,-1,2,4", box)
	}
}

func TestTurningDoesNotInflateASquare(t *testing.T) {
	if box := (Region{0, 0, 10, 10, 37}).Corners().Box(); math.Abs(box.W-10)+math.Abs(box.H-10) > 1e-12 {
		t.Errorf("box is %v", box)
	}
}

func TestOverlap(t *testing.T) {
	for other, want := range map[Region]float64{
		Box(5, 0, 10, 10): 1.0 / 3, Box(10, 0, 5, 5): 0, Box(2, 2, 0, 0): 0, Box(math.NaN(), 0, 5, 5): 0,
	} {
		if got := Overlap(Box(0, 0, 10, 10), other); got != want {
			t.Errorf("overlap with %v is %g, want %g", other, got, want)
		}
	}
}

func TestParseRegion(t *testing.T) {
	for _, text := range []string{"1,2.5,3,4", " 1, 2.5, 3, 4 ", "(1 2.5\t3 4)", "1;2.5;3;4;0"} {
		if got, err := ParseRegion(text); err != nil || got != Box(1, 2.5, 3, 4) {
			t.Errorf("%q gives %v, %v", text, got, err)
		}
	}
	for text, cause := range map[string]string{"1,2,3": "3 values", "1,2,3,x": `"x" is not a number`} {
		if _, err := ParseRegion(text); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q gives error %v, want %q", text, err, cause)
		}
	}
}

func FuzzParseRegion(f *testing.F) {
	f.Add("132.5,126.5,110,130,-4.58")
	f.Fuzz(func(t *testing.T, text string) {
		region, err := ParseRegion(text)
		if err != nil {
			return
		}
		if again, err := ParseRegion(region.String()); err != nil || again.String() != region.String() {
			t.Errorf("%v reads back as %v, %v", region, again, err)
		}
	})
}
