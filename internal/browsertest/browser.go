// Package browsertest drives the web page in headless Chromium, for tests and benchmarks.
package browsertest

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/jpeg"
	"os"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/eigentrack/eigentrack/internal/needs"
	"github.com/eigentrack/eigentrack/pkg/geom"
)

// patience bounds each wait. It is long because a busy machine may be slow.
const patience = 2 * time.Minute

// Find returns the path of Chromium or Chrome.
func Find() (string, error) { return needs.Program("chromium", "chromium-browser", "google-chrome") }

// Open returns the context of a tab in a new browser, whose camera plays the
// file that WriteCamera made, if one is named.
func Open(ctx context.Context, path, camera string, more ...chromedp.ExecAllocatorOption) (tab context.Context, closeAll func()) {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path), chromedp.WindowSize(1280, 900), chromedp.DisableGPU,
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), // Chromium refuses root otherwise
		chromedp.Flag("no-proxy-server", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), // nothing leaves the machine
		chromedp.Flag("use-fake-ui-for-media-stream", true), chromedp.Flag("use-fake-device-for-media-stream", true),
	)
	if camera != "" {
		options = append(options, chromedp.Flag("use-file-for-fake-video-capture", camera))
	}
	browser, closeBrowser := chromedp.NewExecAllocator(ctx, append(options, more...)...)
	tab, closeTab := chromedp.NewContext(browser)
	return tab, func() {
		closeTab()
		closeBrowser()
	}
}

// WriteCamera writes frames as a clip that Chromium loops at 30 fps. The path must end in .mjpeg.
func WriteCamera(path string, frames int, render func(i int) *image.RGBA) error {
	var clip bytes.Buffer
	for i := range frames {
		if err := jpeg.Encode(&clip, render(i), &jpeg.Options{Quality: 90}); err != nil {
			return err
		}
	}
	return os.WriteFile(path, clip.Bytes(), 0o600)
}

// Until waits for a JavaScript expression to be true.
func Until(expression string) chromedp.Action[chromedp.Void] {
	return chromedp.Func(func(ctx context.Context, tab *chromedp.Target) error {
		poll := chromedp.Poll[bool]("Boolean("+expression+")", chromedp.WithPollingInterval(50*time.Millisecond), chromedp.WithPollingTimeout(patience))
		if _, err := poll(ctx, tab); err != nil {
			text, _ := chromedp.Evaluate[string]("document.body.innerText")(ctx, tab)
			return fmt.Errorf("waiting for %s: %w; the page says %q", expression, err, text)
		}
		return nil
	})
}

// Script runs JavaScript statements in the page.
func Script(statements string) chromedp.Action[chromedp.Void] {
	return chromedp.Func(func(ctx context.Context, tab *chromedp.Target) error {
		_, err := chromedp.Evaluate[bool]("{"+statements+"}; true")(ctx, tab)
		return err
	})
}

// Drag draws a box with the mouse, once the page shows a picture. The box is in
// the pixels of that picture, whose width is given.
func Drag(box geom.Region, width int) chromedp.Action[chromedp.Void] {
	drag := chromedp.Func(func(ctx context.Context, tab *chromedp.Target) error {
		stage, err := chromedp.Evaluate[struct{ X, Y, Width float64 }](
			`(({x, y, width}) => ({X: x, Y: y, Width: width}))(document.getElementById("stage").getBoundingClientRect())`)(ctx, tab)
		if err != nil {
			return err
		}
		zoom := stage.Width / float64(width)
		mouse := func(event input.DispatchMouseEventType, x, y float64) chromedp.Action[chromedp.Void] {
			return chromedp.MouseEvent(event, stage.X+x*zoom, stage.Y+y*zoom, chromedp.ButtonLeft, chromedp.ClickCount(1))
		}
		_, err = chromedp.Steps(
			mouse(chromedp.MousePressed, box.X, box.Y),
			mouse(chromedp.MouseMoved, box.X+box.W, box.Y+box.H),
			mouse(chromedp.MouseReleased, box.X+box.W, box.Y+box.H),
		)(ctx, tab)
		return err
	})
	return chromedp.Steps(Until(`!document.getElementById("stage").hidden`), drag)
}
