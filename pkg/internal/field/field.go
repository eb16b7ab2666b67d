// Package field refuses settings by name.
package field

import (
	"errors"
	"fmt"
)

// Error names a setting that cannot be used.
type Error struct{ Field, Given, Allowed string }

func (e *Error) Error() string {
	return fmt.Sprintf("%s is %s; allowed: %s", e.Field, e.Given, e.Allowed)
}

// Invalid returns an *Error.
func Invalid(name string, given any, allowed string) error {
	return &Error{name, fmt.Sprint(given), allowed}
}

// Within refuses a value outside [low, high], and NaN.
func Within[T int | float64](name string, given, low, high T) error {
	if given >= low && given <= high {
		return nil
	}
	return Invalid(name, given, fmt.Sprintf("%v to %v", low, high))
}

// In puts parent before the name in an *Error, and returns any other error as it is.
func In(parent string, err error) error {
	if e, ok := errors.AsType[*Error](err); ok {
		return Invalid(parent+"."+e.Field, e.Given, e.Allowed)
	}
	return err
}
