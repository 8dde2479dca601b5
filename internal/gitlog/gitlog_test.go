package gitlog_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"ccs/internal/disk"
	. "ccs/internal/fixture"
	"ccs/internal/gitlog"
)

const poem = "the first line of the poem\nthe second line of the poem\nthe third line of the poem\nthe fourth line of the poem\n"

func changesOf(t *testing.T, dir, name string) string {
	t.Helper()
	repository, err := gitlog.Open(t.Context(), dir)
	Must(t, err)
	commit, err := repository.Commit(t.Context(), name)
	Must(t, err)
	changes, err := repository.Changes(t.Context(), commit)
	Must(t, err)
	return fmt.Sprint(changes)
}

// historyOf gives a file's earlier names, and the subject of each line's commit.
func historyOf(t *testing.T, dir, path string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(dir, path))
	Must(t, err)
	lines := gitlog.SplitLines(string(content))
	history, err := gitlog.Repository{Root: dir}.History(t.Context(), path, lines, 1, len(lines))
	Must(t, err)
	var subjects []string
	for _, line := range lines {
		if commit := history.Commits[line.Number]; commit != nil {
			subjects = append(subjects, commit.Subject)
		} else {
			subjects = append(subjects, "-")
		}
	}
	return fmt.Sprint(history.EarlierPaths, subjects)
}

func TestChangesOfRootMergeAndRename(t *testing.T) {
	r := NewGitRepository(t, New(t), "api")
	r.Write("a.txt", "\uFEFFone\r\n++ b/two\r\n-- three")
	r.Write("logo.png", "text first\n\x00\x01\n")
	r.Write("poem.txt", poem)
	root := r.Commit("root")
	Contains(t, changesOf(t, r.Dir, root), "{a.txt  [{1 one} {2 ++ b/two} {3 -- three}] [] false}", "{logo.png  [] [] true}")

	r.Git("switch", "-c", "topic")
	r.Git("rm", "a.txt", "poem.txt")
	r.Write("docs/verse.txt", strings.Replace(poem, "third", "3rd", 1))
	r.Commit("rename")
	const renamed = "[{a.txt  [] [{1 one} {2 ++ b/two} {3 -- three}] false} " +
		"{docs/verse.txt poem.txt [{3 the 3rd line of the poem}] [{3 the third line of the poem}] false}]"
	Equal(t, changesOf(t, filepath.Join(r.Dir, "docs"), "HEAD"), renamed)

	r.Git("switch", "main")
	r.Write("other.txt", "other\n")
	r.Commit("other")
	r.Git("merge", "--no-edit", "topic")
	Equal(t, changesOf(t, r.Dir, "HEAD"), renamed)
	r.Git("clone", "--bare", ".", "../bare.git")
	Equal(t, changesOf(t, filepath.Join(r.Dir, "../bare.git"), "main"), renamed)
	Equal(t, changesOf(t, r.Dir, r.Commit("empty")), "[]")
}

func TestAnyNameOfACommit(t *testing.T) {
	r := NewGitRepository(t, New(t), "api")
	r.Write("poem.txt", poem)
	hash := r.Commit("Añade the poem")
	r.Git("tag", "-a", "-m", "A release", "v1")
	r.Commit("later")
	repository := gitlog.Repository{Root: r.Dir}
	for _, name := range []string{hash, hash[:7], strings.ToUpper(hash[:9]), "v1", "HEAD~1", "@^", "main@{1}", ":/the poem"} {
		commit, err := repository.Commit(t.Context(), name)
		Must(t, err)
		Equal(t, commit.Hash+commit.Subject, hash+"Añade the poem")
		Equal(t, commit.AuthoredAt.IsZero() || commit.CommittedAt.IsZero(), false)
	}
	written := filepath.Join(r.Dir, "written")
	unknown := []string{
		"", "nope", "HEAD~9", "HEAD^{tree}", "HEAD:poem.txt", "@{u}", "v1..main", "v1\nmain", "--all", "--output=" + written,
		strings.Repeat("1", len(hash)),
	}
	for _, name := range unknown {
		if _, err := repository.Commit(t.Context(), name); !errors.Is(err, gitlog.ErrUnknownCommit) {
			t.Errorf("%q gave %v", name, err)
		}
	}
	Equal(t, disk.Exists(written), false)
}

func TestOddFileNames(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no such names")
	}
	r := NewGitRepository(t, New(t), "api")
	earlier := "plain"
	r.Write(earlier, poem)
	r.Commit("first")
	for _, name := range []string{"a b/c d.txt", "日本.txt", `"q".txt`, "tab\tand\nline", `back\slash`, "-p", ":(glob)*", "`x`", "end "} {
		Must(t, os.Remove(filepath.Join(r.Dir, earlier)))
		r.Write(name, poem)
		Equal(t, changesOf(t, r.Dir, r.Commit("move")), fmt.Sprintf("[{%s %s [] [] false}]", name, earlier))
		Contains(t, historyOf(t, r.Dir, name), "["+earlier, "plain] [first first first first]")
		r.Write(name+"2", "new\n")
		Equal(t, changesOf(t, r.Dir, r.Commit("add")), fmt.Sprintf("[{%s2  [{1 new}] [] false}]", name))
		earlier = name
	}
}

func TestHistoryFollowsWhatIsNotCommitted(t *testing.T) {
	r := NewGitRepository(t, New(t), "api")
	r.Write("a.txt", poem)
	Equal(t, historyOf(t, r.Dir, "a.txt"), "[] [- - - -]")
	r.Commit("first")
	r.Git("mv", "a.txt", "b.txt")
	Equal(t, historyOf(t, r.Dir, "b.txt"), "[a.txt] [first first first first]")
	r.Write("b.txt", poem+"a fifth\n")
	r.Commit("second")
	Must(t, os.Remove(filepath.Join(r.Dir, "b.txt")))
	r.Write("c.txt", strings.ReplaceAll("a title\n"+poem+"a fifth\n", "\n", "\r\n"))
	Equal(t, historyOf(t, r.Dir, "c.txt"), "[b.txt a.txt] [- first first first first second]")
	r.Write("d.txt", "something else\n")
	Equal(t, historyOf(t, r.Dir, "d.txt"), "[] [-]")
}

func TestSettingsChangeNothingAndStartNothing(t *testing.T) {
	w := New(t)
	r := NewGitRepository(t, w, "api")
	r.Write("é.txt", poem)
	r.Commit("first")
	r.Git("rm", "é.txt")
	r.Write("docs/ü.txt", "a title\n"+poem+"a fifth\n")
	r.Commit("segundo ñ")
	r.Git("mv", "docs/ü.txt", "docs/moved.txt")
	ask := func() string {
		return changesOf(t, filepath.Join(r.Dir, "docs"), "HEAD") + historyOf(t, r.Dir, "docs/moved.txt")
	}
	plain := ask()
	Contains(t, plain, "{docs/ü.txt é.txt [{1 a title} {6 a fifth}] [] false}", "[docs/ü.txt é.txt] [segundo ñ first")

	started := filepath.Join(w.Root, "started")
	program := fmt.Sprintf("touch '%s'; cat", filepath.ToSlash(started))
	r.Write(".git/info/attributes", "* diff=own filter=own\n")
	settings := map[string]string{
		"core.pager": program, "core.fsmonitor": program, "diff.external": program, "diff.own.command": program,
		"diff.own.textconv": program, "filter.own.clean": program, "filter.own.smudge": program, "diff.own.binary": "true",
		"color.ui": "always", "diff.noprefix": "true", "diff.mnemonicPrefix": "true", "diff.relative": "true", "diff.renames": "false",
		"diff.context": "9", "diff.interHunkContext": "9", "diff.renameLimit": "1", "diff.orderFile": "missing", "core.quotePath": "false",
		"core.abbrev": "5", "core.bigFileThreshold": "1", "i18n.logOutputEncoding": "ISO-8859-1", "format.pretty": "raw",
		"log.showSignature": "true", "log.decorate": "full", "blame.ignoreRevsFile": "missing", "blame.showRoot": "false",
	}
	for key, value := range settings {
		r.Git("config", key, value)
	}
	for name, value := range map[string]string{"GIT_EXTERNAL_DIFF": program, "GIT_DIFF_OPTS": "-u9", "GIT_DIR": w.Root} {
		t.Setenv(name, value)
	}
	Equal(t, ask(), plain)
	Equal(t, disk.Exists(started), false)
}

func TestWithoutARepositoryOrGit(t *testing.T) {
	w := New(t)
	r := NewGitRepository(t, w, "api")
	_, err := gitlog.Open(t.Context(), w.Dir("plain"))
	Equal(t, err, gitlog.ErrNoRepository)
	t.Setenv("PATH", w.Dir("empty"))
	_, err = gitlog.Open(t.Context(), r.Dir)
	Equal(t, err, gitlog.ErrNoGit)
}
