package main

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A tensor is a vector or a matrix of bfloat16 numbers that is still on disk.
type tensor struct {
	name          string
	rows, columns int
	heads         int // of a query or key matrix, whose rows GGUF orders otherwise
	data          io.ReaderAt
}

var rename = strings.NewReplacer(
	"model.embed_tokens", "token_embd", "model.norm", "output_norm", "lm_head", "output",
	"model.layers", "blk", "input_layernorm", "attn_norm", "post_attention_layernorm", "ffn_norm",
	"self_attn.q_proj", "attn_q", "self_attn.k_proj", "attn_k", "self_attn.v_proj", "attn_v", "self_attn.o_proj", "attn_output",
	"mlp.gate_proj", "ffn_gate", "mlp.up_proj", "ffn_up", "mlp.down_proj", "ffn_down",
)

func readTensors(dir string, c config) ([]tensor, error) {
	paths, _ := filepath.Glob(filepath.Join(dir, "*.safetensors"))
	if len(paths) == 0 {
		return nil, fmt.Errorf("%s holds no .safetensors file", dir)
	}
	var all []tensor
	for _, path := range paths {
		some, err := readShard(path, c)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		all = append(all, some...)
	}
	return all, nil
}

// readShard leaves the file open, for its tensors to read from.
func readShard(path string, c config) ([]tensor, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	var length int64
	if err := binary.Read(f, binary.LittleEndian, &length); err != nil {
		return nil, err
	}
	var header map[string]struct {
		Dtype   string
		Shape   []int
		Offsets [2]int64 `json:"data_offsets"`
	}
	if err := json.NewDecoder(io.LimitReader(f, length)).Decode(&header); err != nil {
		return nil, err
	}
	delete(header, "__metadata__")
	var tensors []tensor
	for _, name := range slices.Sorted(maps.Keys(header)) {
		h := header[name]
		t := tensor{name: rename.Replace(name), data: io.NewSectionReader(f, 8+length+h.Offsets[0], h.Offsets[1]-h.Offsets[0])}
		switch {
		case h.Dtype == "BF16" && len(h.Shape) == 1:
			t.rows, t.columns = 1, h.Shape[0]
		case h.Dtype == "BF16" && len(h.Shape) == 2 && h.Shape[1]%block == 0:
			t.rows, t.columns = h.Shape[0], h.Shape[1]
		default:
			return nil, fmt.Errorf("%s is %s %v, which cannot be converted", name, h.Dtype, h.Shape)
		}
		switch {
		case strings.Contains(name, ".q_proj."):
			t.heads = int(c.Heads)
		case strings.Contains(name, ".k_proj."):
			t.heads = int(c.KVHeads)
		}
		tensors = append(tensors, t)
	}
	return tensors, nil
}

// row reads row i, in GGUF's order: the two halves of each head are interleaved.
func (t tensor) row(i int) ([]float32, error) {
	if t.heads > 0 {
		size := t.rows / t.heads
		i = i/size*size + i%2*size/2 + i%size/2
	}
	raw := make([]byte, 2*t.columns)
	if _, err := t.data.ReadAt(raw, int64(i)*int64(len(raw))); err != nil {
		return nil, fmt.Errorf("%s: %w", t.name, err)
	}
	row := make([]float32, t.columns)
	for j := range row {
		row[j] = math.Float32frombits(uint32(binary.LittleEndian.Uint16(raw[2*j:])) << 16)
	}
	return row, nil
}
