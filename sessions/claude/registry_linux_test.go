package claude_test

import (
	"os"
	"strings"
	"testing"

	. "ccs/internal/fixture"
)

func TestRunningNeedsALivePidWithTheSameStartTime(t *testing.T) {
	w := New(t)
	stat, err := os.ReadFile("/proc/self/stat")
	Must(t, err)
	state := func() string {
		if process := w.Home.ReadRegistry().Blocking("id"); process != nil {
			return process.State()
		}
		return "stopped"
	}
	entry := w.Register("id", `,"procStart":"`+strings.Fields(string(stat))[21]+`"`)
	Equal(t, state(), "busy")
	w.Register("id", `,"procStart":"1"`)
	Equal(t, state(), "stopped")
	w.Write(entry, `{"pid":99999999,"sessionId":"id"}`)
	Equal(t, state(), "stopped")
	w.Write(entry, `{"pid":99999999,"sessionId":"id","pidDomain":"linux:other:pid:[1]"}`)
	Equal(t, state(), "unknown")
	w.Write(entry, `{"pid":`)
	Equal(t, state(), "unknown")
}
