package video

import (
	"bytes"
	"context"
	"errors"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// ErrNoFFmpeg is returned when a source or a video to write needs ffmpeg.
var ErrNoFFmpeg = errors.New(`videos, cameras and streams need the ffmpeg program, which is not on the PATH; install it with ` +
	`"sudo apt install ffmpeg" (Debian, Ubuntu), "brew install ffmpeg" (macOS) or "winget install ffmpeg" (Windows). Folders of images work without it`)

func findFFmpeg() (string, error) {
	program, err := exec.LookPath("ffmpeg")
	if err != nil {
		return "", ErrNoFFmpeg
	}
	return program, nil
}

// ffmpegCommand prepares a run that Ctrl-C in the terminal does not reach, so
// that the caller decides when it ends.
func ffmpegCommand(ctx context.Context, args []string) (*exec.Cmd, *ffmpegLog, error) {
	program, err := findFFmpeg()
	if err != nil {
		return nil, nil, err
	}
	cmd := exec.CommandContext(ctx, program, append([]string{"-hide_banner", "-nostats", "-nostdin", "-loglevel", "level+info"}, args...)...)
	log := new(ffmpegLog)
	cmd.Stderr, cmd.SysProcAttr, cmd.WaitDelay = log, ownProcessGroup(), time.Second
	return cmd, log, nil
}

// ffmpegLog keeps what matters of ffmpeg's messages, in bounded memory.
type ffmpegLog struct {
	mu            sync.Mutex
	partial       []byte
	errors        []string // the last few
	seconds, rate float64
}

var (
	errorLine    = regexp.MustCompile(`\[(?:error|fatal|panic)\] *(.+)`)
	durationLine = regexp.MustCompile(`\[info\] +Duration: (\d+):(\d+):([\d.]+)`)
	rateLine     = regexp.MustCompile(`\[info\] +Stream .*Video: .*?, ([\d.]+) (?:fps|tbr)`)
)

func (l *ffmpegLog) Write(p []byte) (int, error) {
	const keptErrors, longestLine = 4, 2000
	l.mu.Lock()
	defer l.mu.Unlock()
	for piece := range bytes.Lines(p) {
		l.partial = append(l.partial, piece[:min(len(piece), longestLine-len(l.partial))]...)
		if piece[len(piece)-1] != '\n' {
			continue
		}
		line := strings.TrimSpace(string(l.partial))
		l.partial = l.partial[:0]
		if m := errorLine.FindStringSubmatch(line); m != nil && !slices.Contains(l.errors, m[1]) {
			l.errors = append(l.errors[max(0, len(l.errors)+1-keptErrors):], m[1])
		} else if m := durationLine.FindStringSubmatch(line); m != nil {
			length, _ := time.ParseDuration(m[1] + "h" + m[2] + "m" + m[3] + "s")
			l.seconds = length.Seconds()
		} else if m := rateLine.FindStringSubmatch(line); m != nil && l.rate == 0 {
			l.rate, _ = strconv.ParseFloat(m[1], 64)
		}
	}
	return len(p), nil
}

// complaints returns ffmpeg's last errors, or "" if it had none.
func (l *ffmpegLog) complaints() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return redact(strings.Join(l.errors, "; "))
}

// explain returns the best account of why ffmpeg failed with err.
func (l *ffmpegLog) explain(err error) error {
	if text := l.complaints(); text != "" {
		return errors.New("ffmpeg: " + text)
	}
	return err
}

// timing returns the input's length and frame rate, or zeros.
func (l *ffmpegLog) timing() (seconds, rate float64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.seconds, l.rate
}
