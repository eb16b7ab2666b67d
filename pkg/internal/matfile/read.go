package matfile

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
)

const (
	maxDepth = 16
	// maxArrays bounds memory, since an empty cell takes only 8 bytes on disk.
	maxArrays = 1 << 20
	// maxDeflateRatio is the most that deflate can shrink anything.
	maxDeflateRatio = 1032
)

var errDamaged = errors.New("the MAT-file is cut short or damaged; download or save it again")

type decoder struct {
	order  binary.ByteOrder
	arrays int
}

// Decode returns a file's variables by name. They borrow from data. Compressed
// variables may inflate to maxBytes in all.
func Decode(data []byte, maxBytes int) (map[string]Array, error) {
	var d decoder
	switch string(data[min(len(data), headerBytes-4):min(len(data), headerBytes)]) {
	case "\x00\x01IM":
		d.order = binary.LittleEndian
	case "\x01\x00MI":
		d.order = binary.BigEndian
	case "\x00\x02IM", "\x02\x00MI":
		return nil, errors.New("this is a version 7.3 (HDF5) MAT-file; save it again with -v7")
	default:
		return nil, errors.New("not a level 5 MAT-file; in MATLAB or Octave, save it with -v7")
	}
	variables, room := map[string]Array{}, maxBytes
	for rest := data[headerBytes:]; len(rest) > 0; {
		kind, body, err := d.element(&rest)
		if err != nil {
			return nil, err
		}
		if kind == miCompressed {
			if kind, body, err = d.inflate(body, room); errors.Is(err, io.ErrShortBuffer) {
				return nil, fmt.Errorf("the MAT-file inflates to over %d MiB, the most allowed; export its frames as images", maxBytes>>20)
			} else if err != nil {
				return nil, errDamaged
			}
			room -= len(body)
		}
		if kind != miMatrix {
			return nil, errDamaged
		}
		name, array, err := d.array(body, 0)
		if err != nil {
			return nil, err
		}
		variables[name] = array
	}
	return variables, nil
}

// element takes one tagged element from the front of rest.
func (d *decoder) element(rest *[]byte) (kind uint32, body []byte, err error) {
	data := *rest
	if len(data) < 8 {
		return 0, nil, errDamaged
	}
	kind = d.order.Uint32(data)
	// Up to four bytes may share their tag's eight.
	if size := kind >> 16; size > 4 {
		return 0, nil, errDamaged
	} else if size > 0 {
		*rest = data[8:]
		return kind & 0xffff, data[4 : 4+size], nil
	}
	size := d.order.Uint32(data[4:])
	if uint64(size) > uint64(len(data)-8) {
		return 0, nil, errDamaged
	}
	end := 8 + int(size)
	body = data[8:end]
	if kind != miCompressed {
		end = min(len(data), (end+7)&^7)
	}
	*rest = data[end:]
	return kind, body, nil
}

// inflate returns the element in a compressed one, or io.ErrShortBuffer if it
// is longer than room.
func (d *decoder) inflate(compressed []byte, room int) (kind uint32, body []byte, err error) {
	reader, err := zlib.NewReader(bytes.NewReader(compressed))
	if err != nil {
		return 0, nil, err
	}
	var tag [8]byte
	if _, err := io.ReadFull(reader, tag[:]); err != nil {
		return 0, nil, err
	}
	size := uint64(d.order.Uint32(tag[4:]))
	if size > maxDeflateRatio*uint64(len(compressed)) {
		return 0, nil, errDamaged
	}
	if size > uint64(room) {
		return 0, nil, io.ErrShortBuffer
	}
	body = make([]byte, size)
	if _, err := io.ReadFull(reader, body); err != nil {
		return 0, nil, err
	}
	_, err = io.CopyN(io.Discard, reader, 8) // reaching the end verifies the checksum
	if !errors.Is(err, io.EOF) {
		return 0, nil, errDamaged
	}
	return d.order.Uint32(tag[:]), body, nil
}

// array parses the body of a matrix element.
func (d *decoder) array(body []byte, depth int) (name string, array Array, err error) {
	if d.arrays++; d.arrays > maxArrays || depth > maxDepth {
		return "", Array{}, fmt.Errorf("the MAT-file holds over %d arrays, or nests them over %d deep", maxArrays, maxDepth)
	}
	if len(body) == 0 {
		return "", Array{}, nil
	}
	var parts [3][]byte // flags, dimensions, name
	for i := range parts {
		if _, parts[i], err = d.element(&body); err != nil {
			return "", Array{}, err
		}
	}
	if len(parts[0]) < 4 {
		return "", Array{}, errDamaged
	}
	const complexFlag = 0x800
	flags := d.order.Uint32(parts[0])
	array = Array{class: uint8(flags), order: d.order}
	count := uint64(1)
	for dims := parts[1]; len(dims) >= 4; dims = dims[4:] {
		size := d.order.Uint32(dims) & math.MaxInt32
		array.Dims = append(array.Dims, int(size))
		count = min(count*uint64(size), math.MaxUint32)
	}
	switch {
	case array.class == classCell:
		array.Cells, err = d.children(body, count, depth)
	case array.class == classStruct && count == 1:
		array.Fields, err = d.fields(body, depth)
	case array.class == classChar:
		array.storage, array.data, err = d.element(&body)
		if widths[array.storage] == 0 {
			array.data = nil
		}
	case array.class >= classDouble && array.class <= classUint64 && flags&complexFlag == 0:
		array.storage, array.data, err = d.element(&body)
		if width := widths[array.storage]; width == 0 || uint64(len(array.data)) != count*uint64(width) {
			err = errDamaged
		}
	}
	return string(parts[2]), array, err
}

func (d *decoder) children(body []byte, count uint64, depth int) ([]Array, error) {
	var children []Array
	for range count {
		_, element, err := d.element(&body)
		if err != nil {
			return nil, err
		}
		_, child, err := d.array(element, depth+1)
		if err != nil {
			return nil, err
		}
		children = append(children, child)
	}
	return children, nil
}

// fields parses a struct: the width of a name, the names, then their values.
func (d *decoder) fields(body []byte, depth int) (map[string]Array, error) {
	_, widthBytes, err := d.element(&body)
	if err != nil || len(widthBytes) != 4 {
		return nil, errDamaged
	}
	_, names, err := d.element(&body)
	width := int(d.order.Uint32(widthBytes) & math.MaxInt32)
	if err != nil || width == 0 {
		return nil, err
	}
	values, err := d.children(body, uint64(len(names)/width), depth)
	fields := map[string]Array{}
	for i, value := range values {
		name, _, _ := bytes.Cut(names[i*width:(i+1)*width], []byte{0})
		fields[string(name)] = value
	}
	return fields, err
}
