package redact_test

import (
	"strings"
	"testing"

	. "ccs/internal/fixture"
	"ccs/internal/redact"
)

func TestSecretsAreMaskedOnce(t *testing.T) {
	const body = "Zq8x" // Repeated, so that no line here looks like a real key.
	long := strings.Repeat(body, 10)
	for _, text := range []string{
		"sk-ant-api03-" + long, "key is sk-proj-" + long + ".", `"a\nsk-ant-` + long + `"`, "ghp_" + long,
		"github_pat_" + long, "xoxb-12-" + long,
		"sk_live_" + long, "AIza" + long, "eyJ" + long + ".eyJ" + long + "." + long, "Authorization: Bearer " + long,
		"postgres://app:" + long + "@db/x", "AWS_SECRET_ACCESS_KEY=" + long, `{"apiKey": "` + long + `"}`,
		"export ANTHROPIC_API_KEY='sk-ant-" + long + "'",
		"DB_PASSWORD=" + body, `password: "` + body + `"`,
		"-----BEGIN RSA PRIVATE KEY-----\n" + long + "\n-----END RSA PRIVATE KEY----- after",
		"     1→-----BEGIN OPENSSH PRIVATE KEY-----\n     2→" + long,
	} {
		var m redact.Masker
		Lacks(t, m.Mask(text), body)
		Equal(t, m.Count, 1)
	}
	Equal(t, new(redact.Masker).Mask("id AKIA"+strings.Repeat("Q7", 8)+" here"), "id [REDACTED] here")
	Equal(t, new(redact.Masker).MaskValue("api_token", long), redact.Mask)
}

func TestCodeAndProseStay(t *testing.T) {
	for _, text := range []string{
		"token = getToken(user1)", "the task-management-system-overview-page", "password = request.password", "API_KEY=${API_KEY}",
		"max_tokens: 128000000", "https://example.com:8080/a@b", "Basic understanding-of-everything",
		"-----BEGIN PUBLIC KEY-----", "key: value",
	} {
		Equal(t, new(redact.Masker).Mask(text), text)
	}
}
