package claude_test

import (
	"path/filepath"
	"strings"
	"testing"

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

func TestTheVariableIsImplicitOnlyWhereTheClientWouldFindTheDirWithoutIt(t *testing.T) {
	w := New(t)
	standard := filepath.Join(w.Root, ".claude")
	for _, test := range []struct {
		flag, variable string
		want           claude.Home
	}{
		{want: claude.Home{Dir: standard, Implicit: true}},
		{flag: "~/.claude/", want: claude.Home{Dir: standard, Implicit: true}},
		{flag: standard, variable: w.Home.Dir, want: claude.Home{Dir: standard, Implicit: true}},
		{variable: standard, want: claude.Home{Dir: standard}},
		{variable: w.Home.Dir, want: w.Home},
		{flag: "~/data", variable: standard, want: w.Home},
	} {
		t.Setenv(claude.ConfigDirVariable, test.variable)
		home, err := claude.FindHome(test.flag)
		Must(t, err)
		Equal(t, home, test.want)
	}
}
