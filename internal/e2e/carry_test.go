//go:build e2e

package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	. "ccs/internal/fixture"
	"ccs/internal/mockapi"
)

func TestCarryByBundle(t *testing.T) {
	t.Parallel()
	laptop := newUser(t)
	desktop := newUser(t)
	old := laptop.Dir("code/app")
	moved := desktop.Dir("work/app")
	laptop.api.On("the first words", mockapi.Call("Bash", "command", "seq 40000"))
	id := laptop.ask(old, "the first words")
	bundle := filepath.Join(laptop.Root, "app.ccsbundle")
	laptop.ccs("export", "--project", old, "--format", "bundle", "--output", bundle)
	laptop.run(laptop.Dir("by-hand"), "sh", "-c", "zstd -dc ../app.ccsbundle | tar -x && sha256sum -c SHA256SUMS")

	Contains(t, desktop.ccs("import", bundle, "--map", old+"="+moved), "Imported")
	sent := desktop.resumedHistory(id)
	Contains(t, sent, "the first words", filepath.Dir(desktop.list()[0].Path)+"/"+id+"/tool-results/")
	Equal(t, desktop.list()[0].Dir, moved)
}

func TestCarryBySync(t *testing.T) {
	t.Parallel()
	laptop := newUser(t)
	desktop := newUser(t)
	remote := t.TempDir()
	first := laptop.ask(laptop.Dir("code/app"), "the first words")
	second := laptop.ask(laptop.Dir("code/lib"), "the other words")
	laptop.ccs("setup")
	laptop.ccs("sync", remote, "--yes")
	laptop.ccs("settings", "auto_sync", "on")
	// Both homes are on one disk, so the first one's directories have to be out of sight.
	laptop.run(laptop.Root, "mv", "code", "hidden")
	desktop.terminal(desktop.Root, "ccs sync "+remote).await("travel unmasked").enter("y").await("received 2")
	Contains(t, desktop.ccs("search", "first words"), first)

	desktop.Dir("work/lib")
	term := desktop.terminal(desktop.Root, "ccs resume "+first).await("to which directory?")
	term.enter(desktop.Dir("work/app")).await("the first words").ready()
	term.say("said on the other machine").exit()
	Contains(t, desktop.resumedHistory(second), "the other words")
	desktop.ccs("sync")

	laptop.run(laptop.Root, "mv", "hidden", "code")
	laptop.ask(laptop.Dir("code/app"), "a session that ends")
	laptop.eventually("the automatic sync", func() bool {
		return strings.Contains(laptop.ccs("export", first), "said on the other machine")
	})
	Contains(t, laptop.resumedHistory(first), "the first words", "said on the other machine")
	Equal(t, len(laptop.list()), 3)
}
