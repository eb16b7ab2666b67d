// Package store keeps model files in a folder that several processes may share.
//
// A file appears whole or not at all, and is on disk when a write returns.
package store

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/eigentrack/eigentrack/pkg/match"
)

// Extension ends the name of every model file in a store.
const Extension = ".etmodel"

var (
	// ErrNotFound marks a name that no stored model has.
	ErrNotFound = errors.New("no such model")
	// ErrExists marks a write that would have replaced a model without being allowed to.
	ErrExists = errors.New("the model exists")
)

// Store is the path of a folder of models. The folder is made at the first write.
type Store string

var validName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,99}$`)

func (s Store) path(name string) (string, error) {
	if s == "" {
		return "", &match.FieldError{Field: "the model folder", Given: "not set", Allowed: "a folder, given to the server with --model-dir"}
	}
	// IsLocal also refuses the names of devices on Windows.
	if !validName.MatchString(name) || !filepath.IsLocal(name+Extension) {
		return "", &match.FieldError{
			Field: "name", Given: fmt.Sprintf("%.100q", name),
			Allowed: "up to 100 letters, digits, '.', '-' and '_', starting with a letter or digit",
		}
	}
	return filepath.Join(string(s), name+Extension), nil
}

func named(name string, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w: %s; list the models to see their names", ErrNotFound, name)
	}
	return err
}

// Names returns the stored models' names in order.
func (s Store) Names() ([]string, error) {
	entries, err := os.ReadDir(string(s))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var names []string
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), Extension); ok && !entry.IsDir() && validName.MatchString(name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names, err
}

// Read returns a model's file, unchecked.
func (s Store) Read(name string) ([]byte, error) {
	path, err := s.path(name)
	if err != nil {
		return nil, err
	}
	file, err := ReadFile(path)
	return file, named(name, err)
}

// CheckWrite returns the error that Write would now give for its name, so that a
// caller need not train a model to find out.
func (s Store) CheckWrite(name string, replace bool) error {
	path, err := s.path(name)
	if err != nil {
		return err
	}
	return CheckFile(path, replace)
}

// Write stores a model's file. Unless replace is set, it refuses a name that is
// taken, even by another process at the same moment.
func (s Store) Write(name string, file []byte, replace bool) error {
	path, err := s.path(name)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(string(s), 0o750); err != nil {
		return err
	}
	return WriteFile(path, file, replace)
}

// Delete removes a model.
func (s Store) Delete(name string) error {
	path, err := s.path(name)
	if err != nil {
		return err
	}
	return named(name, os.Remove(path))
}

// ReadFile reads a model's file at any path, stopping just past the size that a model can have.
func ReadFile(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, match.MaxModelBytes+1))
}

func exists(path string) error {
	return fmt.Errorf("%w: %s; choose another name, or allow replacing it (--replace)", ErrExists, strings.TrimSuffix(filepath.Base(path), Extension))
}

// CheckFile is CheckWrite for any path.
func CheckFile(path string, replace bool) error {
	if _, err := os.Lstat(path); err == nil && !replace {
		return exists(path)
	}
	return nil
}

// WriteFile is Write for any path.
func WriteFile(path string, file []byte, replace bool) error {
	dir := filepath.Dir(path)
	draft := filepath.Join(dir, ".draft-"+rand.Text())
	f, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(draft) }() // gone already if it was renamed
	_, err = f.Write(file)
	if err = cmp.Or(err, f.Sync(), f.Close()); err != nil {
		return err
	}
	publish := os.Link // unlike a rename, it fails if the name is taken
	if replace {
		publish = os.Rename
	}
	if err = publish(draft, path); errors.Is(err, fs.ErrExist) && !replace {
		return exists(path)
	} else if err != nil {
		return err
	}
	if folder, err := os.Open(dir); err == nil {
		defer folder.Close()
		_ = folder.Sync() // makes the name durable, where folders can be synced
	}
	return nil
}
