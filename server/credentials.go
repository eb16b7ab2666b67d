package server

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"time"
)

// The files that a server keeps in its state folder.
const (
	TokenFile       = "token"
	KeyFile         = "key.pem"
	CertificateFile = "cert.pem"
)

// KeepToken returns the path of the token kept in dir, making one the first time.
func KeepToken(dir string) (path string, err error) {
	path = filepath.Join(dir, TokenFile)
	_, err = keep(path, func() ([]byte, error) { return []byte(rand.Text() + "\n"), nil })
	return path, err
}

// KeepCertificate returns the self-signed certificate kept in dir, making one
// the first time for this machine's names and addresses.
func KeepCertificate(dir string) (tls.Certificate, error) {
	keyPEM, err := keep(filepath.Join(dir, KeyFile), newKey)
	if err != nil {
		return tls.Certificate{}, err
	}
	certificatePEM, err := keep(filepath.Join(dir, CertificateFile), func() ([]byte, error) { return selfSign(keyPEM) })
	if err == nil {
		var certificate tls.Certificate
		if certificate, err = tls.X509KeyPair(certificatePEM, keyPEM); err == nil {
			return certificate, nil
		}
	}
	return tls.Certificate{}, fmt.Errorf("the certificate in %s: %w; delete %s and %s there to make a new one", dir, err, KeyFile, CertificateFile)
}

// keep returns a file's contents, creating it for its owner alone if it is
// missing. Replicas that start together all get the first one's, whole.
func keep(path string, create func() ([]byte, error)) ([]byte, error) {
	if data, err := os.ReadFile(path); !errors.Is(err, fs.ErrNotExist) {
		return data, err
	}
	data, err := create()
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	draft := path + "." + rand.Text()
	defer func() { _ = os.Remove(draft) }()
	if err := os.WriteFile(draft, data, 0o600); err != nil {
		return nil, err
	}
	if err := os.Link(draft, path); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	return os.ReadFile(path)
}

func newKey() ([]byte, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	der, err := x509.MarshalECPrivateKey(key)
	return pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: der}), err
}

func selfSign(keyPEM []byte) ([]byte, error) {
	block, _ := pem.Decode(keyPEM)
	if block == nil {
		return nil, errors.New("the key is not in PEM form")
	}
	key, err := x509.ParseECPrivateKey(block.Bytes)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{
		Subject:   pkix.Name{CommonName: "eigentrack"},
		NotBefore: time.Now().AddDate(0, 0, -1), NotAfter: time.Now().AddDate(10, 0, 0),
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
		DNSNames: []string{"localhost"},
	}
	if name, err := os.Hostname(); err == nil {
		template.DNSNames = append(template.DNSNames, name)
	}
	addresses, err := net.InterfaceAddrs()
	if err != nil {
		return nil, err
	}
	for _, address := range addresses {
		if network, ok := address.(*net.IPNet); ok {
			template.IPAddresses = append(template.IPAddresses, network.IP)
		}
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}), err
}
