package frame

import (
	"errors"
	"fmt"
)

// Every error from this package wraps one of these.
var (
	// ErrFormat marks an unknown pixel format or kind of image file.
	ErrFormat = errors.New("unsupported format")
	// ErrDimensions marks a width, height or stride that no frame can have.
	ErrDimensions = errors.New("invalid dimensions")
	// ErrDataSize marks raw data whose length does not fit its dimensions.
	ErrDataSize = errors.New("wrong data size")
	// ErrTooLarge marks an image with more pixels than allowed.
	ErrTooLarge = errors.New("image too large")
	// ErrCorrupt marks a damaged or truncated image file.
	ErrCorrupt = errors.New("corrupt image")
)

// kindError matches a sentinel without repeating its text.
type kindError struct {
	kind    error
	message string
}

func (e *kindError) Error() string { return e.message }
func (e *kindError) Unwrap() error { return e.kind }

func errorf(kind error, format string, args ...any) error {
	return &kindError{kind, fmt.Sprintf(format, args...)}
}

// MaxSide is the greatest width or height of a frame.
const MaxSide = 1<<16 - 1

// CheckSize refuses dimensions outside 1..MaxSide and, if maxPixels is
// positive, images with more pixels than that.
func CheckSize(width, height, maxPixels int) error {
	switch {
	case width < 1 || height < 1:
		return errorf(ErrDimensions, "the image is %d×%d; width and height must be at least 1", width, height)
	case width > MaxSide || height > MaxSide:
		return errorf(ErrTooLarge, "the image is %d×%d; a side may be at most %d pixels; scale it down", width, height, MaxSide)
	case maxPixels > 0 && width*height > maxPixels:
		return errorf(ErrTooLarge, "the image is %d×%d, %d pixels; the limit is %d; scale it down", width, height, width*height, maxPixels)
	}
	return nil
}
