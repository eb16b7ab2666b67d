// Package eval loads labelled tracking sequences, scores runs against them,
// and reads and writes the result files of the OTB and GOT-10k toolkits.
//
// Readers convert to the continuous coordinates of package geom, and writers
// convert back.
package eval
