package store

import (
	"testing"

	"pgregory.net/rapid"
)

// Files may be empty, and removed ones leave gaps in the ids.
func TestEveryPassageIsFoundInItsFile(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var c Catalog
		next := uint32(0)
		for range rapid.IntRange(1, 100).Draw(t, "files") {
			f := File{First: next + rapid.Uint32Range(0, 2).Draw(t, "gap"), Count: rapid.Uint32Range(0, 3).Draw(t, "count")}
			c.Files = append(c.Files, f)
			next = f.end()
		}
		near := rapid.IntRange(0, len(c.Files)-1).Draw(t, "near")
		for want, f := range c.Files {
			for id := f.First; id < f.end(); id++ {
				if c.FileOf(id) != want || c.FileNear(near, id) != want {
					t.Fatalf("passage %d is in file %d, but FileOf gives %d and FileNear %d", id, want, c.FileOf(id), c.FileNear(near, id))
				}
			}
		}
	})
}
