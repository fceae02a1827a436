// Package wire carries the calls of an application's processes: Arrow Flight, over gRPC, over mutual TLS.
//
// Which end of a connection calls and which answers does not depend on which end dialled. That lets a
// driver call executors that it has no route to.
package wire

import (
	"context"
	"crypto/ed25519"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"math/big"
	"net"
	"time"
)

// The protocols that a connection can be dialled for.
const (
	// Calling is for calls from the end that dials.
	Calling = "h2"
	// Joining is for one exchange of messages, and then calls from the end that was dialled.
	Joining = "gosql-join"
)

const serverName = "gosql"

// A Network is the processes that know one secret.
type Network struct {
	config *tls.Config
	// timeout is how long a connection may be silent.
	timeout time.Duration
}

// NewNetwork derives a certificate from secret. Every process derives the same one, and trusts no other.
func NewNetwork(secret string, timeout time.Duration) (*Network, error) {
	seed, err := hkdf.Key(sha256.New, []byte(secret), nil, "gosql cluster certificate", ed25519.SeedSize)
	if err != nil {
		return nil, err
	}
	key := ed25519.NewKeyFromSeed(seed)
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1),
		DNSNames:     []string{serverName},
		NotBefore:    time.Unix(0, 0),
		NotAfter:     time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC),
	}
	encoded, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return nil, err
	}
	certificate, err := x509.ParseCertificate(encoded)
	if err != nil {
		return nil, err
	}
	trusted := x509.NewCertPool()
	trusted.AddCert(certificate)
	return &Network{timeout: timeout, config: &tls.Config{
		Certificates:                []tls.Certificate{{Certificate: [][]byte{encoded}, PrivateKey: key}},
		RootCAs:                     trusted,
		ClientCAs:                   trusted,
		ClientAuth:                  tls.RequireAndVerifyClientCert,
		ServerName:                  serverName,
		MinVersion:                  tls.VersionTLS13,
		NextProtos:                  []string{Calling, Joining},
		SessionTicketsDisabled:      true,
		DynamicRecordSizingDisabled: true,
	}}, nil
}

// Dial connects to the process at address.
func (n *Network) Dial(ctx context.Context, address, protocol string) (*Conn, error) {
	raw, err := (&net.Dialer{Timeout: n.timeout}).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	config := n.config.Clone()
	config.NextProtos = []string{protocol}
	conn := newConn(raw, n.timeout, func(s net.Conn) *tls.Conn { return tls.Client(s, config) })
	return conn, conn.handshake(ctx)
}

// Accept gives each connection that proves to know the secret to accepted, on a goroutine of its own.
// It returns when the listener is closed.
func (n *Network) Accept(listener net.Listener, accepted func(*Conn)) {
	for {
		raw, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil {
			time.Sleep(100 * time.Millisecond) // out of descriptors, which passes
			continue
		}
		go func() {
			ctx, cancel := context.WithTimeout(context.Background(), n.timeout)
			defer cancel()
			conn := newConn(raw, n.timeout, func(s net.Conn) *tls.Conn { return tls.Server(s, n.config) })
			if conn.handshake(ctx) == nil {
				accepted(conn)
			}
		}()
	}
}
