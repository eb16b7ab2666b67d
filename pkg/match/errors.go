package match

import (
	"errors"

	"github.com/eigentrack/eigentrack/pkg/internal/field"
)

// Every refusal by this package wraps one of these, or is a *FieldError.
var (
	// ErrFlat marks a template or example with no contrast, which matches nothing.
	ErrFlat = errors.New("flat pattern")
	// ErrSize marks pictures whose sizes do not fit each other.
	ErrSize = errors.New("mismatched sizes")
	// ErrTooFew marks a training set too small for its method.
	ErrTooFew = errors.New("too few examples")
	// ErrLimit marks work past one of the stated limits.
	ErrLimit = errors.New("over a limit")
	// ErrModel marks a model file that is damaged or from a later release.
	ErrModel = errors.New("unusable model")
)

// FieldError names a setting that is out of range.
type FieldError = field.Error
