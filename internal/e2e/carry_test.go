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
	a, b := newUser(t), newUser(t)
	old, moved := a.Dir("code/app"), b.Dir("work/app")
	a.api.On("the first words", mockapi.Call("Bash", "command", "seq 40000"))
	id := a.ask(old, "the first words")
	bundle := filepath.Join(a.Root, "app.ccsbundle")
	a.ccs("export", "--project", old, "--format", "bundle", "--output", bundle)
	a.run(a.Dir("by-hand"), "sh", "-c", "zstd -dc ../app.ccsbundle | tar -x && sha256sum -c SHA256SUMS")

	Contains(t, b.ccs("import", bundle, "--map", old+"="+moved), "Imported")
	sent := b.memoryOf(id)
	Contains(t, sent, "the first words", filepath.Dir(b.list()[0].Path)+"/"+id+"/tool-results/")
	Equal(t, b.list()[0].Dir, moved)
}

func TestCarryBySync(t *testing.T) {
	t.Parallel()
	a, b, remote := newUser(t), newUser(t), t.TempDir()
	first, second := a.ask(a.Dir("code/app"), "the first words"), a.ask(a.Dir("code/lib"), "the other words")
	a.ccs("setup")
	a.ccs("sync", remote, "--yes")
	a.ccs("settings", "auto_sync", "on")
	// Both homes are on one disk, so the first one's directories have to be out of sight.
	a.run(a.Root, "mv", "code", "hidden")
	b.terminal(b.Root, "ccs sync "+remote).await("travel unmasked").enter("y").await("received 2")
	Contains(t, b.ccs("search", "first words"), first)

	b.Dir("work/lib")
	term := b.terminal(b.Root, "ccs resume "+first).await("to which directory?").enter(b.Dir("work/app")).await("the first words").ready()
	term.say("said on the other machine").exit()
	Contains(t, b.memoryOf(second), "the other words")
	b.ccs("sync")

	a.run(a.Root, "mv", "hidden", "code")
	a.ask(a.Dir("code/app"), "a session that ends")
	a.eventually("the automatic sync", func() bool { return strings.Contains(a.ccs("export", first), "said on the other machine") })
	Contains(t, a.memoryOf(first), "the first words", "said on the other machine")
	Equal(t, len(a.list()), 3)
}
