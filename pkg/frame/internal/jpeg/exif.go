package jpeg

import (
	"bytes"
	"encoding/binary"
)

// Orientation returns a file's EXIF orientation, 1 to 8. It is 1, upright, if
// the file has none that can be read.
func Orientation(data []byte) int {
	for s := range segments(data) {
		if tiff, ok := bytes.CutPrefix(s.payload, []byte("Exif\x00\x00")); ok && s.marker == markerAPP1 {
			return tiffOrientation(tiff)
		}
	}
	return 1
}

// tiffOrientation reads the orientation tag from the first directory of EXIF data.
func tiffOrientation(tiff []byte) int {
	const orientationTag, entrySize = 0x0112, 12
	if len(tiff) < 8 {
		return 1
	}
	var order binary.ByteOrder = binary.BigEndian
	if tiff[0] == 'I' {
		order = binary.LittleEndian
	}
	directory := int(order.Uint32(tiff[4:]))
	if directory+2 > len(tiff) {
		return 1
	}
	entries := tiff[directory+2:]
	for i := range min(int(order.Uint16(tiff[directory:])), len(entries)/entrySize) {
		entry := entries[i*entrySize:]
		if value := order.Uint16(entry[8:]); order.Uint16(entry) == orientationTag && value >= 1 && value <= 8 {
			return int(value)
		}
	}
	return 1
}
