package filterbank

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"sync"
)

// The cache's bounds: a bank keeps 16 bytes a pixel, so 32 MB at most.
const (
	cachedBanks  = 64
	cachedPixels = 2 * MaxSide * MaxSide
)

var banks cache

// cache keeps the most recently used banks, oldest first.
type cache struct {
	mu      sync.Mutex
	entries []cacheEntry
	pixels  int
}

type cacheEntry struct {
	key    [sha256.Size]byte
	pixels int
	build  func() (*Bank, error) // runs once, outside the lock
}

func (c *cache) get(s Spec, width, height int) (*Bank, error) {
	key := sha256.Sum256(fmt.Append(nil, s, width, height))
	build := sync.OnceValues(func() (*Bank, error) { return newBank(s, width, height) })
	return c.touch(cacheEntry{key, width * height, build}).build()
}

// touch makes the entry with this key the newest, adding it if it is absent.
func (c *cache) touch(entry cacheEntry) cacheEntry {
	c.mu.Lock()
	defer c.mu.Unlock()
	if i := slices.IndexFunc(c.entries, func(e cacheEntry) bool { return e.key == entry.key }); i >= 0 {
		entry = c.entries[i]
		c.remove(i)
	}
	c.entries = append(c.entries, entry)
	c.pixels += entry.pixels
	for len(c.entries) > cachedBanks || c.pixels > cachedPixels {
		c.remove(0)
	}
	return entry
}

func (c *cache) remove(i int) {
	c.pixels -= c.entries[i].pixels
	c.entries = slices.Delete(c.entries, i, i+1)
}
