package video

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

var (
	imageExtensions = []string{".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".pgm", ".ppm", ".pnm", ".bmp", ".tif", ".tiff", ".webp", ".gif"}
	frameFolders    = []string{"img", "imgs", "color", "img1", "images", "frames"}
)

// IsImage reports whether a file's name is that of a still image, possibly
// gzipped. Hidden files, such as the ._* files of macOS, are not images.
func IsImage(path string) bool {
	name := strings.TrimSuffix(strings.ToLower(filepath.Base(path)), ".gz")
	return !strings.HasPrefix(name, ".") && slices.Contains(imageExtensions, filepath.Ext(name))
}

// List returns the paths of a folder's frames in numeric order, so that 2.jpg
// comes before 10.jpg. They are the images in its subfolder img, imgs, color,
// img1, images or frames, or else those in the folder itself.
func List(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	for _, name := range frameFolders {
		for _, entry := range entries {
			if entry.Type().IsRegular() || !strings.EqualFold(entry.Name(), name) {
				continue
			}
			sub := filepath.Join(dir, entry.Name())
			inside, err := os.ReadDir(sub)
			if err != nil {
				return nil, err
			}
			if paths := images(sub, inside); len(paths) > 0 {
				return paths, nil
			}
		}
	}
	if paths := images(dir, entries); len(paths) > 0 {
		return paths, nil
	}
	return nil, fmt.Errorf("%s has no images, in itself or in a subfolder named %s; images end in %s",
		dir, strings.Join(frameFolders, ", "), strings.Join(imageExtensions, " "))
}

// images returns the images among a folder's entries, in order. Of a file and
// its gzipped copy only the first counts.
func images(dir string, entries []os.DirEntry) []string {
	var names []string
	present := make(map[string]bool, len(entries))
	for _, entry := range entries { // sorted, so x comes before x.gz
		if name := entry.Name(); !entry.IsDir() && IsImage(name) && !present[strings.TrimSuffix(name, ".gz")] {
			present[name] = true
			names = append(names, name)
		}
	}
	slices.SortStableFunc(names, func(a, b string) int { return compareNumeric(strings.ToLower(a), strings.ToLower(b)) })
	for i, name := range names {
		names[i] = filepath.Join(dir, name)
	}
	return names
}

// compareNumeric orders text with runs of digits compared by value.
func compareNumeric(a, b string) int {
	for a != "" && b != "" {
		n, m := leadingDigits(a), leadingDigits(b)
		var order int
		if n > 0 && m > 0 {
			x, y := strings.TrimLeft(a[:n], "0"), strings.TrimLeft(b[:m], "0")
			order = cmp.Or(cmp.Compare(len(x), len(y)), cmp.Compare(x, y))
		} else {
			order, n, m = cmp.Compare(a[0], b[0]), 1, 1
		}
		if order != 0 {
			return order
		}
		a, b = a[n:], b[m:]
	}
	return cmp.Compare(len(a), len(b))
}

func leadingDigits(s string) (n int) {
	for n < len(s) && '0' <= s[n] && s[n] <= '9' {
		n++
	}
	return n
}
