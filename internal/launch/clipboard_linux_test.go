package launch_test

import (
	"os"
	"path/filepath"
	"testing"

	. "ccs/internal/fixture"
	"ccs/internal/launch"
)

func TestCopyUsesTheProgramOfTheDesktop(t *testing.T) {
	w := New(t)
	t.Setenv("SSH_CONNECTION", "")
	t.Setenv("SSH_TTY", "")
	t.Setenv("COPIED", w.Path("copied"))
	for _, name := range []string{"wl-copy", "xsel"} {
		script := "#!/bin/sh\nread -r line\necho \"" + name + " $line\" >\"$COPIED\"\n"
		Must(t, os.WriteFile(filepath.Join(w.Dir("bin"), name), []byte(script), 0o700))
	}
	for display, want := range map[string]string{"": "xsel some text\n", "wayland-0": "wl-copy some text\n"} {
		t.Setenv("WAYLAND_DISPLAY", display)
		launch.Copy("some text")
		Equal(t, w.Read("copied"), want)
	}
}
