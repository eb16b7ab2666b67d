package server

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/http/pprof"

	"github.com/prometheus/client_golang/prometheus/promhttp"
)

func (s *Server) newHTTPServer() *http.Server {
	mux := http.NewServeMux()
	s.routes(mux)
	var onlyHTTP1 http.Protocols
	onlyHTTP1.SetHTTP1(true)
	return &http.Server{
		Handler:           mux,
		Protocols:         &onlyHTTP1,
		ReadHeaderTimeout: handshakeTimeout,
		IdleTimeout:       s.config.IdleTimeout,
		MaxHeaderBytes:    maxHeaderBytes,
		ErrorLog:          slog.NewLogLogger(s.log.Handler(), slog.LevelDebug),
	}
}

// routes adds what is served over HTTP/1.1.
func (s *Server) routes(mux *http.ServeMux) {
	mux.Handle("GET /", s.webHandler())
	mux.HandleFunc("GET /healthz", s.serveHealth)
	mux.Handle("GET /metrics", s.requireToken(promhttp.HandlerFor(s.metrics.registry, promhttp.HandlerOpts{})))
	if s.config.Pprof {
		// Not pprof.Cmdline: the command line may hold the token.
		mux.Handle("GET /debug/pprof/", s.requireToken(http.HandlerFunc(pprof.Index)))
		mux.Handle("GET /debug/pprof/profile", s.requireToken(http.HandlerFunc(pprof.Profile)))
		mux.Handle("GET /debug/pprof/trace", s.requireToken(http.HandlerFunc(pprof.Trace)))
	}
}

func (s *Server) serveHealth(w http.ResponseWriter, _ *http.Request) {
	if s.draining.Err() != nil {
		http.Error(w, "shutting down", http.StatusServiceUnavailable)
		return
	}
	_, _ = fmt.Fprintln(w, "ok")
}
