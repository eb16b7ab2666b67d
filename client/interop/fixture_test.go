// Package interop_test builds the Python and Node packages, installs them
// outside the checkout, and compares them with the Go client on real servers.
package interop_test

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"image"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/eigentrack/eigentrack/client"
	"github.com/eigentrack/eigentrack/internal/servertest"
	"github.com/eigentrack/eigentrack/internal/synth"
	"github.com/eigentrack/eigentrack/pkg/track"
	pb "github.com/eigentrack/eigentrack/proto/eigentrack/v1"
)

// fixture is a working folder with a clip in it, servers, and the Go client's answers.
type fixture struct {
	*testing.T
	dir       string
	env       []string
	box       string
	frames    []string
	estimates []track.Estimate
	matches   []*pb.Match
}

func newFixture(t *testing.T) *fixture {
	t.Helper()
	const token = "open sesame"
	clip := synth.Demo(320, 240, 16)
	f := &fixture{T: t, dir: t.TempDir(), box: clip.Region().String()}
	state := f.path("state")
	main := servertest.Spawn(t, "--tls", "--token", token, "--state-dir", state, "--log-level", "error")
	pin := regexp.MustCompile(`sha256:\w+`).FindString(main.Instructions)
	f.writeClientCertificate()
	f.env = append(os.Environ(),
		"EIGENTRACK_SERVER="+main.Address, "EIGENTRACK_TOKEN="+token, "EIGENTRACK_PIN="+pin, "BOX="+f.box,
		"MUTUAL_SERVER="+servertest.Spawn(t, "--state-dir", state, "--tls-client-ca", f.path("client.pem"), "--log-level", "error").Address,
		"IMPATIENT_SERVER="+servertest.Spawn(t, "--idle-timeout", "1s", "--log-level", "error").Address,
	)

	c := servertest.Dial(t, main.Address, client.Options{Token: token, Pin: pin})
	stream := servertest.Open(t, c, client.TrackOptions{})
	commands := []client.Command{client.Add(0, clip.Region(), track.DefaultConfig())}
	var scene []byte
	for i := range clip.Frames {
		f.frames = append(f.frames, fmt.Sprintf("%02d.png", i))
		scene = f.writePNG(f.frames[i], clip.Render(i))
		result := servertest.Step(t, stream, client.Frame{Encoded: scene}, commands...)
		f.estimates, commands = append(f.estimates, result.Targets[0].Estimate), nil
	}

	r := clip.Region()
	template := f.writePNG("template.png", clip.Render(0).SubImage(image.Rect(int(r.X), int(r.Y), int(r.X+r.W), int(r.Y+r.H))))
	found, err := pb.NewMatcherServiceClient(c.Conn()).Find(t.Context(), &pb.FindRequest{
		Scene:   &pb.Image{Data: f.writePNG("scene.png", clip.Render(4))},
		Pattern: &pb.FindRequest_Template{Template: &pb.Template{Image: &pb.Image{Data: template}}},
		Angles:  &pb.Range{Min: -30, Max: 30},
	})
	f.check(err)
	first, err := found.Recv()
	f.check(err)
	if f.matches = first.Matches; len(f.matches) == 0 {
		t.Fatal("the Go client found no match to compare with")
	}
	return f
}

func (f *fixture) path(names ...string) string { return filepath.Join(f.dir, filepath.Join(names...)) }

func (f *fixture) check(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) writePNG(name string, picture image.Image) []byte {
	var file bytes.Buffer
	f.check(png.Encode(&file, picture))
	f.check(os.WriteFile(f.path(name), file.Bytes(), 0o600))
	return file.Bytes()
}

// writeClientCertificate writes client.pem: a self-signed certificate and its key.
func (f *fixture) writeClientCertificate() {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	f.check(err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), DNSNames: []string{"client"}}
	template.Subject.CommonName = "client"
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	f.check(err)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	f.check(err)
	file := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})...)
	f.check(os.WriteFile(f.path("client.pem"), file, 0o600))
}

// copyIn copies files and folders of the checkout into a folder of the fixture.
// Reading them here also tells go test's cache that they matter.
func (f *fixture) copyIn(to, from string, names ...string) {
	f.check(os.MkdirAll(f.path(to), 0o700))
	for _, name := range names {
		if data, err := os.ReadFile(filepath.Join(from, name)); err == nil {
			f.check(os.WriteFile(f.path(to, name), data, 0o600))
		} else {
			f.check(os.CopyFS(f.path(to, name), os.DirFS(filepath.Join(from, name))))
		}
	}
}

// run runs a program in the fixture's folder and returns its output.
func (f *fixture) run(program string, args ...string) string {
	f.Helper()
	var stderr strings.Builder
	command := exec.CommandContext(f.Context(), program, args...)
	command.Dir, command.Env, command.Stderr = f.dir, f.env, &stderr
	output, err := command.Output()
	if err != nil {
		f.Fatalf("%v: %v\n%s%s", command, err, output, &stderr)
	}
	return string(output)
}

func (f *fixture) only(pattern string) string {
	f.Helper()
	paths, _ := filepath.Glob(f.path(pattern))
	if len(paths) != 1 {
		f.Fatalf("%s matches %q", pattern, paths)
	}
	return paths[0]
}
