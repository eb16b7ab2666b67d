package wire

import (
	"crypto/sha256"
	"crypto/x509"
	"encoding/hex"
	"fmt"
	"net/netip"
	"os"
	"strings"
)

const (
	// ChunkBytes is the most data in one piece of a snapshot, model or score
	// map: well under the 4 MiB that a gRPC stub accepts by default.
	ChunkBytes = 1 << 20

	// StreamWindow is how much a peer may send on one stream before it is read.
	// It fills a 300 Mbit/s link with a 50 ms round trip.
	StreamWindow = 2 << 20
	// ConnectionWindow never binds: gRPC renews it on arrival, not on reading.
	ConnectionWindow = 64 << 20
	// SocketBuffer is the size of one read or write. gRPC's 32 KiB would take
	// thirty system calls for a 640×480 RGB frame.
	SocketBuffer = 256 << 10

	// AuthorizationKey is the metadata key whose value is BearerPrefix and the token.
	AuthorizationKey = "authorization"
	// BearerPrefix comes before a token.
	BearerPrefix = "Bearer "
)

// Pin returns the fingerprint by which a client recognises a DER certificate.
func Pin(certificate []byte) string {
	sum := sha256.Sum256(certificate)
	return "sha256:" + hex.EncodeToString(sum[:])
}

// IsLoopback reports whether a host name or address can only mean this machine.
func IsLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}

// ReadCertificates returns the certificates in a PEM file.
func ReadCertificates(path string) (*x509.CertPool, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	pool := x509.NewCertPool()
	if !pool.AppendCertsFromPEM(data) {
		return nil, fmt.Errorf("%s holds no PEM certificate", path)
	}
	return pool, nil
}
