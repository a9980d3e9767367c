package main

import (
	"bytes"
	"encoding/binary"
	"math"
	"testing"
)

func TestHalf(t *testing.T) {
	for f, want := range map[float32]uint16{0: 0, 0x1p-24: 1, 0x1p-14: 0x0400, 0.1: 0x2E66, 1: 0x3C00, 1.9999: 0x4000} {
		if got := half(f); got != want {
			t.Errorf("%g: got %#x, want %#x", f, got, want)
		}
	}
}

func TestQuantize(t *testing.T) {
	row := make([]float32, 2*block)
	copy(row, []float32{-254, 127, 20})
	want := make([]byte, 2*(2+block))
	copy(want, []byte{0x00, 0x40, 0x81, 64, 10}) // a scale of 2, then -127, 64 and 10
	if got := quantize(row); !bytes.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestHeadsAreInterleaved(t *testing.T) {
	var data []byte
	for i := range 8 {
		data = binary.LittleEndian.AppendUint16(data, uint16(math.Float32bits(float32(i))>>16))
	}
	matrix := tensor{rows: 8, columns: 1, heads: 2, data: bytes.NewReader(data)}
	for i, want := range []float32{0, 2, 1, 3, 4, 6, 5, 7} {
		if got, err := matrix.row(i); err != nil || got[0] != want {
			t.Errorf("row %d: got %v, %v", i, got, err)
		}
	}
}
