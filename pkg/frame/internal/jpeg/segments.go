package jpeg

import (
	"bytes"
	"encoding/binary"
	"image"
	stdjpeg "image/jpeg"
	"iter"
	"sync"
)

// Marker codes (ITU-T T.81, table B.1).
const (
	markerSOF0  = 0xc0 // baseline
	markerSOF1  = 0xc1 // extended sequential
	markerDHT   = 0xc4
	markerRST0  = 0xd0
	markerSOI   = 0xd8
	markerEOI   = 0xd9
	markerSOS   = 0xda
	markerDQT   = 0xdb
	markerDRI   = 0xdd
	markerAPP0  = 0xe0
	markerAPP1  = 0xe1
	markerAPP14 = 0xee
	markerAPP15 = 0xef
	markerCOM   = 0xfe
)

// segment is a marker with its payload.
type segment struct {
	marker  byte
	payload []byte
	end     int // offset of the byte after the payload
}

// segments yields the segments of a file up to and including the first scan
// header. It stops early at anything malformed.
func segments(data []byte) iter.Seq[segment] {
	return func(yield func(segment) bool) {
		for at := 2; at+4 <= len(data) && data[at] == 0xff; {
			marker := data[at+1]
			if marker == 0xff { // fill byte
				at++
				continue
			}
			end := at + 2 + int(binary.BigEndian.Uint16(data[at+2:]))
			if end < at+4 || end > len(data) || !yield(segment{marker, data[at+4 : end], end}) || marker == markerSOS {
				return
			}
			at = end
		}
	}
}

// standardTables returns a DHT segment with the example Huffman tables of
// T.81 annex K.3, which Motion JPEG cameras use but leave out. The standard
// library's encoder writes them.
var standardTables = sync.OnceValue(func() segment {
	var file bytes.Buffer
	_ = stdjpeg.Encode(&file, image.NewRGBA(image.Rect(0, 0, 1, 1)), nil) // a bytes.Buffer cannot fail
	for s := range segments(file.Bytes()) {
		if s.marker == markerDHT {
			return s
		}
	}
	panic("image/jpeg wrote no Huffman tables")
})
