package store_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/eigentrack/eigentrack/pkg/match"
	"github.com/eigentrack/eigentrack/pkg/match/store"
)

func TestOneOfManyWritersWinsAName(t *testing.T) {
	models := store.Store(filepath.Join(t.TempDir(), "new", "folder"))
	var (
		group   sync.WaitGroup
		winners atomic.Int32
		winner  atomic.Int32
	)
	for i := range 16 {
		group.Go(func() {
			if err := models.Write("eyes", []byte{byte(i)}, false); err == nil {
				winners.Add(1)
				winner.Store(int32(i))
			} else if !errors.Is(err, store.ErrExists) {
				t.Error(err)
			}
		})
	}
	group.Wait()
	file, err := models.Read("eyes")
	if winners.Load() != 1 || err != nil || !bytes.Equal(file, []byte{byte(winner.Load())}) {
		t.Errorf("%d winners; the file is %v, %v", winners.Load(), file, err)
	}
	if entries, _ := os.ReadDir(string(models)); len(entries) != 1 {
		t.Errorf("the folder holds %v", entries)
	}
}

func TestReadersNeverSeePartOfAReplacement(t *testing.T) {
	const size = 1 << 18
	models := store.Store(t.TempDir())
	write := func(i int) {
		if err := models.Write("eyes", bytes.Repeat([]byte{byte(i)}, size), true); err != nil {
			t.Error(err)
		}
	}
	write(0)
	var done atomic.Bool
	go func() {
		for i := range 20 {
			write(i)
		}
		done.Store(true)
	}()
	for !done.Load() {
		if file, err := models.Read("eyes"); err != nil || len(file) != size || file[0] != file[size-1] {
			t.Errorf("read %d bytes, %v", len(file), err)
		}
	}
}

func TestNamesStayInTheFolder(t *testing.T) {
	models := store.Store(filepath.Join(t.TempDir(), "models"))
	for _, name := range []string{"", ".", "..", "../x", "/x", `a\b`, "a/b", ".hidden", "-x", "a\n", "a\x00", "c:x", strings.Repeat("a", 101)} {
		_, readErr := models.Read(name)
		for _, err := range []error{readErr, models.Write(name, nil, true), models.Delete(name), models.CheckWrite(name, true)} {
			if _, ok := errors.AsType[*match.FieldError](err); !ok {
				t.Errorf("%q: %v", name, err)
			}
		}
	}
}

func TestListAndDelete(t *testing.T) {
	models := store.Store(t.TempDir())
	err := errors.Join(models.Write("b.v2", nil, false), models.Write("a", nil, false), models.Write("c", nil, false), models.Delete("c"),
		os.WriteFile(filepath.Join(string(models), "notes.txt"), nil, 0o600), os.WriteFile(filepath.Join(string(models), "._a.etmodel"), nil, 0o600))
	if names, listErr := models.Names(); err != nil || listErr != nil || !slices.Equal(names, []string{"a", "b.v2"}) {
		t.Errorf("%v, %v, %v", names, err, listErr)
	}
	if _, err := models.Read("c"); !errors.Is(err, store.ErrNotFound) || !errors.Is(models.Delete("c"), store.ErrNotFound) {
		t.Errorf("a deleted model gives %v", err)
	}
}
