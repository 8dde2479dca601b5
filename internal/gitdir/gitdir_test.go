package gitdir_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "ccs/internal/fixture"
	"ccs/internal/gitdir"
)

func TestABareRepositoryIsNamedByItsOwnFolder(t *testing.T) {
	w := New(t)
	bare := w.BareRepository("code/api.git", "main")
	feature := w.Worktree(bare, "code/api-feature", "feature")
	main := w.Worktree(bare, "code/api-main", "main")
	info := gitdir.Describe(feature)
	Equal(t, info.Repo+" "+info.Branch, "api feature")
	Equal(t, info.Root, bare)
	Equal(t, gitdir.MainCheckout(bare), main)
	Must(t, os.RemoveAll(main))
	Equal(t, gitdir.MainCheckout(bare), feature)

	nested := w.Worktree(w.BareRepository("code/shop/.bare", "trunk"), "code/shop/trunk", "trunk")
	Equal(t, gitdir.Describe(nested).Repo, "shop")
	Equal(t, gitdir.MainCheckout(w.Dir("code/shop")), nested)
}

// The records of a reftable. shared is how much of the name is the same as in the record before.
func record(shared int, rest string, kind int, value string) string {
	lengthAndKind := len(rest)<<3 | kind
	number := []byte{byte(lengthAndKind)}
	if lengthAndKind >= 0x80 {
		number = []byte{0x80 | byte(lengthAndKind>>7-1), byte(lengthAndKind & 0x7f)}
	}
	return string([]byte{byte(shared)}) + string(number) + rest + "\x00" + value
}

func symbolic(name, target string) string {
	return record(0, name, 3, string([]byte{byte(len(target))})+target)
}

// reftable pads each block to 128 bytes, as git does to 4096.
func reftable(blocks ...string) []byte {
	const blockSize = 128
	table := []byte("REFT\x01\x00\x00\x80" + strings.Repeat("\x00", 16))
	for i, records := range blocks {
		length := len(table) - i*blockSize + 4 + len(records) + 5
		table = append(table, 'r', 0, 0, byte(length))
		table = append(table, records+"\x00\x00\x1c\x00\x01"...)
		table = append(table, make([]byte, blockSize-length)...)
	}
	return append(table, "REFT"...)
}

func TestBranchesAreReadFromReftables(t *testing.T) {
	w := New(t)
	dir := w.Checkout("code/api", ".invalid", "")
	write := func(name string, content []byte) {
		Must(t, os.WriteFile(filepath.Join(w.Dir("code/api/.git/reftable"), name), content, 0o600))
	}
	hash := strings.Repeat("h", 20)
	older := reftable(
		record(0, "AUTO_MERGE", 1, hash)+symbolic("HEAD", "refs/heads/old"),
		record(0, "refs/heads/feature-x", 1, hash)+record(11, "old", 1, hash),
	)
	write("1.ref", older)
	write("2.ref", reftable(symbolic("HEAD", "refs/heads/feature-x")+record(0, "refs/heads/old", 0, "")))

	write("tables.list", []byte("1.ref\n"))
	Equal(t, gitdir.At(dir).Branch, "old")
	Equal(t, gitdir.At(dir).HasBranch("old"), true)

	write("tables.list", []byte("1.ref\n2.ref\n"))
	info := gitdir.At(dir)
	Equal(t, info.Branch, "feature-x")
	Equal(t, info.HasBranch("feature-x"), true)
	Equal(t, info.HasBranch("old"), false)
	Equal(t, info.HasBranch("feature"), false)

	write("tables.list", []byte("1.ref\n"))
	for i := range older {
		for _, damaged := range [][]byte{older[:i], []byte(string(older[:i]) + "\xff" + string(older[i+1:]))} {
			write("1.ref", damaged)
			Equal(t, gitdir.At(dir).HasBranch("unknown"), false)
		}
	}
}
