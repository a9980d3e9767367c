package main

import (
	"net/http"
	"net/http/httptest"
	"strconv"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"hermes/cmd/internal/cmdtest"
)

func TestScripts(t *testing.T) {
	cmdtest.Scripts(t, "skill", cmdtest.Commands{"serve": serve, "days": days})
}

// serve is "serve DIR", at $URL.
func serve(ts *testscript.TestScript, _ bool, args []string) {
	server := httptest.NewServer(http.FileServer(http.Dir(ts.MkAbs(args[0]))))
	ts.Defer(server.Close)
	ts.Setenv("URL", server.URL)
}

// days is "days N", which sets $THEN to that many days from now.
func days(ts *testscript.TestScript, _ bool, args []string) {
	n, err := strconv.Atoi(args[0])
	ts.Check(err)
	ts.Setenv("THEN", time.Now().UTC().AddDate(0, 0, n).Format(time.RFC3339))
}
