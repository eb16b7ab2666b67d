package cli

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/eigentrack/eigentrack/internal/wire"
	"github.com/eigentrack/eigentrack/server"
)

// securityFlags give a server its token and certificate.
type securityFlags struct {
	token                       tokenFlags
	tls                         bool
	certFile, keyFile, clientCA string
	stateDir                    string
	ownToken                    bool // made by the server
}

func (f *securityFlags) register(flags *pflag.FlagSet) {
	f.token.register(flags)
	flags.BoolVar(&f.tls, "tls", false, "require TLS and a token on loopback too")
	flags.StringVar(&f.certFile, "tls-cert", "", "the server's certificate chain, a PEM `file`")
	flags.StringVar(&f.keyFile, "tls-key", "", "the key `file` of --tls-cert")
	flags.StringVar(&f.clientCA, "tls-client-ca", "", "require client certificates issued by those in this PEM `file`")
	flags.StringVar(&f.stateDir, "state-dir", "", "`folder` for the token and certificate that the server makes (default eigentrack in the user's configuration folder)")
}

// apply sets the token and TLS that a server on address needs, making what was not given.
func (f *securityFlags) apply(config *server.Config, address *net.TCPAddr) (err error) {
	exposed := !address.IP.IsLoopback() || f.tls
	askedForTLS := f.tls || f.certFile != "" || f.keyFile != "" || f.clientCA != ""
	if askedForTLS && config.Plaintext {
		return errors.New("--plaintext cannot be combined with the --tls flags")
	}
	if exposed && f.token == (tokenFlags{}) {
		dir, err := f.state()
		if err != nil {
			return err
		}
		if f.token.file, err = server.KeepToken(dir); err != nil {
			return fmt.Errorf("cannot keep a token: %w; give --token-file, or another --state-dir", err)
		}
		f.ownToken = true
	}
	if config.Token, err = f.token.read(); err != nil {
		return err
	}
	if askedForTLS || exposed && !config.Plaintext {
		config.TLS, err = f.tlsConfig()
	}
	return err
}

func (f *securityFlags) state() (string, error) {
	if f.stateDir != "" {
		return f.stateDir, nil
	}
	dir, err := os.UserConfigDir()
	if err != nil {
		return "", fmt.Errorf("%w; give --state-dir", err)
	}
	return filepath.Join(dir, "eigentrack"), nil
}

func (f *securityFlags) tlsConfig() (*tls.Config, error) {
	certificate, err := f.certificate()
	if err != nil {
		return nil, err
	}
	config := &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12}
	if f.clientCA != "" {
		config.ClientAuth = tls.RequireAndVerifyClientCert
		config.ClientCAs, err = wire.ReadCertificates(f.clientCA)
	}
	return config, err
}

func (f *securityFlags) certificate() (tls.Certificate, error) {
	if (f.certFile == "") != (f.keyFile == "") {
		return tls.Certificate{}, errors.New("give both --tls-cert and --tls-key, or neither")
	}
	if f.certFile != "" {
		return tls.LoadX509KeyPair(f.certFile, f.keyFile)
	}
	dir, err := f.state()
	if err != nil {
		return tls.Certificate{}, err
	}
	return server.KeepCertificate(dir)
}

// printInstructions says how to connect. Only a terminal is shown a token, and
// only one that the server made: any other output may end up in a log.
func (f *securityFlags) printInstructions(w io.Writer, config server.Config, address *net.TCPAddr) {
	hostPort := net.JoinHostPort(reachableHost(address.IP), strconv.Itoa(address.Port))
	page := "http://" + hostPort + "/"
	command := "eigentrack track VIDEO --server " + hostPort
	if config.TLS != nil {
		page = "https://" + hostPort + "/"
		command += " --pin " + wire.Pin(config.TLS.Certificates[0].Certificate[0])
	} else if !address.IP.IsLoopback() {
		command += " --plaintext"
	}
	if f.clientCA != "" {
		command += " --cert CLIENT.pem --key CLIENT-KEY.pem"
	}
	switch {
	case f.ownToken && isTerminal(w):
		page += "#token=" + config.Token
		command += " --token " + config.Token
	case f.token.file != "":
		command += " --token-file " + shellWord(f.token.file)
	case config.Token != "":
		command += ` --token "$EIGENTRACK_TOKEN"`
	}
	_, _ = fmt.Fprintf(w, "Web page:  %s\nConnect:   %s\n", page, command)
}

// reachableHost returns an address by which others can reach a server bound to ip.
func reachableHost(ip net.IP) string {
	if !ip.IsUnspecified() {
		return ip.String()
	}
	addresses, _ := net.InterfaceAddrs()
	for _, address := range addresses {
		if network, ok := address.(*net.IPNet); ok && network.IP.IsGlobalUnicast() {
			return network.IP.String()
		}
	}
	return "localhost"
}

func shellWord(text string) string {
	if !strings.ContainsAny(text, " \t\n'\"$`&;|<>()*?[]{}!#~") {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
