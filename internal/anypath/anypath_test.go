package anypath_test

import (
	"path/filepath"
	"strings"
	"testing"

	"ccs/internal/anypath"
	. "ccs/internal/fixture"
)

func TestRebaseKeepsTailsAndSparesNeighbours(t *testing.T) {
	for _, test := range []struct{ path, from, to, want string }{
		{path: "/a/api/sub", from: "/a/api", to: "/b", want: "/b/sub"},
		{path: "/a/api-docs", from: "/a/api", to: "/b", want: "/a/api-docs"},
		{path: "/x", from: "/", to: "/b", want: "/b/x"},
		{path: "/a/x", from: "/a", to: "/", want: "/x"},
		{path: `c:\Users\X\app\src\ui`, from: `C:\Users\x\app`, to: "/b", want: "/b/src/ui"},
		{path: "/a/src", from: "/a", to: `D:\b`, want: `D:\b\src`},
		{path: `/a/back\slash`, from: "/a", to: "/b", want: `/b/back\slash`},
	} {
		got, inside := anypath.Rebase(test.path, test.from, test.to)
		Equal(t, got, test.want)
		Equal(t, inside, test.want != test.path)
	}
}

func TestWithinIgnoresCaseOnlyOnWindows(t *testing.T) {
	for _, test := range []struct {
		dir, path, tail string
		inside          bool
	}{
		{dir: "/a/", path: "/a", inside: true},
		{dir: "/a", path: "/a/b/c/", tail: "b/c", inside: true},
		{dir: "/a", path: "/A/b"},
		{dir: "/a/b", path: "/a"},
		{dir: "", path: "/a"},
		{dir: `C:\App`, path: "c:/app/Src", tail: "Src", inside: true},
		{dir: `\\host\share`, path: `\\HOST\share\a\b`, tail: "a/b", inside: true},
		{dir: `C:\app`, path: `D:\app`},
	} {
		tail, inside := anypath.Within(test.dir, test.path)
		Equal(t, tail, test.tail)
		Equal(t, inside, test.inside)
	}
}

func TestABackslashSeparatesOnlyInAWindowsPath(t *testing.T) {
	for _, test := range []struct{ path, parts, base string }{
		{path: `/a//b\c/`, parts: `a b\c`, base: `b\c`},
		{path: `C:\a/b\`, parts: "C: a b", base: "b"},
		{path: "/", parts: "", base: "/"},
	} {
		Equal(t, strings.Join(anypath.Parts(test.path), " "), test.parts)
		Equal(t, anypath.Base(test.path), test.base)
	}
}

func TestAbsolutePathsOfEverySystemAreKnown(t *testing.T) {
	for path, want := range map[string]bool{"/a": true, `C:\a`: true, `\\host\a`: true, "a/b": false, "~/a": false, "": false} {
		Equal(t, anypath.IsAbs(path), want)
	}
}

func TestExpandTakesOnlyABareTildeForTheHome(t *testing.T) {
	w := New(t)
	dir := w.Dir("work")
	t.Chdir(dir)
	for typed, want := range map[string]string{
		"~":      w.Root,
		"~/code": filepath.Join(w.Root, "code"),
		"~jo":    filepath.Join(dir, "~jo"),
		"a/../b": filepath.Join(dir, "b"),
	} {
		got, err := anypath.Expand(typed)
		Must(t, err)
		Equal(t, got, want)
	}
	_, err := anypath.Expand("")
	Fails(t, err, "the path is empty")
}
