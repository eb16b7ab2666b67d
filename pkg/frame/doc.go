// Package frame holds one video frame and gives out regions of it at any
// level of a pyramid.
//
// A frame converts and reduces only the regions asked for, so cost follows the
// size of the target and not that of the frame. Level L has ceil(w/2^L) ×
// ceil(h/2^L) pixels, each the mean of a block of side 2^L (of the part inside
// the frame, at the right and bottom edges), to within rounding. A value never
// depends on which region was asked for, nor on the processor.
package frame
