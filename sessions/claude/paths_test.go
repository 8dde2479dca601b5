package claude_test

import (
	"path/filepath"
	"strings"
	"testing"

	"ccs/internal/anypath"
	. "ccs/internal/fixture"
	"ccs/sessions/claude"
)

func TestFolderNamesAreTheClients(t *testing.T) {
	for path, want := range map[string]string{
		"my.app_v2 (old)":                        "-srv-enc-my-app-v2--old-",
		"项目":                                     "-srv-enc---",
		"a😀b":                                    "-srv-enc-a--b",
		"n2/cafe\u0301":                          "-srv-enc-n2-cafe-",
		strings.Repeat("a", 191):                 "-srv-enc-" + strings.Repeat("a", 191),
		strings.Repeat("a", 192):                 "-srv-enc-" + strings.Repeat("a", 191) + "-rb88nw",
		"项目😀/" + strings.Repeat("x", 200):        "-srv-enc------" + strings.Repeat("x", 186) + "-68d1id",
		"cafe\u0301/" + strings.Repeat("y", 200): "-srv-enc-cafe--" + strings.Repeat("y", 185) + "-o9ddzb",
	} {
		Equal(t, claude.FolderName("/srv/enc/"+path), want)
	}
}

func TestRebaseKeepsTailsAndSparesNeighbours(t *testing.T) {
	for _, c := range [][4]string{
		{"/a/api/sub", "/a/api", "/b", "/b/sub"},
		{"/a/api-docs", "/a/api", "/b", "/a/api-docs"},
		{"/x", "/", "/b", "/b/x"},
		{"/a/x", "/a", "/", "/x"},
		{`c:\Users\X\app\src\ui`, `C:\Users\x\app`, "/b", "/b/src/ui"},
		{"/a/src", "/a", `D:\b`, `D:\b\src`},
		{`/a/back\slash`, "/a", "/b", `/b/back\slash`},
	} {
		got, _ := anypath.Rebase(c[0], c[1], c[2])
		Equal(t, got, c[3])
	}
}

func TestTheVariableIsImplicitOnlyWhereTheClientWouldFindTheDirWithoutIt(t *testing.T) {
	w := New(t)
	standard := filepath.Join(w.Root, ".claude")
	for _, c := range []struct {
		flag, variable string
		want           claude.Home
	}{
		{"", "", claude.Home{Dir: standard, Implicit: true}},
		{"~/.claude/", "", claude.Home{Dir: standard, Implicit: true}},
		{standard, w.Home.Dir, claude.Home{Dir: standard, Implicit: true}},
		{"", standard, claude.Home{Dir: standard}},
		{"", w.Home.Dir, w.Home},
		{"~/data", standard, w.Home},
	} {
		t.Setenv(claude.ConfigDirVariable, c.variable)
		home, err := claude.FindHome(c.flag)
		Must(t, err)
		Equal(t, home, c.want)
	}
}
