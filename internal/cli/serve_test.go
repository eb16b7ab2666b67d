package cli

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/spf13/cobra"

	"github.com/eigentrack/eigentrack/client"
	"github.com/eigentrack/eigentrack/internal/servertest"
	"github.com/eigentrack/eigentrack/pkg/filterbank"
	"github.com/eigentrack/eigentrack/pkg/track"
	"github.com/eigentrack/eigentrack/server"
)

// tryConnect opens a stream with the given connection flags.
func tryConnect(t *testing.T, args ...string) error {
	t.Helper()
	var flags connectFlags
	cmd := new(cobra.Command)
	flags.register(cmd)
	if err := errors.Join(cmd.ParseFlags(args), applyEnvironment(cmd)); err != nil {
		return err
	}
	c, closeAll, err := flags.connect(cmd)
	if err != nil {
		return err
	}
	defer closeAll()
	stream, err := c.Track(t.Context(), client.TrackOptions{})
	if err == nil {
		stream.Close()
	}
	return err
}

// printedFlags returns the flags of the command that a server said to connect with.
func printedFlags(p *servertest.Process) []string {
	_, flags, _ := strings.Cut(p.Instructions, "track VIDEO")
	return strings.Fields(flags)
}

func TestServeKeepsItsOwnCredentialsAndPrintsHowToConnect(t *testing.T) {
	state := filepath.Join(t.TempDir(), "state")
	first := servertest.Spawn(t, "--tls", "--state-dir", state)
	first.Kill()
	p := servertest.Spawn(t, "--tls", "--state-dir", state, "--listen", first.Address)
	tokenFile := filepath.Join(state, server.TokenFile)
	token, err := os.ReadFile(tokenFile)
	if err != nil || p.Instructions != first.Instructions || strings.Contains(p.Instructions, strings.TrimSpace(string(token))) {
		t.Fatalf("%v; it printed\n%sand after a restart\n%s", err, first.Instructions, p.Instructions)
	}
	for _, name := range []string{server.TokenFile, server.KeyFile} {
		if info, err := os.Stat(filepath.Join(state, name)); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
			t.Errorf("%s: %v, %v", name, info, err)
		}
	}
	if err := tryConnect(t, printedFlags(p)...); err != nil {
		t.Errorf("%v: %v", printedFlags(p), err)
	}
	ca := filepath.Join(state, server.CertificateFile)
	for want, args := range map[string][]string{
		"not the pinned":    {"--token-file", tokenFile, "--pin", "sha256:00"},
		"needs a token":     {"--ca", ca},
		"not this server's": {"--ca", ca, "--token", "guess"},
		"uses TLS":          {"--token-file", tokenFile},
	} {
		if err := tryConnect(t, append(args, "--server", p.Address)...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %q", args, err, want)
		}
	}
	t.Setenv("EIGENTRACK_TOKEN", string(token))
	if err := tryConnect(t, "--server", p.Address, "--ca", ca); err != nil {
		t.Errorf("with the token in the environment: %v", err)
	}
}

// writeClientCertificate writes a self-signed certificate and its key to one file.
func writeClientCertificate(t *testing.T) (path string) {
	t.Helper()
	key, keyErr := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}}
	certificate, certificateErr := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	der, derErr := x509.MarshalECPrivateKey(key)
	path = filepath.Join(t.TempDir(), "client.pem")
	both := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: der})...)
	if err := errors.Join(keyErr, certificateErr, derErr, os.WriteFile(path, both, 0o600)); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestMutualTLS(t *testing.T) {
	trusted, stranger, state := writeClientCertificate(t), writeClientCertificate(t), t.TempDir()
	p := servertest.Spawn(t, "--tls-client-ca", trusted, "--state-dir", state)
	for file, admitted := range map[string]bool{trusted: true, stranger: false, "": false} {
		err := tryConnect(t, "--server", p.Address, "--ca", filepath.Join(state, server.CertificateFile), "--cert", file, "--key", file)
		if (err == nil) != admitted {
			t.Errorf("with certificate %q: %v", file, err)
		}
	}
}

func TestSecurityFollowsTheAddress(t *testing.T) {
	for _, c := range []struct {
		ip                    string
		plaintext, token, tls bool
	}{
		{"127.0.0.1", false, false, false}, {"::1", false, false, false},
		{"0.0.0.0", false, true, true}, {"192.0.2.1", false, true, true}, {"::", true, true, false},
	} {
		flags, config := securityFlags{stateDir: t.TempDir()}, server.Config{Plaintext: c.plaintext}
		if err := flags.apply(&config, &net.TCPAddr{IP: net.ParseIP(c.ip)}); err != nil || (config.Token != "") != c.token || (config.TLS != nil) != c.tls {
			t.Errorf("%+v: token %q, TLS %t, error %v", c, config.Token, config.TLS != nil, err)
		}
	}
}

func TestServeReadsTheEnvironmentAndFlagsWin(t *testing.T) {
	t.Setenv("EIGENTRACK_MAX_MEMORY", "1.5 GiB")
	for want, args := range map[float64][]string{1.5 * (1 << 30): nil, 2e8: {"--max-memory", "200mb"}} {
		metrics, err := servertest.Metrics(t.Context(), servertest.Spawn(t, args...).Address)
		if got := metrics["eigentrack_memory_limit_bytes"]; err != nil || got != want {
			t.Errorf("%v: the limit is %v, want %v (%v)", args, got, want, err)
		}
	}
}

func TestServeNamesBadSettings(t *testing.T) {
	empty := filepath.Join(t.TempDir(), "token")
	if err := os.WriteFile(empty, []byte("\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for want, args := range map[string][]string{
		"stream limit is 0":  {"--max-streams", "0"},
		"is not a size":      {"--max-memory", "lots"},
		"--workers is -1":    {"--workers", "-1"},
		"text or json":       {"--log-format", "xml"},
		"token is empty":     {"--token-file", empty},
		"both --tls-cert":    {"--tls-cert", empty},
		"cannot be combined": {"--tls", "--plaintext"},
		"another HOST:PORT":  {"--listen", servertest.Listen(t).Addr().String()},
	} {
		err := Run(t.Context(), append([]string{"serve", "--listen", "127.0.0.1:0"}, args...), io.Discard, io.Discard)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %q", args, err, want)
		}
	}
}

func TestTrackerFlagsOverrideOnlyWhatIsGiven(t *testing.T) {
	var flags trackerFlags
	cmd := new(cobra.Command)
	flags.register(cmd)
	if err := cmd.ParseFlags(strings.Fields("--seed 0 --noise-x 0.123456789012345 --bank-scales 3 --preset Paper --bank gaussian")); err != nil {
		t.Fatal(err)
	}
	want := track.PaperConfig()
	want.Seed, want.Noise.X, want.Bank = 0, 0.123456789012345, filterbank.Spec{Kind: filterbank.Gaussian, Scales: 3}
	if got, err := flags.config(cmd); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
}

func TestVersionAndCompletion(t *testing.T) {
	for want, args := range map[string][]string{
		track.KernelPath() + " kernels": {"--version"},
		"complete -o default":           {"completion", "bash"},
		"json\n":                        {cobra.ShellCompRequestCmd, "serve", "--log-format", ""},
	} {
		var out strings.Builder
		if err := Run(t.Context(), args, &out, io.Discard); err != nil || !strings.Contains(out.String(), want) {
			t.Errorf("%v: %v; no %q in %s", args, err, want, &out)
		}
	}
}
