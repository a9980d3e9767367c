package cmdtest

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// Site is the script command "site DIR". It serves DIR at $DIR_URL, which is
// http://$DIR_HOST, and notes each request as a line of DIR.log. A file may
// hold "REDIRECT URL", "STATUS N", "STALL" or "ENDLESS" in place of a body.
// The file named "any" answers for those that are missing.
func Site(ts *testscript.TestScript, _ bool, args []string) {
	dir := ts.MkAbs(args[0])
	log, err := os.OpenFile(dir+".log", os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	ts.Check(err)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		sent, _ := io.ReadAll(r.Body)
		key := r.Header.Get("Authorization") + r.Header.Get("X-Subscription-Token") + r.Header.Get("X-Api-Key")
		fmt.Fprintf(log, "%s %s key=%s %s\n", r.Method, r.URL, key, sent)
		body, err := os.ReadFile(filepath.Join(dir, filepath.Clean(r.URL.Path)))
		if err != nil {
			body, err = os.ReadFile(filepath.Join(dir, "any"))
		}
		switch verb, rest, _ := strings.Cut(strings.TrimSpace(string(body)), " "); {
		case err != nil:
			http.NotFound(w, r)
		case verb == "REDIRECT":
			http.Redirect(w, r, rest, http.StatusFound)
		case verb == "STATUS":
			status, _ := strconv.Atoi(rest)
			w.WriteHeader(status)
		case verb == "STALL":
			<-r.Context().Done()
		case verb == "ENDLESS":
			for err == nil {
				_, err = io.WriteString(w, strings.Repeat("and so on\n", 1000))
			}
		default:
			_, _ = w.Write(body)
		}
	}))
	ts.Defer(func() {
		server.CloseClientConnections()
		server.Close()
		_ = log.Close()
	})
	ts.Setenv(strings.ToUpper(args[0])+"_URL", server.URL)
	ts.Setenv(strings.ToUpper(args[0])+"_HOST", server.Listener.Addr().String())
}
