// Package track follows one target through a video and returns its affine pose.
//
// The pose comes from Condensation, a particle filter, on an eigenspace of
// filter-bank responses that is learned as the video goes. PaperConfig is the
// published tracker. DefaultConfig adds a correlation filter that proposes where
// to look, a confidence, and a search for a target that is lost.
//
// On one kernel path, one seed gives identical poses at any number of workers.
package track
