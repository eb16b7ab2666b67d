// Package match finds and classifies patterns in still images, by the methods of
// Brunelli and Poggio's "Template Matching: Matched Spatial Filters and Beyond".
//
// A Template finds one picture by normalised correlation. A Trainer turns patches
// or labelled images into a Model: a matched filter, a synthetic discriminant
// function, principal subspaces or a small network. Both search over position and,
// on request, rotation and scale.
//
// Every method has one form. The picture is preprocessed, each window is given zero
// mean and unit norm and projected on a few filters, and a head turns the
// projections into a score. So one FFT engine and one peak finder serve them all.
package match
