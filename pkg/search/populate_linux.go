package search

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// populate asks for a table's pages all at once. Faulting them in one by one
// would take longer than filling them. If it fails, that is what happens.
func populate[T ~uint32 | ~float32](table []T) {
	_ = unix.Madvise(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(table))), 4*len(table)), unix.MADV_POPULATE_WRITE)
}
