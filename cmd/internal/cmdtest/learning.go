package cmdtest

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"hermes/share"
)

// kinds are the requests that learning makes, by the prompt that each begins with.
var kinds = map[string]string{
	"listen": "listen", "confirm": "confirm", "confirm-small": "confirm", "compare-small": "confirm", "listen-correction": "confirm",
	"learn-review": "review", "learn-consolidate": "review", "rule-draft": "rule",
}

// kindOf returns listen, confirm, review or rule, or "" for a request that is no part of learning.
func kindOf(body []byte) string {
	for prompt, kind := range kinds {
		if firstLine, _, _ := strings.Cut(share.Prompt(prompt), "\n"); bytes.Contains(body, []byte(firstLine)) {
			return kind
		}
	}
	return ""
}

// withoutExamples returns the part of a request that a reply's When is looked for in.
func withoutExamples(kind string, body []byte, r request) string {
	if kind == "" || kind == "review" {
		return string(body)
	}
	return r.messages[len(r.messages)-1].content
}

// nothingToLearn is the answer to a request of learning's that the script has no reply for.
func nothingToLearn(kind string, r request) string {
	if kind != "listen" {
		return "Nothing."
	}
	labels := map[string]string{}
	for _, sentence := range r.required {
		labels[sentence] = "task"
	}
	answer, _ := json.Marshal(labels)
	return string(answer)
}

// learningEnds waits until no hermes-learn has work/home as its home, and reports whether that came about.
func learningEnds(work string) bool {
	return Eventually(func() bool {
		return !slices.ContainsFunc(survivors(filepath.Join(work, "home")), func(command string) bool {
			return strings.Contains(command, "hermes-learn\x00")
		})
	})
}
