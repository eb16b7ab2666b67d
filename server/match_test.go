package server_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/png"
	"iter"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/eigentrack/eigentrack/client"
	"github.com/eigentrack/eigentrack/internal/servertest"
	"github.com/eigentrack/eigentrack/internal/wire"
	"github.com/eigentrack/eigentrack/pkg/frame"
	"github.com/eigentrack/eigentrack/pkg/geom"
	"github.com/eigentrack/eigentrack/pkg/match"
	pb "github.com/eigentrack/eigentrack/proto/eigentrack/v1"
	"github.com/eigentrack/eigentrack/server"
)

// speckle returns an opaque picture of random 4×4 blocks, in which no two parts are alike.
func speckle(width, height int) *image.NRGBA {
	picture := image.NewNRGBA(image.Rect(0, 0, width, height))
	for k := range width * height {
		shade := uint8(rand.NewPCG(uint64(k%width/4), uint64(k/width/4)).Uint64())
		copy(picture.Pix[4*k:], []uint8{shade, shade, shade, 255})
	}
	return picture
}

func stillOf(picture *image.NRGBA, r image.Rectangle) client.Frame {
	return client.Frame{Raw: frame.RawFromImage(picture.SubImage(r))}
}

func examplesOf(examples ...client.Example) iter.Seq2[client.Example, error] {
	return func(yield func(client.Example, error) bool) {
		for _, example := range examples {
			if !yield(example, nil) {
				return
			}
		}
	}
}

func startMatcher(t *testing.T, dir string, changes ...func(*server.Config)) *servertest.Running {
	t.Helper()
	return servertest.Start(t, append(changes, func(c *server.Config) { c.ModelDir = dir })...)
}

func expectMatchRefusal(t *testing.T, err error, reason pb.Reason, cause string) {
	t.Helper()
	if refusal, ok := errors.AsType[*client.Error](err); !ok || refusal.Reason != reason || !strings.Contains(refusal.Message, cause) {
		t.Errorf("%v, want %v about %q", err, reason, cause)
	}
}

// smallLimitStub is a generated stub with gRPC's default limit of 4 MiB a message.
func smallLimitStub(t *testing.T, address string) pb.MatcherServiceClient {
	t.Helper()
	conn, err := grpc.NewClient(address, grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	return pb.NewMatcherServiceClient(conn)
}

var (
	speckled   = speckle(200, 120)
	twoClasses = client.Example{Image: stillOf(speckled, speckled.Rect), Labels: []match.Label{
		{Class: "left", Region: geom.Box(20, 20, 32, 32)}, {Class: "right", Region: geom.Box(140, 60, 32, 32)},
	}}
	quickly = match.Options{Method: match.MeanTemplate}
)

func TestFindEqualsTheLibraryAndItsMapComesInChunks(t *testing.T) {
	running, scene, box := startMatcher(t, ""), speckle(1300, 900), image.Rect(700, 300, 748, 340)
	search := match.Search{ScoreMap: true}
	got, err := running.Client.Find(t.Context(), stillOf(scene, scene.Rect), client.Template{Image: stillOf(scene, box)}, search)
	if err != nil {
		t.Fatal(err)
	}
	template, _ := match.NewTemplate(frame.FromImage(scene.SubImage(box)), nil)
	want, _ := template.Find(t.Context(), frame.FromImage(scene), search)
	if !reflect.DeepEqual(got.Result, want) || len(want.Matches) != 1 || got.SearchTime <= 0 {
		t.Errorf("%+v in %v, want %+v", got.Matches, got.SearchTime, want.Matches)
	}

	stream, err := smallLimitStub(t, running.Address).Find(t.Context(), &pb.FindRequest{
		Scene: wire.RawProto(stillOf(scene, scene.Rect).Raw), ScoreMap: true,
		Pattern: &pb.FindRequest_Template{Template: &pb.Template{Image: wire.RawProto(stillOf(scene, box).Raw)}},
	})
	cells := 0
	for err == nil {
		var part *pb.FindResponse
		part, err = stream.Recv()
		cells += len(part.GetScores())
	}
	if cells != len(want.Map.Scores) || 4*cells < 4<<20 {
		t.Errorf("%d of %d cells arrived: %v", cells, len(want.Map.Scores), err)
	}
}

func TestATemplatesAlphaIsItsMask(t *testing.T) {
	c, sprite := startMatcher(t, "").Client, image.NewNRGBA(image.Rect(0, 0, 48, 48))
	for k := range 48 * 20 {
		sprite.Set(k%48, k/48, speckled.At(60+k%48, 40+k/48))
	}
	var file bytes.Buffer
	if err := png.Encode(&file, sprite); err != nil {
		t.Fatal(err)
	}
	for _, template := range []client.Frame{{Encoded: file.Bytes()}, stillOf(sprite, sprite.Rect)} {
		found, err := c.Find(t.Context(), twoClasses.Image, client.Template{Image: template}, match.Search{})
		if err != nil || len(found.Matches) != 1 || found.Matches[0].Score < 0.999 || found.Matches[0].Centre != (geom.Point{X: 84, Y: 64}) {
			t.Errorf("%+v, %v", found.Matches, err)
		}
	}
}

func TestReplicasShareStoredModels(t *testing.T) {
	ctx, dir := t.Context(), t.TempDir()
	first, stages := startMatcher(t, dir), 0
	training := client.Training{Name: "parts", Options: quickly, Progress: func(string, float64) { stages++ }}
	info, _, err := first.Client.Train(ctx, training, examplesOf(twoClasses))
	if err != nil || stages < 3 || info.Name != "parts" || info.Width != 32 || !slices.Equal(info.Classes, []string{"left", "right"}) {
		t.Fatalf("%+v after %d stages, %v", info, stages, err)
	}
	first.Server.Close()

	c := startMatcher(t, dir).Client
	file, err := c.ExportModel(ctx, "parts")
	if err != nil || len(file) != info.Bytes {
		t.Fatal(len(file), err)
	}
	for _, model := range []client.Model{{Name: "parts"}, {File: file}} {
		found, findErr := c.Find(ctx, twoClasses.Image, model, match.Search{Region: geom.Box(100, 0, 100, 120)})
		scores, err := c.Classify(ctx, stillOf(speckled, image.Rect(20, 20, 52, 52)), model, geom.Region{})
		if findErr != nil || err != nil || len(found.Matches) != 1 || found.Matches[0].Class != "right" || scores[0].Class != "left" {
			t.Errorf("%+v, %v, %+v, %v", found.Matches, findErr, scores, err)
		}
	}
	_, _, err = c.Train(ctx, training, examplesOf(twoClasses))
	expectMatchRefusal(t, err, pb.Reason_REASON_ALREADY_EXISTS, "parts")
	_, err = c.ImportModel(ctx, "parts", file, false)
	expectMatchRefusal(t, err, pb.Reason_REASON_ALREADY_EXISTS, "parts")
	_, err = c.ImportModel(ctx, "parts", file[:len(file)-1], true)
	expectMatchRefusal(t, err, pb.Reason_REASON_BAD_MODEL, "checksum")
	if _, err := c.ImportModel(ctx, "parts", file, true); err != nil {
		t.Error(err)
	}
	if err := c.DeleteModel(ctx, "parts"); err != nil {
		t.Error(err)
	}
	expectMatchRefusal(t, c.DeleteModel(ctx, "parts"), pb.Reason_REASON_NOT_FOUND, "parts")
}

func TestListingPagesAndNamesDamagedModels(t *testing.T) {
	dir := t.TempDir()
	c := startMatcher(t, dir, func(c *server.Config) { c.Limits.Models = 70 }).Client
	_, file, err := c.Train(t.Context(), client.Training{Options: quickly}, examplesOf(twoClasses))
	for i := range 70 {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, fmt.Sprintf("m%02d.etmodel", i)), file[:len(file)-i/69], 0o600))
	}
	models, listErr := c.ListModels(t.Context())
	if err != nil || listErr != nil || len(models) != 70 || models[68].Method != match.MeanTemplate || !strings.Contains(models[69].Problem, "checksum") {
		t.Fatalf("%d models, %v, %v", len(models), err, listErr)
	}
	_, err = c.ImportModel(t.Context(), "another", file, false)
	expectMatchRefusal(t, err, pb.Reason_REASON_LIMIT_EXCEEDED, "stored models")
}

func TestALargeModelTravelsInChunks(t *testing.T) {
	running, scene := startMatcher(t, t.TempDir()), speckle(200, 200)
	var examples []client.Example
	for i := range 66 {
		examples = append(examples, client.Example{Image: stillOf(scene, image.Rect(i, 0, i+128, 128))})
	}
	_, file, err := running.Client.Train(t.Context(), client.Training{Options: match.Options{Method: match.BestTemplate, Resolution: 128}}, examplesOf(examples...))
	if err == nil {
		_, err = running.Client.ImportModel(t.Context(), "large", file, false)
	}
	if err != nil || len(file) < 4<<20 {
		t.Fatal(len(file), err)
	}
	stream, err := smallLimitStub(t, running.Address).ExportModel(t.Context(), &pb.ExportModelRequest{Name: "large"})
	var exported []byte
	for err == nil {
		var part *pb.ExportModelResponse
		part, err = stream.Recv()
		exported = append(exported, part.GetChunk()...)
	}
	if !bytes.Equal(exported, file) {
		t.Errorf("%d of %d bytes arrived: %v", len(exported), len(file), err)
	}
}

func TestCancelledTrainingStoresNothing(t *testing.T) {
	dir := t.TempDir()
	running := startMatcher(t, dir)
	unreadable := errors.New("unreadable")
	_, _, err := running.Client.Train(t.Context(), client.Training{Name: "a", Options: quickly}, func(yield func(client.Example, error) bool) {
		_ = yield(twoClasses, nil) && yield(client.Example{}, unreadable)
	})
	if !errors.Is(err, unreadable) {
		t.Error(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	long := client.Training{Name: "b", Options: match.Options{Units: 256}, Progress: func(string, float64) { cancel() }}
	if _, _, err = running.Client.Train(ctx, long, examplesOf(twoClasses)); err == nil {
		t.Error("training went on")
	}
	running.Server.Shutdown()
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		t.Errorf("stored %v", entries)
	}
}

func TestMatcherRefusalsNameTheCause(t *testing.T) {
	const invalid = pb.Reason_REASON_INVALID_ARGUMENT
	ctx, c := t.Context(), startMatcher(t, t.TempDir(), func(c *server.Config) { c.Limits.TrainingBytes = 1 << 20 }).Client
	patch, flat := stillOf(speckled, image.Rect(0, 0, 32, 32)), stillOf(speckled, image.Rect(0, 0, 4, 4))
	find := func(scene client.Frame, pattern client.Pattern, search match.Search) error {
		_, err := c.Find(ctx, scene, pattern, search)
		return err
	}
	train := func(training client.Training, examples ...client.Example) error {
		_, _, err := c.Train(ctx, training, examplesOf(examples...))
		return err
	}
	expectMatchRefusal(t, find(patch, client.Template{Image: flat}, match.Search{}), invalid, "one shade")
	expectMatchRefusal(t, find(flat, client.Template{Image: patch}, match.Search{}), invalid, "32×32")
	expectMatchRefusal(t, find(patch, client.Template{Image: patch, Mask: &flat}, match.Search{}), invalid, "mask is 4×4")
	expectMatchRefusal(t, find(patch, client.Template{Image: patch}, match.Search{Scales: match.Range{Min: 2, Max: 1}}), invalid, "scales")
	expectMatchRefusal(t, find(client.Frame{Encoded: []byte("text")}, client.Template{Image: patch}, match.Search{}), pb.Reason_REASON_UNSUPPORTED_IMAGE, "scene")
	expectMatchRefusal(t, find(patch, client.Model{Name: "../up"}, match.Search{}), invalid, "name")
	expectMatchRefusal(t, find(patch, client.Model{Name: "absent"}, match.Search{}), pb.Reason_REASON_NOT_FOUND, "absent")
	expectMatchRefusal(t, find(patch, client.Model{File: []byte{}}, match.Search{}), pb.Reason_REASON_BAD_MODEL, "not an eigentrack model")
	expectMatchRefusal(t, train(client.Training{}), invalid, "too few")
	expectMatchRefusal(t, train(client.Training{Options: match.Options{Method: "magic"}}), invalid, "method")
	expectMatchRefusal(t, train(client.Training{}, client.Example{Image: patch}, client.Example{Name: "odd.png", Image: flat}), invalid, "odd.png: mismatched sizes")
	expectMatchRefusal(t, train(client.Training{}, slices.Repeat([]client.Example{twoClasses}, 500)...), pb.Reason_REASON_LIMIT_EXCEEDED, "training bytes")
}

func TestEveryMethodHasAName(t *testing.T) {
	for _, method := range match.Methods {
		options := match.Options{Method: method, Coding: match.Binary, Selection: match.Worst}
		if back, err := wire.TrainOptions(wire.TrainOptionsProto(options)); err != nil || back != options {
			t.Errorf("%s comes back as %+v, %v", method, back, err)
		}
	}
}
