package page

import (
	"bytes"
	"encoding/json"
	"image/jpeg"
	"net/http"
	"strconv"
	"sync"

	"github.com/eigentrack/eigentrack/internal/synth"
)

var demoClip = sync.OnceValue(func() *synth.Clip { return synth.Demo(768, 480, synth.Period) })

// demoFrames renders each frame once, so that requests cannot add up to more
// than a few seconds of work and 10 MB.
var demoFrames = func() (frames [synth.Period]func() ([]byte, error)) {
	for i := range frames {
		frames[i] = sync.OnceValues(func() ([]byte, error) {
			var file bytes.Buffer
			err := jpeg.Encode(&file, demoClip().Render(i), &jpeg.Options{Quality: 80})
			return bytes.Clone(file.Bytes()), err
		})
	}
	return frames
}()

func serveDemoClip(w http.ResponseWriter, _ *http.Request) {
	region := demoClip().Region()
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(map[string]any{ // fails only if the browser has gone
		"frames": len(demoFrames),
		"rate":   30,
		"region": map[string]float64{"x": region.X, "y": region.Y, "width": region.W, "height": region.H},
	})
}

func serveDemoFrame(w http.ResponseWriter, r *http.Request) {
	index, err := strconv.Atoi(r.PathValue("index"))
	if err != nil || index < 0 || index >= len(demoFrames) {
		http.NotFound(w, r)
		return
	}
	file, err := demoFrames[index]()
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "image/jpeg")
	_, _ = w.Write(file) // fails only if the browser has gone
}
