// Package jpeg decodes regions of baseline JPEG files (ITU-T T.81).
//
// Huffman coding hides where each 8×8 block starts, so Image.Index first steps
// through the whole scan, several symbols to a table look-up and without
// extracting coefficients. That finds any damage before a pixel is used, and
// leaves each block's position and mean. Blocks are then decoded on request,
// in any order and from any goroutine.
package jpeg

//go:generate go run -C ../../gen . -out ../internal/jpeg/generated_amd64.s -stubs ../internal/jpeg/generated_amd64.go -pkg jpeg jpeg
