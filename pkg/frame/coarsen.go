package frame

import "github.com/eigentrack/eigentrack/pkg/frame/internal/jpeg"

// CoarsenJPEG returns a smaller file of lower quality: the same picture with
// its detail quantised factor (at least 1) times as coarsely. That takes a
// fraction of the time of decoding and encoding it. Anything but a sound,
// upright, baseline JPEG file is returned as it is.
func CoarsenJPEG(data []byte, factor float64) []byte {
	if !IsJPEG(data) || jpeg.Orientation(data) != 1 || !(factor >= 1) {
		return data
	}
	c, _ := openCoded(data, 0)
	if c == nil {
		return data
	}
	defer c.release()
	if coarse := c.image.Coarsen(min(factor, 255)); len(coarse) < len(data) {
		return coarse
	}
	return data
}
