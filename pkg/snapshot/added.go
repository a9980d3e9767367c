package snapshot

import (
	"errors"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"

	"hermes/pkg/internal/text"
)

// Added returns the lines that the turn has so far added to each text file that
// is wanted, by its path. If some of the work was not recorded, it says so in an error too.
func (r *Recorder) Added(wanted func(path string) bool) (map[string]string, error) {
	if !r.Wrote() {
		return nil, nil
	}
	if r.delegated { // their records are only in the file
		if err := r.turn.read(); err != nil {
			return nil, err
		}
	}
	w := r.workOf(r.turn)
	changes := changesOf(join(w.certain()))
	existed := map[blobID]bool{}
	for _, c := range changes {
		existed[c.Before.Blob] = true
	}
	blobs := &blobReader{objects: r.objects}
	defer blobs.close()
	added := map[string]string{}
	for _, c := range changes {
		wasMoved := !c.Before.exists() && existed[c.After.Blob]
		if !c.After.isFile() || c.After.Skip != 0 || c.Before.Skip != 0 || wasMoved || !wanted(string(c.Path)) {
			continue
		}
		before, errBefore := textOf(c.Before, blobs)
		after, errAfter := textOf(c.After, blobs)
		if err := errors.Join(errBefore, errAfter); err != nil {
			return nil, err
		}
		if !text.IsBinary(after) {
			added[string(c.Path)] += addedLines(before, after)
		}
	}
	if len(w.lost) > 0 {
		return added, errors.New("there is no record of " + strings.Join(w.lost, ", nor of "))
	}
	return added, nil
}

func textOf(s state, blobs *blobReader) (string, error) {
	if !s.isFile() {
		return "", nil
	}
	b, err := blobs.get(s.Blob)
	return text.Decode(b), err
}

func addedLines(before, after string) string {
	lines := func(s string) []string { return strings.Split(strings.TrimSuffix(s, "\n"), "\n") }
	old, now := lines(before), lines(after)
	var added []string
	for _, d := range lcs.DiffLines(old, now) {
		// lcs gives up on very different texts, and then calls unchanged lines new.
		removed := map[string]int{}
		for _, line := range old[d.Start:d.End] {
			removed[line]++
		}
		added = append(added, slices.DeleteFunc(slices.Clone(now[d.ReplStart:d.ReplEnd]), func(line string) bool {
			removed[line]--
			return removed[line] >= 0
		})...)
	}
	if added == nil {
		return ""
	}
	return strings.Join(added, "\n") + "\n"
}
