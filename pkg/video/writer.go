package video

import (
	"context"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Writer writes frames to a video file or a folder.
type Writer interface {
	// Write adds a frame. In a video, all have the size of the first.
	Write(img *image.RGBA) error
	// Close completes the output.
	Close() error
}

// Create prepares to write a video, in the format that path's extension names,
// at rate frames a second. A path with no extension is a folder, which gets
// numbered PNG files and must be new or empty. A file is replaced only if
// overwrite is set. Nothing is touched before the first frame.
func Create(path string, rate float64, overwrite bool) (Writer, error) {
	if info, err := os.Stat(path); filepath.Ext(path) == "" || err == nil && info.IsDir() {
		if entries, err := os.ReadDir(path); len(entries) > 0 || err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("%s is not an empty folder; name a new one, or a file such as out.mp4", path)
		}
		return &folderWriter{path: path}, nil
	} else if err == nil && !overwrite {
		return nil, fmt.Errorf("%s: %w", path, fs.ErrExist)
	}
	if IsImage(path) && !strings.EqualFold(filepath.Ext(path), ".gif") {
		return nil, fmt.Errorf("%s would hold only one frame; name a video such as out.mp4, or a folder", path)
	}
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return nil, fmt.Errorf("cannot write %s: %w", path, err)
	}
	if _, err := findFFmpeg(); err != nil {
		return nil, err
	}
	return &fileWriter{path: path, rate: rate, overwrite: overwrite}, nil
}

type folderWriter struct {
	path  string
	count int
}

func (w *folderWriter) Close() error { return nil }

func (w *folderWriter) Write(img *image.RGBA) error {
	if err := os.MkdirAll(w.path, 0o777); err != nil {
		return err
	}
	file, err := os.Create(filepath.Join(w.path, fmt.Sprintf("%06d.png", w.count)))
	if err != nil {
		return err
	}
	w.count++
	return errors.Join((&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(file, img), file.Close())
}

type fileWriter struct {
	path      string
	rate      float64
	overwrite bool

	size  image.Point
	cmd   *exec.Cmd
	log   *ffmpegLog
	input io.WriteCloser
}

func (w *fileWriter) start(size image.Point) error {
	existing := "-n"
	if w.overwrite {
		existing = "-y"
	}
	args := []string{
		existing, "-f", "rawvideo", "-pix_fmt", "rgba", "-video_size", fmt.Sprintf("%dx%d", size.X, size.Y),
		"-framerate", fmt.Sprint(w.rate), "-i", "pipe:0",
	}
	// Players want 4:2:0, which needs even sides.
	playable := []string{"-vf", "pad=ceil(iw/2)*2:ceil(ih/2)*2", "-pix_fmt", "yuv420p", "-q:v", "3"}
	switch strings.ToLower(filepath.Ext(w.path)) {
	case ".gif":
	case ".webm":
		args = append(append(args, playable...), "-deadline", "realtime", "-cpu-used", "8", "-crf", "28", "-b:v", "0")
	default:
		args = append(append(args, playable...), "-preset", "veryfast")
	}
	cmd, log, err := ffmpegCommand(context.Background(), append(args, "file:"+w.path))
	if err != nil {
		return err
	}
	if w.input, err = cmd.StdinPipe(); err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	w.size, w.cmd, w.log = size, cmd, log
	return nil
}

func (w *fileWriter) Write(img *image.RGBA) error {
	size := img.Rect.Size()
	if w.input == nil {
		if err := w.start(size); err != nil {
			return fmt.Errorf("cannot write %s: %w", w.path, err)
		}
	}
	if size != w.size {
		return fmt.Errorf("cannot add a frame of %d×%d to %s, whose frames are %d×%d", size.X, size.Y, w.path, w.size.X, w.size.Y)
	}
	run := 4 * size.X
	if img.Stride == run {
		run *= size.Y
	}
	for y := 0; y < size.Y; y += run / (4 * size.X) {
		if _, err := w.input.Write(img.Pix[y*img.Stride:][:run]); err != nil {
			if cause := w.Close(); cause != nil {
				return cause
			}
			return fmt.Errorf("cannot write %s: %w", w.path, err)
		}
	}
	return nil
}

func (w *fileWriter) Close() error {
	cmd := w.cmd
	if cmd == nil {
		return nil
	}
	w.cmd = nil
	_ = w.input.Close() // Wait tells what became of the data
	if err := cmd.Wait(); err != nil || w.log.complaints() != "" {
		return fmt.Errorf("cannot write %s: %w", w.path, w.log.explain(err))
	}
	return nil
}
