package server

import (
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"strings"

	"github.com/eigentrack/eigentrack/internal/wire"
	pb "github.com/eigentrack/eigentrack/proto/eigentrack/v1"
)

// authorize checks a client's token, in a time that tells nothing of the right one.
func (s *Server) authorize(token string) error {
	given, wanted := sha256.Sum256([]byte(token)), sha256.Sum256([]byte(s.config.Token))
	switch {
	case s.config.Token == "" || subtle.ConstantTimeCompare(given[:], wanted[:]) == 1:
		return nil
	case token == "":
		return wire.Errorf(pb.Reason_REASON_UNAUTHENTICATED,
			`this server needs a token: use --token-file or EIGENTRACK_TOKEN, or send "authorization: Bearer TOKEN"`)
	}
	return wire.Errorf(pb.Reason_REASON_UNAUTHENTICATED, "the token is not this server's")
}

// bearerToken returns the token in the values of an authorization header, or "".
func bearerToken(values []string) string {
	if len(values) != 1 {
		return ""
	}
	scheme, token, _ := strings.Cut(values[0], " ")
	if !strings.EqualFold(scheme+" ", wire.BearerPrefix) {
		return ""
	}
	return strings.TrimSpace(token)
}

func (s *Server) requireToken(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if err := s.authorize(bearerToken(r.Header.Values(wire.AuthorizationKey))); err != nil {
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, err.Error(), http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	})
}
