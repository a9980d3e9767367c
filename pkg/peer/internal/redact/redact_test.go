package redact

import (
	"strings"
	"testing"
)

func TestText(t *testing.T) {
	random := strings.Repeat("aB3", 12)
	for _, c := range []struct{ before, secret, after, name string }{
		{"key ", "sk-ant-api03-" + random + "-x_Y", ".", "key"},
		{`İİ\n`, "ghp_" + random, `\n`, "key"},
		{"id=", "AKIA" + strings.Repeat("A7", 8), "", "key"},
		{"Cookie: s=", "eyJ" + random + ".eyJ" + random + "." + random, ";", "token"},
		{"-H 'Authorization: Bearer ", random, "'", "token"},
		{"Authorization: Basic ", "dXNlcjpwdw==", "", "token"},
		{"redis://:", "letmein", "@db/0", "password"},
		{"curl -s -u bob:", "letmein", " example.org", "password"},
		{"mysqldump -u root -p", "letmein", " shop", "password"},
		{"sshpass -p '", "letmein", "' ssh db", "password"},
		{"docker login --password ", "letmein", "", "password"},
		{"PGPASSWORD=", "letmein", " psql", "password"},
		{"aws_secret_access_key = ", "wJal/" + random, "\n", "password"},
		{`{"apiKey": "`, random, `"}`, "password"},
		{"my password is ", "hunter22", ", ok?", "password"},
		{"a\n", "-----BEGIN RSA PRIVATE KEY-----\n" + random + "\n-----END RSA PRIVATE KEY-----", "\nb", "private-key"},
		{"", "-----BEGIN PRIVATE KEY-----\n" + random + "\n" + random, "", "private-key"},
	} {
		want := c.before + "[secret:" + c.name + "]" + c.after
		if got := Text(c.before + c.secret + c.after); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	for _, plain := range []string{
		"[secret:OPENAI2_KEY]", "TOKEN=[secret:A1_TOKEN]", "TOKEN=$GITHUB_TOKEN", "token = readToken()", "max_tokens: 4096",
		"curl -u bob:$PASS", "mysql -p shop", "mysql -e x; find . -print", "login --password --verbose",
		"task-" + random, "https://example.org:8080/a@b", "the password is wrong", "-----BEGIN CERTIFICATE-----",
	} {
		if got := Text(plain); got != plain {
			t.Errorf("%q became %q", plain, got)
		}
	}
}
