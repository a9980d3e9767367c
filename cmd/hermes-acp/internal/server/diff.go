package server

import (
	"strconv"
	"strings"

	"github.com/coder/acp-go-sdk"
)

// A hunk is a changed part of a file, with some lines around it.
type hunk struct {
	line          int // where it begins in the new file, from 1
	before, after string
	creates       bool // the file was missing or empty
}

// parseDiff returns the hunks of a unified diff of one file, or nil if diff is anything else.
func parseDiff(diff string) (hunks []hunk) {
	if !strings.HasPrefix(diff, "--- ") {
		return nil
	}
	for _, part := range strings.Split(diff, "\n@@ -")[1:] {
		ranges, body, _ := strings.Cut(part, " @@\n")
		oldRange, newRange, _ := strings.Cut(ranges, " +")
		start, _, _ := strings.Cut(newRange, ",")
		line, err := strconv.Atoi(start)
		before, after, ok := sides(body)
		if err != nil || !ok {
			return nil
		}
		hunks = append(hunks, hunk{line: max(line, 1), before: before, after: after, creates: oldRange == "0,0"})
	}
	return hunks
}

// sides returns the old and the new text in the lines of a hunk.
func sides(body string) (before, after string, ok bool) {
	var old, changed strings.Builder
	lines := strings.Split(strings.TrimSuffix(body, "\n"), "\n")
	for i, line := range lines {
		if line == "" || !strings.Contains(` -+\`, line[:1]) {
			return "", "", false
		}
		mark, text := line[0], line[1:]
		if i+1 == len(lines) || !strings.HasPrefix(lines[i+1], `\`) { // which says "No newline at end of file"
			text += "\n"
		}
		if mark == ' ' || mark == '-' {
			old.WriteString(text)
		}
		if mark == ' ' || mark == '+' {
			changed.WriteString(text)
		}
	}
	return old.String(), changed.String(), true
}

func diffContent(path string, hunks []hunk) (content []acp.ToolCallContent) {
	for _, h := range hunks {
		if h.creates {
			content = append(content, acp.ToolDiffContent(path, h.after))
		} else {
			content = append(content, acp.ToolDiffContent(path, h.after, h.before))
		}
	}
	return content
}
