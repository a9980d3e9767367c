// Gguf turns a folder of safetensors weights into the one file that Ollama and
// llama.cpp serve. It exists for contrib/local-model, where a mirror has only
// the original weights: Ollama cannot import SmolLM3 and mistakes SmolLM2's
// tokenizer, and llama.cpp's converter needs PyTorch.
//
//	go run ./contrib/gguf FOLDER >model.gguf
package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
)

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: gguf FOLDER >model.gguf")
		os.Exit(2)
	}
	if err := convert(os.Args[1], bufio.NewWriterSize(os.Stdout, 1<<20)); err != nil {
		fmt.Fprintln(os.Stderr, "gguf:", err)
		os.Exit(1)
	}
}

type config struct {
	Type    string  `json:"model_type"`
	Layers  uint32  `json:"num_hidden_layers"`
	Context uint32  `json:"max_position_embeddings"`
	Width   uint32  `json:"hidden_size"`
	Inner   uint32  `json:"intermediate_size"`
	Heads   uint32  `json:"num_attention_heads"`
	KVHeads uint32  `json:"num_key_value_heads"`
	Theta   float32 `json:"rope_theta"`
	Epsilon float32 `json:"rms_norm_eps"`
	Tokens  uint32  `json:"vocab_size"`
	Begin   uint32  `json:"bos_token_id"`
	End     uint32  `json:"eos_token_id"`
}

// splitters names, as llama.cpp does, the rule by which SmolLM2 (a "llama") and SmolLM3 cut text into words.
var splitters = map[string]string{"llama": "smollm", "smollm3": "smaug-bpe"}

func convert(dir string, out *bufio.Writer) error {
	var c config
	if err := readJSON(filepath.Join(dir, "config.json"), &c); err != nil {
		return err
	}
	if splitters[c.Type] == "" {
		return fmt.Errorf("%s holds a %q model; only SmolLM2 and SmolLM3 are known", dir, c.Type)
	}
	words, err := readVocabulary(filepath.Join(dir, "tokenizer.json"), c.Tokens)
	if err != nil {
		return err
	}
	tensors, err := readTensors(dir, c)
	if err != nil {
		return err
	}
	return write(out, tensors, map[string]any{
		"general.architecture":                       c.Type,
		"general.file_type":                          uint32(mostlyQ8),
		c.Type + ".block_count":                      c.Layers,
		c.Type + ".context_length":                   c.Context,
		c.Type + ".embedding_length":                 c.Width,
		c.Type + ".feed_forward_length":              c.Inner,
		c.Type + ".attention.head_count":             c.Heads,
		c.Type + ".attention.head_count_kv":          c.KVHeads,
		c.Type + ".attention.layer_norm_rms_epsilon": c.Epsilon,
		c.Type + ".rope.freq_base":                   c.Theta,
		"tokenizer.ggml.model":                       "gpt2",
		"tokenizer.ggml.pre":                         splitters[c.Type],
		"tokenizer.ggml.tokens":                      words.tokens,
		"tokenizer.ggml.token_type":                  words.kinds,
		"tokenizer.ggml.merges":                      words.merges,
		"tokenizer.ggml.bos_token_id":                c.Begin,
		"tokenizer.ggml.eos_token_id":                c.End,
	})
}

func readJSON(path string, v any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, v); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}
