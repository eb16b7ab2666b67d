package main

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/eigentrack/eigentrack/pkg/frame"
	"github.com/eigentrack/eigentrack/pkg/match"
)

//go:embed opencv.py
var peerScript string

func (b *bench) templates() {
	fmt.Fprint(b.table, "\nPreparing one template and finding its matches, beside cv2.matchTemplate's map (TM_CCOEFF_NORMED).\n",
		"scene\ttemplate\tours\tcommand\tOpenCV\tOpenCV/ours\tOpenCV/command\tdiffers\t\n")
	for _, size := range [][3]int{
		{320, 240, 16}, {320, 240, 64}, {640, 480, 32}, {640, 480, 64}, {1280, 720, 48}, {1280, 720, 64},
		{1920, 1080, 16}, {1920, 1080, 96}, {1920, 1080, 256}, {1920, 1080, 700}, {3840, 2160, 128}, {3840, 2160, 600}, {3840, 2160, 1400},
	} {
		scene := b.scene(size[0], size[1])
		template := patch(scene, size[2], 0)
		find := func(s match.Search) match.Result {
			return must(must(match.NewTemplate(frame.FromImage(template), nil)).Find(context.Background(), frame.FromImage(scene), s))
		}
		scenePath, templatePath := b.save("scene.png", scene), b.save("template.png", template)
		ours, command := best(*runs, func() { find(match.Search{}) }), b.searchTime(scenePath, templatePath)
		peer, differs := b.opencv(scenePath, templatePath, find(match.Search{ScoreMap: true}).Map)
		fmt.Fprintf(b.table, "%d×%d\t%d\t%.2f\t%.2f\t%.2f\t%.1f\t%.1f\t%s\t\n", size[0], size[1], size[2], ours, command, peer, peer/ours, peer/command, differs)
	}
}

func (b *bench) subspaces() {
	fmt.Fprint(b.table, "\nThe combined PCA distance's score map, beside the same map made of OpenCV correlations.\n",
		"scene\twindow\tcomponents\tours\tOpenCV\tOpenCV/ours\tdiffers\t\n")
	for _, size := range [][4]int{{320, 240, 24, 3}, {640, 480, 32, 3}, {640, 480, 32, 16}, {1920, 1080, 32, 8}, {1920, 1080, 96, 8}} {
		scene := b.scene(size[0], size[1])
		model := train(scene, size[2], 64, match.Options{Method: match.PCACombined, Components: size[3], Resolution: size[2]})
		modelPath := filepath.Join(b.dir, "model.etmodel")
		check(os.WriteFile(modelPath, must(model.MarshalBinary()), 0o600))
		var found match.Result
		ours := best(*runs, func() {
			found = must(model.Find(context.Background(), frame.FromImage(scene), match.Search{ScoreMap: true}))
		})
		peer, differs := b.opencv(b.save("scene.png", scene), modelPath, found.Map)
		fmt.Fprintf(b.table, "%d×%d\t%d\t%d\t%.2f\t%.2f\t%.1f\t%s\t\n", size[0], size[1], size[2], size[3], ours, peer, peer/ours, differs)
	}
}

func (b *bench) save(name string, picture image.Image) string {
	var file bytes.Buffer
	check((&png.Encoder{CompressionLevel: png.NoCompression}).Encode(&file, picture))
	check(os.WriteFile(filepath.Join(b.dir, name), file.Bytes(), 0o600))
	return filepath.Join(b.dir, name)
}

// searchTime returns the least search_ms that the command prints. It fails if nothing is found.
func (b *bench) searchTime(scene, template string) float64 {
	least := math.Inf(1)
	for range *runs {
		var row struct {
			Time float64 `json:"search_ms"`
		}
		rows := output(exec.Command(b.command, "match", "find", scene, "--template", template, "--format", "jsonl", "--workers", "1"))
		check(json.NewDecoder(bytes.NewReader(rows)).Decode(&row))
		least = min(least, row.Time)
	}
	return least
}

// opencv returns the peer's time in milliseconds, and how its map differs from ours.
func (b *bench) opencv(scene, pattern string, ours *match.ScoreMap) (float64, string) {
	mapPath := filepath.Join(b.dir, "map.f32")
	command := exec.Command(b.python, "-c", peerScript, scene, pattern, strconv.Itoa(*runs), mapPath)
	command.Env = append(os.Environ(), "OPENBLAS_NUM_THREADS=1")
	seconds := must(strconv.ParseFloat(string(bytes.TrimSpace(output(command))), 64))
	gaps := make([]float32, len(ours.Scores))
	must(binary.Decode(must(os.ReadFile(mapPath)), binary.LittleEndian, gaps))
	for i, score := range ours.Scores {
		gaps[i] = max(gaps[i]-score, score-gaps[i])
	}
	slices.Sort(gaps)
	return seconds * 1e3, fmt.Sprintf("%.0e %.0e", gaps[len(gaps)/2], gaps[len(gaps)*99/100])
}
