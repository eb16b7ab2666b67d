package main

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"
)

// Each section checks that every frame is accounted for, and the soak checks
// memory and the basis. Nothing here depends on speed.
func TestEverySectionRunsBriefly(t *testing.T) {
	brief := settings{trial: 150 * time.Millisecond, overload: time.Second, soakFrames: 1000, maxStreams: 2, formats: []string{"jpeg"}}
	var out strings.Builder
	if err := run(t.Context(), &out, brief, slices.Sorted(maps.Keys(sections))); err != nil {
		t.Fatal(err, "\n", &out)
	}
	if tables := strings.Count(out.String(), "\n\n"); tables != len(sections) || strings.Contains(out.String(), "ended early") {
		t.Errorf("%d tables for %d sections:\n%s", tables, len(sections), &out)
	}
}

func TestPercentileIsNearestRank(t *testing.T) {
	ages := make([]time.Duration, 200)
	for i := range ages {
		ages[i] = time.Duration(200 - i)
	}
	if median, p99 := percentile(ages, 50), percentile(ages, 99); median != 100 || p99 != 198 {
		t.Errorf("got %d and %d, want 100 and 198", median, p99)
	}
}
