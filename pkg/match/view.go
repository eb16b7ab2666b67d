package match

import (
	"image"

	"github.com/eigentrack/eigentrack/pkg/geom"
)

// view is the searched part of the scene as one detector sees it at one pose.
type view struct {
	source
	toScene geom.Affine
}

// viewAt returns the scene upright, preprocessed, at step scene pixels a pixel.
func (f *finder) viewAt(d *detector, step float64) view {
	toScene := geom.Translation(float64(f.bounds.Min.X), float64(f.bounds.Min.Y)).Mul(geom.Scaling(step, step))
	if step != 1 {
		return view{d.prepare.apply(Resample(f.scene, toScene, reduced(f.bounds.Size(), step))), toScene}
	}
	pixels := luma(f.scene.Luma(0, f.bounds))
	if d.prepare.reach() == 0 && f.Angles == (Range{}) {
		return view{pixels, toScene}
	}
	return view{d.prepare.apply(crop(pixels, image.Rectangle{Max: pixels.size()})), toScene}
}

// turned is a picture seen through a rotation, warped as it is read.
type turned struct {
	picture *Image
	extent  image.Point
	pose    geom.Affine
}

func (t turned) size() image.Point { return t.extent }

// read runs on to a whole number of vectors, for which a tile's row has room.
func (t turned) read(dst []float32, x, y int) {
	t.picture.warp(dst[:(len(dst)+15)&^15], image.Pt(len(dst), 1), t.pose.Mul(geom.Translation(float64(x), float64(y))))
}

// turn returns a view in which a pattern turned by angle is upright.
func (v view) turn(angle float64) view {
	if angle == 0 {
		return v
	}
	low, high := outline(v.size()).Transform(geom.Rotation(angle)).Bounds()
	extent := image.Pt(int(high.X-low.X+0.5), int(high.Y-low.Y+0.5))
	pose := placement{middle(v.size()), angle, 1}.pose(extent)
	return view{turned{v.source.(*Image), extent, pose}, v.toScene.Mul(pose)}
}
