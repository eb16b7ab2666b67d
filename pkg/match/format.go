package match

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"slices"

	"github.com/eigentrack/eigentrack/pkg/internal/field"
)

// A model file is the magic, a version and a header length (uint32), a JSON header,
// the filters and the preprocessing kernel (float32), and the SHA-256 of all that.
// Numbers are little-endian. docs/match-models.md gives the fields.
const (
	magic         = "EIGMODEL"
	formatVersion = 1
	prefixBytes   = len(magic) + 8
	// MaxModelBytes bounds a model file.
	MaxModelBytes = 32 << 20
	// maxMagnitude bounds a file's filter taps, which keeps every projection finite.
	maxMagnitude = 1e9
)

// header is a model without its filters. Exactly one head is set.
type header struct {
	Info
	Window   [2]int  `json:"window"`
	Step     float64 `json:"step"`
	Filters  int     `json:"filters"`
	Contrast int     `json:"contrast"`
	Kernel   [2]int  `json:"kernel"`

	Correlation *correlationHead `json:"correlation,omitempty"`
	Target      *targetHead      `json:"target,omitempty"`
	Subspace    *subspaceHead    `json:"subspace,omitempty"`
	Network     *networkHead     `json:"network,omitempty"`
}

// MarshalBinary returns the model's file.
func (m *Model) MarshalBinary() ([]byte, error) {
	d := m.detector
	h := header{Info: m.info, Window: [2]int{d.window.X, d.window.Y}, Step: d.step, Filters: d.filters.rows, Contrast: d.prepare.contrast}
	h.Correlation, _ = d.head.(*correlationHead)
	h.Target, _ = d.head.(*targetHead)
	h.Subspace, _ = d.head.(*subspaceHead)
	h.Network, _ = d.head.(*networkHead)
	taps := d.filters.data
	if k := d.prepare.taps; k != nil {
		h.Kernel, taps = [2]int{k.window.X, k.window.Y}, slices.Concat(taps, k.filters.data)
	}
	text, err := json.Marshal(h)
	if err != nil {
		return nil, err
	}
	file := binary.LittleEndian.AppendUint32([]byte(magic), formatVersion)
	file = append(binary.LittleEndian.AppendUint32(file, uint32(len(text))), text...)
	if file, err = binary.Append(file, binary.LittleEndian, taps); err != nil {
		return nil, err
	}
	sum := sha256.Sum256(file)
	return append(file, sum[:]...), nil
}

// ParseModel reads a model's file, which need not be trusted. Its errors wrap ErrModel.
func ParseModel(file []byte) (*Model, error) {
	damaged := func(cause string, args ...any) (*Model, error) {
		return nil, fmt.Errorf("%w: %s", ErrModel, fmt.Sprintf(cause, args...))
	}
	end := len(file) - sha256.Size
	switch {
	case !bytes.HasPrefix(file, []byte(magic)):
		return damaged("this is not an eigentrack model file; make one with match train")
	case len(file) > MaxModelBytes:
		return damaged("the file has %d bytes, allowed %d", len(file), MaxModelBytes)
	case end < prefixBytes || sha256.Sum256(file[:end]) != [sha256.Size]byte(file[end:]):
		return damaged("the checksum is wrong, so the file is damaged or cut short; copy it again or retrain")
	}
	version, length := binary.LittleEndian.Uint32(file[len(magic):]), binary.LittleEndian.Uint32(file[len(magic)+4:])
	if version != formatVersion {
		return damaged("its format is version %d and this release reads version %d; upgrade eigentrack", version, formatVersion)
	}
	body := file[prefixBytes:end]
	if uint64(length) > uint64(len(body)) {
		return damaged("its header runs past its end")
	}
	var h header
	if err := json.Unmarshal(body[:length], &h); err != nil {
		return damaged("its header is unreadable: %v", err)
	}
	d, err := h.detector(body[length:])
	if err != nil {
		return damaged("%v", err)
	}
	return &Model{h.Info, d}, nil
}

func (h header) validate() error {
	return cmp.Or(
		oneOf("method", h.Method, Methods...), field.Within("classes", len(h.Classes), 1, MaxClasses),
		field.Within("examples", h.Examples, 1, MaxExamples), field.Within("threshold", h.Threshold, -1, 1),
		Search{Scales: h.Scales}.validate(), field.Within("step", h.Step, 1, 1<<16),
		field.Within("width", h.Width, 3, 1<<17), field.Within("height", h.Height, 3, 1<<17),
		field.Within("window width", h.Window[0], 3, maxWorkingSide), field.Within("window height", h.Window[1], 3, maxWorkingSide),
		field.Within("kernel width", h.Kernel[0], 0, maxWorkingSide+1), field.Within("kernel height", h.Kernel[1], 0, maxWorkingSide+1),
		field.Within("contrast", h.Contrast, 0, MaxResolution), field.Within("filters", h.Filters, 1, maxFilters),
	)
}

func (h header) head() head {
	switch {
	case h.Correlation != nil:
		return h.Correlation
	case h.Target != nil:
		return h.Target
	case h.Subspace != nil:
		return h.Subspace
	case h.Network != nil:
		return h.Network
	}
	return nil
}

func (h header) detector(data []byte) (*detector, error) {
	if err := h.validate(); err != nil {
		return nil, err
	}
	window, kernelSize := image.Pt(h.Window[0], h.Window[1]), image.Pt(h.Kernel[0], h.Kernel[1])
	count := h.Filters * area(window)
	switch {
	case window != reduced(h.size(), h.Step), side(window) > 1.2*MaxResolution, count > maxTaps,
		kernelSize != image.Point{} && area(kernelSize)%2 == 0, len(data) != 4*(count+area(kernelSize)):
		return nil, errors.New("its sizes do not agree with each other")
	case slices.ContainsFunc(h.Classes, func(name string) bool { return len(name) > maxNameBytes }):
		return nil, errors.New("a class name is too long")
	case h.head() == nil || !h.head().fits(h.Filters, len(h.Classes)):
		return nil, errors.New("its parameters do not fit its filters and classes")
	}
	taps := make([]float32, len(data)/4)
	if _, err := binary.Decode(data, binary.LittleEndian, taps); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(taps, func(v float32) bool { return !(max(v, -v) < maxMagnitude) }) {
		return nil, errors.New("a filter is not finite")
	}
	d := &detector{step: h.Step, correlator: newCorrelator(window, taps[:count]), head: h.head(), classes: len(h.Classes)}
	d.prepare.contrast = h.Contrast
	if area(kernelSize) > 0 {
		d.prepare.taps = newCorrelator(kernelSize, taps[count:])
	}
	return d, nil
}
