package server

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/eigentrack/eigentrack/pkg/track"
)

// metrics holds the series with their labels resolved, so a frame costs no look-up.
type metrics struct {
	registry *prometheus.Registry
	calls    *prometheus.CounterVec
	targets  map[track.State]prometheus.Gauge

	tracked, dropped, refused              prometheus.Counter
	queue, decode, track, total, snapshots prometheus.Observer
}

func newMetrics(s *Server) *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	factory := promauto.With(registry)
	gauge := func(name, help string, value func() int64) {
		factory.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, func() float64 { return float64(value()) })
	}
	gauge("eigentrack_streams", "Calls in progress.", s.calls.active.Load)
	gauge("eigentrack_memory_reserved_bytes", "Bytes that count toward the memory limit.", s.memory.reserved)
	gauge("eigentrack_memory_limit_bytes", "The memory limit.", func() int64 { return s.memory.limit })
	frames := factory.NewCounterVec(prometheus.CounterOpts{
		Name: "eigentrack_frames_total", Help: "Frames answered, by outcome.",
	}, []string{"outcome"})
	stages := factory.NewHistogramVec(prometheus.HistogramOpts{
		Name: "eigentrack_stage_seconds", Help: "Time spent in each stage.",
		Buckets: prometheus.ExponentialBuckets(62.5e-6, 2, 16),
	}, []string{"stage"})
	targets := factory.NewGaugeVec(prometheus.GaugeOpts{
		Name: "eigentrack_targets", Help: "Targets in open streams, by state.",
	}, []string{"state"})

	m := &metrics{
		registry: registry,
		calls: factory.NewCounterVec(prometheus.CounterOpts{
			Name: "eigentrack_calls_total", Help: "Calls ended, by method and status code.",
		}, []string{"method", "code"}),
		targets:   map[track.State]prometheus.Gauge{},
		tracked:   frames.WithLabelValues("tracked"),
		dropped:   frames.WithLabelValues("dropped"),
		refused:   frames.WithLabelValues("error"),
		queue:     stages.WithLabelValues("queue"),
		decode:    stages.WithLabelValues("decode"),
		track:     stages.WithLabelValues("track"),
		total:     stages.WithLabelValues("total"),
		snapshots: stages.WithLabelValues("snapshot"),
	}
	for _, state := range []track.State{track.Tracking, track.Uncertain, track.Lost} {
		m.targets[state] = targets.WithLabelValues(state.String())
	}
	return m
}
