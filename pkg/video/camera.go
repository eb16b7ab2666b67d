package video

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
)

// cameraArguments returns ffmpeg's input arguments for a camera on the given
// operating system. With wantJPEG they ask for the camera's own Motion JPEG.
func cameraArguments(system, device string, options Options, wantJPEG bool) []string {
	var args, askJPEG []string
	switch system {
	case "darwin":
		// ffmpeg would ask for 29.97 frames a second, which Apple's cameras refuse.
		args, device, options.Rate = []string{"-f", "avfoundation"}, device+":none", cmp.Or(options.Rate, DefaultRate)
	case "windows":
		args, device, askJPEG = []string{"-f", "dshow"}, "video="+device, []string{"-vcodec", "mjpeg"}
	default:
		args, askJPEG = []string{"-f", "v4l2"}, []string{"-input_format", "mjpeg"}
		if _, err := strconv.Atoi(device); err == nil {
			device = "/dev/video" + device
		}
	}
	if wantJPEG {
		args = append(args, askJPEG...)
	}
	if options.Size != (image.Point{}) {
		args = append(args, "-video_size", fmt.Sprintf("%dx%d", options.Size.X, options.Size.Y))
	}
	if options.Rate > 0 {
		args = append(args, "-framerate", fmt.Sprint(options.Rate))
	}
	return append(args, "-i", device)
}

// directShowName turns a camera's number into its name, which DirectShow needs.
func directShowName(ctx context.Context, device string) (string, error) {
	program, err := findFFmpeg()
	if err != nil {
		return "", err
	}
	// Listing always ends in failure, since there is no input.
	listing, _ := exec.CommandContext(ctx, program, "-hide_banner", "-list_devices", "true", "-f", "dshow", "-i", "dummy").CombinedOutput()
	return pickCamera(string(listing), device)
}

var directShowCamera = regexp.MustCompile(`"(.+)" \(video`)

func pickCamera(listing, device string) (string, error) {
	var names []string
	for i, match := range directShowCamera.FindAllStringSubmatch(listing, -1) {
		if device == strconv.Itoa(i) {
			return match[1], nil
		}
		names = append(names, fmt.Sprintf("camera:%d is %s", i, match[1]))
	}
	if _, err := strconv.Atoi(device); err == nil {
		return "", fmt.Errorf("there is no camera %s; %s", device, cmp.Or(strings.Join(names, ", "), "none is connected"))
	}
	return device, nil
}
