package page_test

import (
	"context"
	"fmt"
	"image"
	"image/draw"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/device"

	browser "github.com/eigentrack/eigentrack/internal/browsertest"
	"github.com/eigentrack/eigentrack/internal/needs"
	"github.com/eigentrack/eigentrack/internal/servertest"
	"github.com/eigentrack/eigentrack/internal/synth"
	"github.com/eigentrack/eigentrack/pkg/geom"
	"github.com/eigentrack/eigentrack/server/page"
)

const width, height, period = 480, 360, 64

var box = geom.Box(180, 115, 120, 130)

// sway moves the whole picture round a loop, so that a box drawn on any frame has a known future.
func sway(i int) geom.Affine {
	sin, cos := math.Sincos(2 * math.Pi * float64(i) / period)
	shape := geom.Rotation(0.1 * sin).Mul(geom.Scaling(1+0.04*cos, 1+0.04*cos))
	return geom.Translation(16*sin, 10*cos).Mul(synth.About(box.Centre(), shape))
}

// writeClip writes the swaying picture, each frame stamped with its number in 16-pixel squares.
func writeClip(t *testing.T) string {
	t.Helper()
	clip := synth.Moving(synth.Demo(width, height, 1).Render(0), box, period, sway)
	path := filepath.Join(t.TempDir(), "camera.mjpeg")
	if err := browser.WriteCamera(path, period, func(i int) *image.RGBA {
		frame := clip.Render(i)
		for bit := range 6 {
			draw.Draw(frame, image.Rect(16*bit, 0, 16*bit+16, 16), []image.Image{image.Black, image.White}[i>>bit&1], image.Point{}, draw.Src)
		}
		return frame
	}); err != nil {
		t.Fatal(err)
	}
	return path
}

// recordPoses keeps, in window.poses, the stamp and first outline of each frame that the page shows.
var recordPoses = browser.Script(`
	window.poses = [];
	window.ids = "";
	const pen = new OffscreenCanvas(96, 16).getContext("2d", {willReadFrequently: true});
	document.addEventListener("tracked", ({detail: {frame, result}}) => {
		pen.drawImage(frame.image, 0, 0);
		const Frame = [0, 1, 2, 3, 4, 5].reduce((sum, bit) => sum + (pen.getImageData(16 * bit + 8, 8, 1, 1).data[1] >> 7 << bit), 0);
		window.ids = result.estimates.map(({target}) => target).join();
		if (ids) poses.push({Frame, Corners: result.estimates[0].corners.map(({x, y}) => ({X: x, Y: y}))});
	})`)

type pose struct {
	Frame   int
	Corners geom.Quad
}

func cornerError(a, b geom.Quad) (worst float64) {
	for i := range a {
		worst = max(worst, math.Hypot(a[i].X-b[i].X, a[i].Y-b[i].Y))
	}
	return worst
}

// checkPoses compares the recorded poses with the clip's motion since the frame on which box was drawn.
func checkPoses(tab context.Context, t *testing.T) {
	t.Helper()
	poses, err := chromedp.Run(tab, chromedp.Evaluate[[]pose]("poses"))
	if err != nil {
		t.Fatal(err)
	}
	if off := cornerError(poses[0].Corners, box.Corners()); off > 1.5 {
		t.Errorf("the target starts %.1f px from the box that was drawn", off)
	}
	back := sway(poses[0].Frame).Inverse()
	var misses, moves []float64
	for _, p := range poses[1:] {
		truth := poses[0].Corners.Transform(sway(p.Frame).Mul(back))
		misses, moves = append(misses, cornerError(p.Corners, truth)), append(moves, cornerError(poses[0].Corners, truth))
	}
	slices.Sort(misses)
	median := misses[len(misses)/2]
	t.Logf("%d poses: worst corner off by %.2f px at the median, while the target moved up to %.0f px", len(misses), median, slices.Max(moves))
	if median > 2 || slices.Max(moves) < 15 {
		t.Error("the poses do not match the clip's motion")
	}
}

// open starts a browser whose camera plays the swaying picture, or else Chromium's own pattern.
func open(t *testing.T, swaying bool, options ...chromedp.ExecAllocatorOption) context.Context {
	t.Helper()
	if testing.Short() {
		t.Skip("starts a browser")
	}
	path, err := browser.Find()
	needs.OrSkip(t, err)
	camera := ""
	if swaying {
		camera = writeClip(t)
	}
	tab, closeAll := browser.Open(t.Context(), path, camera, options...)
	t.Cleanup(closeAll)
	return tab
}

func do(tab context.Context, t *testing.T, steps ...chromedp.Action[chromedp.Void]) {
	t.Helper()
	if err := chromedp.Do(tab, steps...); err != nil {
		t.Fatal(err)
	}
}

func click(selector string) chromedp.Action[chromedp.Void] {
	return chromedp.Click(chromedp.CSS(selector))
}

// screenshot saves the page in the test's artifacts, which `go test -artifacts` keeps.
func screenshot(tab context.Context, t *testing.T, name string) {
	t.Helper()
	picture, err := chromedp.Run(tab, chromedp.FullScreenshot(100))
	if err == nil {
		err = os.WriteFile(filepath.Join(t.ArtifactDir(), name+".png"), picture, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestCameraPosesMatchKnownMotion(t *testing.T) {
	tab := open(t, true)
	do(tab, t, chromedp.Navigate("http://"+servertest.Start(t).Address), recordPoses)
	screenshot(tab, t, "welcome")
	do(tab, t, click("#camera"), browser.Drag(box, width), browser.Until("poses.length > 70"))
	checkPoses(tab, t)

	do(tab, t,
		browser.Until(`document.querySelector("[data-state=tracking] .eigenimages canvas").width > 1`),
		browser.Script("preset.value = 2; bank.value = 3"),
		browser.Drag(geom.Box(50, 60, 80, 70), width), browser.Until(`ids == "0,1"`),
	)
	screenshot(tab, t, "camera")
	do(tab, t,
		click("#play"), click("li:first-child .correct"), browser.Drag(geom.Box(320, 220, 90, 80), width),
		browser.Until(`Math.hypot(poses.at(-1).Corners[0].X - 320, poses.at(-1).Corners[0].Y - 220) < 2 && ids == "0,1"`),
		click("li:first-child .remove"), click("#play"),
		browser.Until(`ids == "1" && document.querySelectorAll("#targets li").length == 1`),
	)
}

func TestVideoFile(t *testing.T) {
	tab := open(t, false)
	ffmpeg, err := needs.Program("ffmpeg")
	needs.OrSkip(t, err)
	video, notes := filepath.Join(t.TempDir(), "clip.webm"), filepath.Join(t.TempDir(), "<b>notes.mp4")
	convert := exec.CommandContext(t.Context(), ffmpeg, "-r", "20", "-i", writeClip(t), "-c:v", "libvpx", "-b:v", "4M", "-deadline", "realtime", video)
	if output, err := convert.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	if err := os.WriteFile(notes, []byte("no video"), 0o600); err != nil {
		t.Fatal(err)
	}
	do(tab, t,
		chromedp.Navigate("http://"+servertest.Start(t).Address), recordPoses,
		chromedp.SetUploadFiles(chromedp.CSS("#chooser"), []string{notes}),
		browser.Until(`notice.textContent.includes("cannot play <b>notes.mp4")`),
		chromedp.SetUploadFiles(chromedp.CSS("#chooser"), []string{video}), browser.Drag(box, width),
		// On a slow machine the clip may have to play more than once.
		browser.Until(`play.textContent == "Play" && poses.length > 0 && (poses.length > 30 || play.click())`),
	)
	checkPoses(tab, t)
	screenshot(tab, t, "file")
}

func TestDemoFromAPhoneOverTLS(t *testing.T) {
	tab := open(t, false, chromedp.IgnoreCertErrors)
	url := "https://" + servertest.Spawn(t, "--tls", "--token", "open sesame").Address
	tracking := browser.Until(`poses.length > 70 && document.querySelector("[data-state=tracking]")`)
	do(tab, t,
		chromedp.Emulate(device.IPhone12), chromedp.Navigate(url), recordPoses, click("#try"),
		browser.Until("login.open && poses.length == 0"),
	)
	screenshot(tab, t, "token")
	do(tab, t, chromedp.SendKeys(chromedp.CSS("#token"), "open sesame\r"), tracking,
		browser.Until("document.documentElement.scrollWidth <= 390"))
	screenshot(tab, t, "phone")

	do(tab, t,
		browser.Script("sessionStorage.clear()"), chromedp.Navigate("about:blank"), chromedp.EmulateViewport(1280, 720),
		chromedp.Navigate(url+"/#token=open%20sesame"), recordPoses, click("#demo"), tracking, browser.Until(`location.hash == ""`),
	)
	screenshot(tab, t, "demo")
	do(tab, t, click("#camera"), browser.Until(`!stage.hidden && notice.hidden && !document.querySelector("#targets li")`))
}

func TestAPageFromAnotherOriginIsRefused(t *testing.T) {
	tab := open(t, false)
	ours := servertest.Start(t).Address
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>") }))
	defer other.Close()
	connect := fmt.Sprintf(`new Promise((resolve) => Object.assign(new WebSocket("ws://%s/track"),
		{onopen: () => resolve(true), onerror: () => resolve(false)}))`, ours)
	for origin, want := range map[string]bool{"http://" + ours: true, other.URL: false} {
		do(tab, t, chromedp.Navigate(origin))
		if opened, err := chromedp.Run(tab, chromedp.Evaluate[bool](connect, chromedp.EvalAwaitPromise)); err != nil || opened != want {
			t.Errorf("from %s: opened %v, error %v", origin, opened, err)
		}
	}
}

func TestPickReturnsTheBoxesDrawn(t *testing.T) {
	tab := open(t, false)
	second := geom.Box(20, 30, 60, 50)
	regions, err := page.Pick(t.Context(), synth.Demo(width, height, 1).Render(0), func(url string) {
		do(tab, t, chromedp.Navigate(url),
			browser.Drag(box, width), browser.Drag(geom.Box(300, 200, 50, 50), width), click("#undo"), browser.Drag(second, width))
		screenshot(tab, t, "pick")
		do(tab, t, click("#start"))
	})
	if err != nil || !slices.Equal(regions, []geom.Region{box, second}) {
		t.Errorf("got %v, %v", regions, err)
	}
	do(tab, t, browser.Until(`hint.textContent.includes("has started")`))
}
