// Package jpeg reads what the standard library's JPEG decoder leaves out.
package jpeg
