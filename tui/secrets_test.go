package tui

import (
	"strings"
	"testing"

	. "ccs/internal/fixture"
)

func TestSecretsAreListedReadAndDismissed(t *testing.T) {
	const value = "tulip-47-" + "harbor"
	d := drive(t, demoWorld(t)).press("K").sees("Secrets", "2 secrets", "Renew staging certificates", "Rotate each")
	Equal(t, strings.Contains(d.screen(), value), false)
	d.fitsEverySize()
	d.press("G", "enter").sees(value)
	d.press("esc").sees("2 secrets").press("d").sees("1 secret, 1 dismissed")
	d.press(".").sees("Dismissed secrets", "1 secret").press("d").sees("No dismissed secrets")
	d.press(".").sees("2 secrets")
}

func TestASecretIsScrubbedOnlyAfterAYes(t *testing.T) {
	const value = "tulip-47-" + "harbor"
	d := drive(t, demoWorld(t)).press("K").sees("2 secrets")
	d.press("G", "x").sees("Scrub for good?", "1 file of 1 session").press("n")
	Contains(t, d.Tree().Text(), value)
	d.press("x").sees("Scrub for good?").press("y").sees("Scrubbed 1 file of 1 session", " 1 secret ")
	Equal(t, strings.Contains(d.Tree().Text(), value), false)
}
