// Package client is the Go client of an eigentrack server.
package client

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/status"

	"github.com/eigentrack/eigentrack/internal/wire"
)

// Error is a refusal by the server. Find it with errors.As and branch on its Reason.
type Error = wire.Error

// Options say how to reach a server. The zero value suits one on loopback.
//
// TLS is used for any other address, and whenever Pin, CAFile or CertFile is set.
type Options struct {
	// Token is sent with every call.
	Token string
	// Pin is the "sha256:…" fingerprint that `eigentrack serve` prints. The
	// server must hold that certificate, whatever its name or issuer.
	Pin string
	// CAFile holds the PEM certificates to trust instead of the system's.
	CAFile string
	// CertFile and KeyFile are the client's own certificate, for mutual TLS.
	CertFile, KeyFile string
	// Plaintext turns TLS off beyond loopback, exposing the token and the video.
	Plaintext bool
	// Dialer replaces TCP. It may be a server's DialLocal.
	Dialer func(ctx context.Context, address string) (net.Conn, error)
}

// Client is a connection to one address. It is safe for concurrent use.
type Client struct {
	address string
	conn    *grpc.ClientConn
	dial    func() (*grpc.ClientConn, error)
}

// maxResponseBytes has room for every point of every target in one result.
const maxResponseBytes = 256 << 20

// Dial returns a client of the server at HOST:PORT. It connects on first use.
func Dial(address string, options Options) (*Client, error) {
	host, _, err := net.SplitHostPort(address)
	if err != nil || strings.Contains(address, "/") {
		return nil, fmt.Errorf("the server address is %q; write HOST:PORT, such as 127.0.0.1:7447", address)
	}
	security, err := options.credentials(host)
	if err != nil {
		return nil, err
	}
	dialOptions := []grpc.DialOption{
		grpc.WithTransportCredentials(security),
		grpc.WithStaticStreamWindowSize(wire.StreamWindow),
		grpc.WithStaticConnWindowSize(wire.ConnectionWindow),
		grpc.WithWriteBufferSize(wire.SocketBuffer),
		grpc.WithDisableRetry(), // it would keep a second copy of what a stream sends
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: 10 * time.Second, Timeout: 20 * time.Second}),
		grpc.WithDefaultCallOptions(grpc.ForceCodecV2(wire.Codec{}), grpc.MaxCallRecvMsgSize(maxResponseBytes)),
	}
	if options.Token != "" {
		dialOptions = append(dialOptions, grpc.WithPerRPCCredentials(bearer(options.Token)))
	}
	if options.Dialer != nil {
		dialOptions = append(dialOptions, grpc.WithContextDialer(options.Dialer))
	}
	c := &Client{address: address, dial: func() (*grpc.ClientConn, error) {
		return grpc.NewClient("passthrough:///"+address, dialOptions...)
	}}
	if c.conn, err = c.dial(); err != nil {
		return nil, err
	}
	return c, nil
}

// Conn returns the connection, for use with generated stubs.
func (c *Client) Conn() *grpc.ClientConn { return c.conn }

// Close ends the connection. Close the client's streams first.
func (c *Client) Close() error { return c.conn.Close() }

// unreachable names the server, and the usual remedies, in the failure of a first call.
func (c *Client) unreachable(err error) error {
	if _, refused := errors.AsType[*Error](err); !refused && status.Code(err) == codes.Unavailable {
		return fmt.Errorf("cannot reach the server at %s: %w; check that `eigentrack serve` runs there and, if it uses TLS, give the pin that it printed", c.address, err)
	}
	return fmt.Errorf("server %s: %w", c.address, err)
}

func (o Options) credentials(host string) (credentials.TransportCredentials, error) {
	askedForTLS := o.Pin != "" || o.CAFile != "" || o.CertFile != "" || o.KeyFile != ""
	switch {
	case askedForTLS && o.Plaintext:
		return nil, errors.New("plaintext cannot be combined with a pin or a certificate")
	case o.Plaintext, !askedForTLS && (host == "" || wire.IsLoopback(host)):
		return insecure.NewCredentials(), nil
	}
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if o.CAFile != "" {
		var err error
		if config.RootCAs, err = wire.ReadCertificates(o.CAFile); err != nil {
			return nil, err
		}
	}
	if o.CertFile != "" || o.KeyFile != "" {
		certificate, err := tls.LoadX509KeyPair(o.CertFile, o.KeyFile)
		if err != nil {
			return nil, fmt.Errorf("the client's certificate and key: %w", err)
		}
		config.Certificates = []tls.Certificate{certificate}
	}
	if o.Pin != "" {
		config.InsecureSkipVerify = o.CAFile == "" // the pin stands in for the issuer and the name
		config.VerifyConnection = func(state tls.ConnectionState) error {
			if pin := wire.Pin(state.PeerCertificates[0].Raw); !strings.EqualFold(pin, o.Pin) {
				return fmt.Errorf("the server's certificate is %s, not the pinned %s", pin, o.Pin)
			}
			return nil
		}
	}
	return credentials.NewTLS(config), nil
}

// bearer sends a token. Options.credentials has settled whether TLS is needed.
type bearer string

func (b bearer) GetRequestMetadata(context.Context, ...string) (map[string]string, error) {
	return map[string]string{wire.AuthorizationKey: wire.BearerPrefix + string(b)}, nil
}

func (bearer) RequireTransportSecurity() bool { return false }
