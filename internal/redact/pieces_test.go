package redact_test

import (
	"strings"
	"testing"

	"ccs/internal/redact"
)

func TestAPieceNeverEndsInASecretOrBeforeItsValue(t *testing.T) {
	const secret = "the password is " + "tulip47harbor"
	for before := 0; before < len(secret); before += 7 {
		text := strings.Repeat("é", (redact.PieceBytes-before)/2-1) + ". " + secret + " and" + strings.Repeat("é", redact.PieceBytes/8)
		var masked []string
		for piece := range redact.Pieces(text) {
			masked = append(masked, new(redact.Masker).Mask(piece))
		}
		if len(masked) != 2 || strings.Join(masked, "") != strings.Replace(text, "tulip47harbor", redact.Mask, 1) {
			t.Errorf("with %d bytes of the secret before the cut, the %d pieces are masked wrongly", before, len(masked))
		}
	}
}
