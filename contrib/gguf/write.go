package main

import (
	"bufio"
	"encoding/binary"
	"maps"
	"math"
	"slices"
)

// Numbers that the GGUF format fixes.
const (
	version   = 3
	alignment = 32
	block     = 32 // weights that share one scale
	mostlyQ8  = 7

	tensorF32, tensorQ8 = 0, 8

	typeUint32, typeInt32, typeFloat32, typeString, typeArray = 4, 5, 6, 8, 9
)

// write keeps vectors exact and stores matrices at eight bits a weight.
func write(out *bufio.Writer, tensors []tensor, settings map[string]any) error {
	header := put([]byte("GGUF"), uint32(version), uint64(len(tensors)), uint64(len(settings)))
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		header = putSetting(put(header, key), settings[key])
	}
	offset := 0
	for _, t := range tensors {
		header = put(header, t.name)
		if t.rows == 1 {
			header = put(header, uint32(1), uint64(t.columns), uint32(tensorF32), uint64(offset))
		} else {
			header = put(header, uint32(2), uint64(t.columns), uint64(t.rows), uint32(tensorQ8), uint64(offset))
		}
		offset += t.size() + len(padding(t.size()))
	}
	// A bufio.Writer keeps its first error for Flush.
	_, _ = out.Write(append(header, padding(len(header))...))
	for _, t := range tensors {
		for i := range t.rows {
			row, err := t.row(i)
			if err != nil {
				return err
			}
			if t.rows == 1 {
				_, _ = out.Write(put(nil, row))
			} else {
				_, _ = out.Write(quantize(row))
			}
		}
		_, _ = out.Write(padding(t.size()))
	}
	return out.Flush()
}

func (t tensor) size() int {
	if t.rows == 1 {
		return 4 * t.columns
	}
	return t.rows * t.columns / block * (2 + block)
}

func padding(size int) []byte { return make([]byte, -size&(alignment-1)) }

func put(b []byte, values ...any) []byte {
	for _, v := range values {
		if s, ok := v.(string); ok {
			b = append(binary.LittleEndian.AppendUint64(b, uint64(len(s))), s...)
		} else {
			b, _ = binary.Append(b, binary.LittleEndian, v) // all else that is put has a fixed size
		}
	}
	return b
}

func putSetting(b []byte, value any) []byte {
	switch v := value.(type) {
	case uint32:
		return put(b, uint32(typeUint32), v)
	case float32:
		return put(b, uint32(typeFloat32), v)
	case []int32:
		return put(b, uint32(typeArray), uint32(typeInt32), uint64(len(v)), v)
	case []string:
		b = put(b, uint32(typeArray), uint32(typeString), uint64(len(v)))
		for _, s := range v {
			b = put(b, s)
		}
		return b
	}
	return put(b, uint32(typeString), value)
}

// quantize stores each block as a 16-bit scale and one signed byte a weight.
func quantize(row []float32) []byte {
	out := make([]byte, 0, len(row)/block*(2+block))
	for weights := range slices.Chunk(row, block) {
		var largest float32
		for _, w := range weights {
			largest = max(largest, w, -w)
		}
		out = binary.LittleEndian.AppendUint16(out, half(largest/127))
		for _, w := range weights {
			if largest > 0 {
				w *= 127 / largest
			}
			out = append(out, byte(int8(math.RoundToEven(float64(w)))))
		}
	}
	return out
}

// half is the IEEE 754 half-precision number nearest to f, which is small and not negative.
func half(f float32) uint16 {
	if f < 0x1p-14 {
		return uint16(f*0x1p24 + 0.5)
	}
	return uint16((math.Float32bits(f) - (127-15)<<23 + 1<<12) >> 13)
}
