package hub

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"errors"
	"testing"

	"hermes/pkg/exit"
)

func TestNothingLeavesAnArchive(t *testing.T) {
	for _, h := range []tar.Header{
		{Name: "../out"}, {Name: "/out"}, {Name: `a\..\..\out`}, {Name: "pipe", Typeflag: tar.TypeFifo},
		{Name: "hard", Typeflag: tar.TypeLink, Linkname: "../out"},
	} {
		var b bytes.Buffer
		w := tar.NewWriter(&b)
		if err := errors.Join(w.WriteHeader(&h), w.Close()); err != nil {
			t.Fatal(err)
		}
		if _, err := unpack("a.tar", b.Bytes()); exit.Of(err) != exit.Refused {
			t.Errorf("%s: got %v, want a refusal", h.Name, err)
		}
	}
}

func TestZip(t *testing.T) {
	var b bytes.Buffer
	w := zip.NewWriter(&b)
	_, first := w.Create(`tea\SKILL.md`)
	_, second := w.Create("__MACOSX/tea/._SKILL.md")
	if err := errors.Join(first, second, w.Close()); err != nil {
		t.Fatal(err)
	}
	if files, err := unpack("a.skill", b.Bytes()); err != nil || len(files) != 1 || files.Skills()[0] != "tea" {
		t.Errorf("got %v, %v", files, err)
	}
	if _, err := unpack("a.skill", b.Bytes()[:60]); exit.Of(err) != exit.Usage {
		t.Errorf("a cut archive: got %v", err)
	}
}
