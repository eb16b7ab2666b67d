package video

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
)

type inputKind int

const (
	stills inputKind = iota
	recording
	camera
	stream
)

// input is what a name given to Open turned out to be.
type input struct {
	kind    inputKind
	label   string   // for messages, with no password
	address string   // for ffmpeg; of a camera, its number, name or device
	paths   []string // of stills
}

var (
	schemes         = []string{"rtsp", "rtsps", "http", "https", "rtmp", "rtmps", "srt", "udp", "tcp"}
	videoExtensions = []string{".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".mpg", ".mpeg", ".wmv", ".ogv"}
	cameraName      = regexp.MustCompile(`^(?i:camera|webcam)(?::(.+))?$|^(\d{1,2})$`)
	passwords       = regexp.MustCompile(`(?i)(://[^/:@\s]*:)\S*@|([?&](?:password|passphrase|pass|pwd|token)=)[^&\s]*`)
)

// redact hides the passwords of any URLs in text.
func redact(text string) string {
	return passwords.ReplaceAllStringFunc(text, func(match string) string {
		parts := passwords.FindStringSubmatch(match)
		if parts[1] != "" {
			return parts[1] + "***@"
		}
		return parts[2] + "***"
	})
}

// classify gives a file that exists precedence over any other reading of name.
func classify(name string) (input, error) {
	in := input{label: redact(name), address: name}
	info, err := os.Stat(name)
	scheme, rest, isURL := strings.Cut(name, "://")
	switch match := cameraName.FindStringSubmatch(name); {
	case err == nil && info.IsDir():
		in.paths, err = List(name)
	case err == nil && info.Mode()&fs.ModeCharDevice != 0:
		in.kind = camera
	case err == nil && IsImage(name) && !strings.EqualFold(path.Ext(name), ".gif"):
		in.paths = []string{name}
	case err == nil:
		// The prefix keeps a name from being read as an option or a protocol.
		in.kind, in.address = recording, "file:"+name
	case match != nil:
		in.kind, in.address, err = camera, match[1]+match[2], nil
		if in.address == "" {
			in.address = "0"
		}
		in.label = "camera " + in.address
	case isURL && !slices.Contains(schemes, strings.ToLower(scheme)):
		err = fmt.Errorf("%s: a stream's URL must start with one of %s", in.label, strings.Join(schemes, ", "))
	case isURL:
		in.kind, in.address, err = stream, strings.ToLower(scheme)+"://"+rest, nil
		if u, bad := url.Parse(name); bad == nil && in.isHTTP() && slices.Contains(videoExtensions, strings.ToLower(path.Ext(u.Path))) {
			in.kind = recording
		}
	case errors.Is(err, fs.ErrNotExist):
		err = fmt.Errorf("%s: %w; give a folder of images, a video file, a stream's URL, or \"camera\"", name, fs.ErrNotExist)
	}
	return in, err
}

func (in input) isLive() bool { return in.kind == camera || in.kind == stream }
func (in input) isHTTP() bool { return strings.HasPrefix(in.address, "http") }
