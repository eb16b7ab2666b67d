package wire

import (
	"fmt"
	"image"
	"math"

	"github.com/eigentrack/eigentrack/pkg/filterbank"
	"github.com/eigentrack/eigentrack/pkg/frame"
	"github.com/eigentrack/eigentrack/pkg/geom"
	pb "github.com/eigentrack/eigentrack/proto/eigentrack/v1"
)

// Point returns the point in a message.
func Point(p *pb.Point) geom.Point { return geom.Point{X: p.GetX(), Y: p.GetY()} }

// PointProto returns p as a message.
func PointProto(p geom.Point) *pb.Point { return &pb.Point{X: p.X, Y: p.Y} }

// Points returns the points in a list of messages.
func Points(points []*pb.Point) []geom.Point { return convertAll(points, Point) }

// PointsProto returns points as messages.
func PointsProto(points []geom.Point) []*pb.Point { return convertAll(points, PointProto) }

// Region returns the region in a message.
func Region(r *pb.Region) geom.Region {
	return geom.Region{X: r.GetX(), Y: r.GetY(), W: r.GetWidth(), H: r.GetHeight(), Degrees: r.GetDegrees()}
}

// RegionProto returns r as a message.
func RegionProto(r geom.Region) *pb.Region {
	return &pb.Region{X: r.X, Y: r.Y, Width: r.W, Height: r.H, Degrees: r.Degrees}
}

var formats = enum[frame.Format, pb.ImageFormat]{
	frame.Gray8: pb.ImageFormat_IMAGE_FORMAT_GRAY8,
	frame.RGB:   pb.ImageFormat_IMAGE_FORMAT_RGB,
	frame.BGR:   pb.ImageFormat_IMAGE_FORMAT_BGR,
	frame.RGBA:  pb.ImageFormat_IMAGE_FORMAT_RGBA,
	frame.BGRA:  pb.ImageFormat_IMAGE_FORMAT_BGRA,
	frame.I420:  pb.ImageFormat_IMAGE_FORMAT_I420,
	frame.NV12:  pb.ImageFormat_IMAGE_FORMAT_NV12,
	frame.YUYV:  pb.ImageFormat_IMAGE_FORMAT_YUYV,
}

// Raw borrows the pixels of an image that is not a file.
func Raw(img *pb.Image) (frame.Raw, error) {
	format, ok := formats.fromProto(img.GetFormat())
	if !ok {
		return frame.Raw{}, fmt.Errorf("%w: %v is not a raw pixel format", frame.ErrFormat, img.GetFormat())
	}
	return frame.Raw{Format: format, Width: int(img.Width), Height: int(img.Height), Stride: int(img.Stride), Data: img.Data}, nil
}

// RawProto returns a message that borrows the pixels.
func RawProto(raw frame.Raw) *pb.Image {
	return &pb.Image{
		Format: formats.toProto(raw.Format), Data: raw.Data,
		Width: count(raw.Width), Height: count(raw.Height), Stride: count(raw.Stride),
	}
}

// GrayProto returns a message that borrows the pixels of img.
func GrayProto(img *image.Gray) *pb.Image {
	raw := frame.RawFromImage(img)
	if raw.Stride == raw.Width {
		raw.Stride = 0
	}
	return RawProto(raw)
}

// Gray borrows the pixels of a GRAY8 image.
func Gray(img *pb.Image) *image.Gray {
	width, height := int(img.GetWidth()), int(img.GetHeight())
	return &image.Gray{Pix: img.GetData(), Stride: max(width, int(img.GetStride())), Rect: image.Rect(0, 0, width, height)}
}

var bankKinds = enum[filterbank.Kind, pb.BankKind]{
	filterbank.Gabor:     pb.BankKind_BANK_KIND_GABOR,
	filterbank.Gaussian:  pb.BankKind_BANK_KIND_GAUSSIAN,
	filterbank.Intensity: pb.BankKind_BANK_KIND_INTENSITY,
	filterbank.Custom:    pb.BankKind_BANK_KIND_CUSTOM,
}

// Bank returns the filter bank in a message. It leaves ranges to Spec.Validate.
func Bank(bank *pb.FilterBank) (filterbank.Spec, error) {
	spec := filterbank.Spec{
		Scales: int(bank.GetScales()), Orientations: int(bank.GetOrientations()),
		MinScale: bank.GetMinScale(), MaxScale: bank.GetMaxScale(),
	}
	if kind, ok := bankKinds.fromProto(bank.GetKind()); ok {
		spec.Kind = kind
	} else if bank.GetKind() != pb.BankKind_BANK_KIND_UNSPECIFIED {
		return spec, Invalid("bank.kind", bank.GetKind(), "a BankKind")
	} else if len(bank.GetKernels()) > 0 {
		spec.Kind = filterbank.Custom
	}
	for i, kernel := range bank.GetKernels() {
		if n := len(kernel.Imaginary); n != 0 && n != len(kernel.Real) {
			return spec, Invalid(fmt.Sprintf("bank.kernels[%d].imaginary", i), fmt.Sprintf("%d values", n), fmt.Sprintf("none, or %d like real", len(kernel.Real)))
		}
		taps := convertAll(kernel.Real, func(tap float64) complex128 { return complex(tap, 0) })
		for j, part := range kernel.Imaginary {
			taps[j] = complex(kernel.Real[j], part)
		}
		spec.Kernels = append(spec.Kernels, filterbank.Kernel{Width: int(kernel.Width), Height: int(kernel.Height), Taps: taps})
	}
	return spec, nil
}

// BankProto returns spec as a message.
func BankProto(spec filterbank.Spec) *pb.FilterBank {
	return &pb.FilterBank{
		Kind: bankKinds.toProto(spec.Kind), Scales: count(spec.Scales), Orientations: count(spec.Orientations),
		MinScale: spec.MinScale, MaxScale: spec.MaxScale,
		Kernels: convertAll(spec.Kernels, func(kernel filterbank.Kernel) *pb.Kernel {
			return &pb.Kernel{
				Width: count(kernel.Width), Height: count(kernel.Height),
				Real:      convertAll(kernel.Taps, func(tap complex128) float64 { return real(tap) }),
				Imaginary: convertAll(kernel.Taps, func(tap complex128) float64 { return imag(tap) }),
			}
		}),
	}
}

// enum pairs the values of a library type with those of a protobuf enum.
type enum[Library comparable, Proto ~int32] map[Library]Proto

// toProto gives an unknown value a number that the other side refuses.
func (e enum[Library, Proto]) toProto(value Library) Proto {
	if number, ok := e[value]; ok {
		return number
	}
	return -1
}

func (e enum[Library, Proto]) fromProto(number Proto) (value Library, ok bool) {
	for candidate, its := range e {
		if its == number {
			return candidate, true
		}
	}
	return value, false
}

// count turns a number that does not fit into one that the other side refuses.
func count(n int) uint32 {
	if n < 0 || int64(n) > math.MaxUint32 {
		return math.MaxUint32
	}
	return uint32(n)
}

func convertAll[From, To any](values []From, convert func(From) To) []To {
	if len(values) == 0 {
		return nil
	}
	converted := make([]To, len(values))
	for i, value := range values {
		converted[i] = convert(value)
	}
	return converted
}
