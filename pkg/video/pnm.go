package video

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image"

	"github.com/eigentrack/eigentrack/pkg/frame"
)

// isPNM reports whether data starts like a PGM (P2, P5) or PPM (P3, P6) file.
func isPNM(data []byte) bool {
	return len(data) > 2 && data[0] == 'P' && bytes.IndexByte([]byte("2356"), data[1]) >= 0
}

// decodePNM reads a PGM or PPM file, scaling its samples to the full range.
func decodePNM(data []byte) (image.Image, error) {
	isText, channels := data[1] <= '3', 1
	if data[1] == '3' || data[1] == '6' {
		channels = 3
	}
	text := pnmText(data[2:])
	width, height, maxValue := text.number(), text.number(), text.number()
	if width < 0 || height < 0 || maxValue < 1 || maxValue > 0xffff || len(text) == 0 {
		return nil, fmt.Errorf("%w: a PGM or PPM header needs a width, a height and a maximum value of 1 to 65535", frame.ErrCorrupt)
	}
	if err := frame.CheckSize(width, height, MaxPixels); err != nil {
		return nil, err
	}
	body, count, sampleBytes := []byte(text[1:]), width*height*channels, 1
	if maxValue > 0xff && !isText {
		sampleBytes = 2
	}
	short := fmt.Errorf("%w: the file ends before all of its %d×%d pixels", frame.ErrCorrupt, width, height)
	if len(body) < count*sampleBytes {
		return nil, short
	}
	bounds := image.Rect(0, 0, width, height)
	if !isText && channels == 1 && maxValue == 0xff {
		return &image.Gray{Pix: body[:count], Stride: width, Rect: bounds}, nil
	}
	var pix []byte
	for i := range count {
		value := int(body[i])
		if isText {
			if value = text.number(); value < 0 {
				return nil, short
			}
		} else if sampleBytes == 2 {
			value = int(binary.BigEndian.Uint16(body[2*i:]))
		}
		pix = binary.BigEndian.AppendUint16(pix, uint16(min(value, maxValue)*0xffff/maxValue))
		if channels == 3 && i%3 == 2 {
			pix = append(pix, 0xff, 0xff)
		}
	}
	if channels == 1 {
		return &image.Gray16{Pix: pix, Stride: 2 * width, Rect: bounds}, nil
	}
	return &image.RGBA64{Pix: pix, Stride: 8 * width, Rect: bounds}, nil
}

// pnmText is the unread part of a file.
type pnmText []byte

// number reads a decimal number after any space and comments, or returns −1.
func (t *pnmText) number() int {
	rest := bytes.TrimLeft(*t, " \t\r\n\v\f")
	for len(rest) > 0 && rest[0] == '#' {
		end := bytes.IndexAny(rest, "\r\n")
		if end < 0 {
			return -1
		}
		rest = bytes.TrimLeft(rest[end:], " \t\r\n\v\f")
	}
	value := -1
	for ; len(rest) > 0 && '0' <= rest[0] && rest[0] <= '9'; rest = rest[1:] {
		value = min(10*max(value, 0)+int(rest[0]-'0'), 1<<30)
	}
	*t = rest
	return value
}
