package claude

import "testing"

func TestAProcessOfAnotherWindowsHostIsNotOurs(t *testing.T) {
	for domain, want := range map[string]bool{
		"win32:DESK": true, "win32:desk": true, "win32:DESK2": false, "win32:": false, "darwin": false,
	} {
		if got := isWindowsHost(domain, "Desk"); got != want {
			t.Errorf("%s: got %v, want %v", domain, got, want)
		}
	}
}

func TestOnlyMacOSComposesDirectories(t *testing.T) {
	const decomposed, composed = "/code/cafe\u0301", "/code/caf\u00e9"
	for system, want := range map[string]string{"darwin": composed, "linux": decomposed, "windows": decomposed} {
		if got := AsRecorded(decomposed, system); got != want {
			t.Errorf("%s: got %+q, want %+q", system, got, want)
		}
	}
}

func TestWindowsProjectsAreFoundHoweverTheyAreSpelled(t *testing.T) {
	for _, key := range []string{`C:/code/my.app`, `c:/Code/my.app`, `C:\\code\\my.app`} {
		state := State(`{"projects":{"` + key + `":{"trusted":true}}}`)
		copied, err := state.WithProject(`D:\new\my.app`, state.Project(`C:\code\my.app`))
		if want := State(`{"projects":{"` + key + `":{"trusted":true},"D:/new/my.app":{"trusted":true}}}`); err != nil || copied != want {
			t.Errorf("got %s (%v), want %s", copied, err, want)
		}
		if undone, err := copied.WithProject(`D:\new\my.app`, ""); err != nil || undone != state {
			t.Errorf("got %s (%v), want %s", undone, err, state)
		}
	}
}
