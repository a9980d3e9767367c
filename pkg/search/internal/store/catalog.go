package store

import (
	"encoding/binary"
	"slices"
	"sort"
)

// A Catalog says what has been indexed.
type Catalog struct {
	Files     []File   // in the order of their ids
	Origins   []Origin // shared by files
	Folders   []Folder // as they were when last listed
	Speakers  []string // Row.Speaker counts these from 1
	CheckedAt int64    // the time of the last full check, in Unix seconds
}

// A File is a log or a markdown file. Its passages have the ids from First on.
type File struct {
	Path         string // within the home
	Stamp        Stamp
	First, Count uint32
	Words        uint32
	Origin       uint32 // an index into Origins
}

// An Origin is what filters need to know about a file.
type Origin struct {
	Kind, Source, Folder, Job string
	Untrusted                 bool
}

// A Folder holds one month's logs.
type Folder struct {
	Path  string
	Stamp Stamp
}

// A Row describes a passage. Its text stays in its file.
type Row struct {
	Line     uint32
	Time     uint32 // Unix seconds
	Sum      uint32 // of the text
	Length   uint16 // in words
	TextType uint8
	Speaker  uint8
}

const rowSize = 16

func (r Row) append(b []byte) []byte {
	le := binary.LittleEndian
	b = le.AppendUint32(le.AppendUint32(le.AppendUint32(b, r.Line), r.Time), r.Sum)
	return append(le.AppendUint16(b, r.Length), r.TextType, r.Speaker)
}

// Row returns the row of a passage.
func (ix *Index) Row(id uint32) Row {
	b, le := (*[rowSize]byte)(ix.rows[int(id)*rowSize:]), binary.LittleEndian
	return Row{le.Uint32(b[0:]), le.Uint32(b[4:]), le.Uint32(b[8:]), le.Uint16(b[12:]), b[14], b[15]}
}

// IDs returns a bound on the ids of passages. Those of removed files are not reused.
func (ix *Index) IDs() int { return len(ix.rows) / rowSize }

// Totals returns the number of passages and of words in them.
func (c *Catalog) Totals() (passages, words int) {
	for i := range c.Files {
		passages += int(c.Files[i].Count)
		words += int(c.Files[i].Words)
	}
	return passages, words
}

// speaker returns the number for a name, or 0 once the numbers have run out.
func (c *Catalog) speaker(name string) uint8 {
	i := slices.Index(c.Speakers, name)
	if i < 0 && name != "" && len(c.Speakers) < 255 {
		i = len(c.Speakers)
		c.Speakers = append(c.Speakers, name)
	}
	return uint8(i + 1)
}

// FileOf returns the index in Files of the file that has a passage.
func (c *Catalog) FileOf(id uint32) int {
	return sort.Search(len(c.Files), func(i int) bool { return id < c.Files[i].end() })
}

// FileNear is FileOf, but quicker if the answer is the given index or soon after it.
func (c *Catalog) FileNear(near int, id uint32) int {
	const reach = 32
	if id >= c.Files[near].First {
		for i := near; i < min(near+reach, len(c.Files)); i++ {
			if id < c.Files[i].end() {
				return i
			}
		}
	}
	return c.FileOf(id)
}

func (f *File) end() uint32 { return f.First + f.Count }
