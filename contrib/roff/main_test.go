package main

import "testing"

func TestConvert(t *testing.T) {
	got := convert([]byte("# x(1)\n\n## NAME\n\n.env is `a\\b` or --§\n\n```sh\n.hidden 'q'\n```\n\n| A | B | C |\n|---|---|---|\n| a | | c |\n"))
	const want = `.SH NAME
\&.env is \fBa\eb\fR or \-\-\[u00A7]
.PP
.RS 2
.nf
\&.hidden \(aqq\(aq
.fi
.RE
.TP 4
\&a
\fIC:\fR c
`
	if got != want {
		t.Errorf("got:\n%s", got)
	}
}
